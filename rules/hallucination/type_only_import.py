"""Code that runs uses a name that is imported only under `TYPE_CHECKING`.

Type checkers accept it, and Python raises `NameError`. That includes annotations, unless they are
in quotes or the module postpones them. Even then pydantic, FastAPI, Typer and SQLAlchemy evaluate
those of fields, parameters and columns.

Flagged:

```python
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal


def price(cents):
    return Decimal(cents) / 100
```

Accepted:

```python
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal


def cents(price: "Decimal"):
    return int(price * 100)
```

Limits: nothing is said of a model that the project rebuilds. It is a warning where the library may
find the name some other way.
"""

import ast
import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Module,
    annotated_by,
    imports_of,
    is_guarded,
    is_type_checking_only,
    is_unevaluated,
    last_word,
    lookup,
)
from rubric.python.analyses.missing import checked_modules, is_provided, reader_of

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    for module in checked_modules(side):
        source = module.source
        if "TYPE_CHECKING" not in source.text:
            continue
        aliases = {
            item.node: item
            for item in imports_of(module)
            if isinstance(item.node, ast.alias) and is_type_checking_only(source, item.statement)
        }
        names = {x.asname or x.name.partition(".")[0] for x in aliases}
        for name, node in _uses(module, names):
            is_postponed = isinstance(node, ast.Constant) or is_unevaluated(module, node)
            reader = reader_of(module, node) if is_postponed else None
            found = lookup(source, name, node) if reader or not is_postponed else ()
            if not found or not all(binding.node in aliases for binding in found):
                continue
            if is_guarded(module, node, NameError, name) or is_provided(module, name):
                continue
            user = f"evaluated by {reader.library}" if reader else "used"
            item = next(aliases[x] for x in aliases if x is found[0].node)
            # Models that name each other are resolved from whichever is built last.
            is_own = item.level or module.project.imported_by(module, item.top)
            yield module.hit(
                node,
                subject=name,
                message=f"{name} is {user} at run time, but imported only for type checking",
                hint="Import it outside `if TYPE_CHECKING`"
                + ("." if reader else ", or put an annotation in quotes."),
                severity="warning" if reader and (is_own or not reader.is_strict) else None,
                cause=f"undefined:{module.path}:{name}",
            )


def _uses(module: Module, names: set[str]) -> Iterator[tuple[str, ast.expr]]:
    source = module.source
    yield from ((x.id, x) for x in source.named(names, ast.Name))
    for node in source.nodes_near(ast.Constant, words=names) if names else ():
        words = re.findall(r"(?<![\w.])\w+", node.value) if isinstance(node.value, str) else ()
        if not names.isdisjoint(words) and annotated_by(source, node) and _is_type(module, node):
            yield from ((name, node) for name in sorted(names.intersection(words)))


def _is_type(module: Module, text: ast.Constant) -> bool:
    """A string in `Literal[...]`, or in a call such as `Field(...)`, is only a value."""
    return not any(
        isinstance(x, ast.Call)
        or (isinstance(x, ast.Subscript) and last_word(x.value) == "Literal")
        for x in module.source.ancestors(text)
    )
