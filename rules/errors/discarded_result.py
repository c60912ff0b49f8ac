"""A statement makes a value and throws it away, where it was meant to change something.

Strings, dates, paths and queries are not changed in place. An exception does nothing until it is
raised, a method until it is called, and `==` assigns nothing.

Flagged:

```python
def slug(title):
    title.strip()
    return title.lower()
```

Accepted:

```python
def slug(title):
    title = title.strip()
    return title.lower()
```

Limits: where the receiver's class is unknown, only the methods of strings count. Tests, code
outside functions, and the last statement of a `try`, which may be a trial, are accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    ClassObject,
    Instance,
    Module,
    Routine,
    changed_modules,
    dotted,
    edited_lines,
    holds_tests,
    last_word,
    library_paths,
    type_of,
)

SEVERITY = "warning"
_OF_TEXT = ("strip", "lstrip", "rstrip", "upper", "casefold", "removeprefix", "removesuffix")
_MAKING_ANEW = {
    "builtins.str": (*_OF_TEXT, "lower", "title", "replace", "format", "split", "join"),
    "datetime.date": ("replace", "astimezone"),
    "pathlib.PurePath": ("expanduser", "absolute", "joinpath", "with_suffix", "with_name"),
}
_QUERIES = ("sqlalchemy.select.", "sqlmodel.select.", "sqlalchemy.update.", "sqlalchemy.delete.")
_REFINING = ("where", "filter", "filter_by", "order_by", "limit", "offset", "join", "options")


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        if holds_tests(module) or module.is_stub:
            continue
        for statement in module.source.starting_on(edited_lines(module), ast.Expr):
            if (found := _fault(module, statement.value)) and _is_meant_to_act(module, statement):
                message, hint = found
                subject = last_word(statement.value) or "comparison"
                cause = f"discarded:{module.path}:{statement.lineno}"
                yield module.hit(
                    statement, subject=subject, message=message, hint=hint, cause=cause
                )


def _fault(module: Module, value: ast.expr) -> tuple[str, str] | None:
    name = last_word(value)
    match value:
        case ast.Call(ast.Attribute(owner)) if _makes_anew(module, owner, value):
            return f"{name} gives a new value, which is thrown away", "Assign the result."
        case ast.Call(called) if name.endswith(("Error", "Exception")) and _is_exception(
            module, called
        ):
            return f"{name} is made and never raised", "Put `raise` before it."
        case ast.Compare(target, [ast.Eq()]) if dotted(target) or isinstance(target, ast.Subscript):
            return f"{ast.unparse(target)} is compared, and nothing is assigned", "Write `=`."
        case ast.Attribute() if (kinds := type_of(module, value)) and all(
            isinstance(x, Routine) and not x.function.decorator_list for x in kinds
        ):
            return f"{name} is named and never called", "Call it."
    return None


def _makes_anew(module: Module, owner: ast.expr, call: ast.Call) -> bool:
    method = last_word(call)
    if method in _REFINING:
        paths = library_paths(module, owner)
        if any(f"{path}.".startswith(_QUERIES) for path in paths):
            return True
    if method == "replace" and _replaces_in_value(call):
        return True
    if not any(method in methods for methods in _MAKING_ANEW.values()):
        return False
    classes = [x.cls for x in type_of(module, owner) if isinstance(x, Instance)]
    if not classes:
        # Elsewhere, a class of the project may have a method of this name that acts.
        return method in _OF_TEXT and not module.project.index.files_defining(method)
    return all(
        any(method in _MAKING_ANEW.get(base.qualified_name, ()) for base in cls.mro)
        for cls in classes
    )


def _replaces_in_value(call: ast.Call) -> bool:
    """A string's `replace` is told by the characters that it takes, and a time's by a zone."""
    texts = [x.value for x in call.args if isinstance(x, ast.Constant) and isinstance(x.value, str)]
    is_short = len(texts) == len(call.args) == 2 and min(map(len, texts)) <= 1
    return [x.arg for x in call.keywords] == ["tzinfo"] or (is_short and not call.keywords)


def _is_exception(module: Module, called: ast.expr) -> bool:
    kinds = type_of(module, called)
    return bool(kinds) and all(
        isinstance(x, ClassObject) and any(base.name == "BaseException" for base in x.cls.mro)
        for x in kinds
    )


def _is_meant_to_act(module: Module, statement: ast.Expr) -> bool:
    """A notebook shows a value, and a trial only waits for a failure."""
    function = module.source.enclosing_function(statement)
    block = module.source.parent(statement)
    is_trial = isinstance(block, ast.Try) and block.handlers and statement is block.body[-1]
    return function is not None and not is_trial
