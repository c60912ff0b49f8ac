"""`getattr` with a default, or `hasattr`, asks for an attribute that the object never has.

The default is always taken, so a misspelt or imagined name never fails and never works.

Flagged:

```python
class Account:
    def __init__(self, email_address):
        self.email_address = email_address


def recipient(account: Account):
    return getattr(account, "email", None)
```

Accepted:

```python
class Account:
    def __init__(self, email_address):
        self.email_address = email_address


def recipient(account: Account):
    return account.email_address
```

Limits: the object must be of the project's own classes, none of whose subclasses has the attribute,
and nothing may set it from outside. Protocols, mixins and tests are accepted.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import (
    Instance,
    Module,
    Presence,
    called_name,
    changed_modules,
    edited_lines,
    presence,
    subclasses,
    type_of,
)

SEVERITY = "warning"
_MODELS = ("BaseModel", "BaseSettings")


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        if module.is_test:
            continue
        for call in module.source.starting_on(edited_lines(module), ast.Call):
            match call:
                case ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name)), _]):
                    outcome = "the default is always taken"
                case ast.Call(ast.Name("hasattr"), [value, ast.Constant(str(name))]):
                    outcome = "this is never true"
                case _:
                    continue
            if name.startswith("__") or not called_name(module, call):
                continue
            kinds = type_of(module, value)
            owners = [x for x in kinds if isinstance(x, Instance) and x.cls.in_project]
            if (
                owners
                and len(owners) == len(kinds)
                and all(_lacks(module, x, name) for x in owners)
            ):
                yield module.hit(
                    call,
                    subject=name,
                    message=f"{owners[0].cls.name} never has {name}, so {outcome}",
                    hint="Read the attribute that it does have, or declare this one.",
                    cause=f"default:{owners[0].cls.qualified_name}",
                )


def _lacks(module: Module, owner: Instance, name: str) -> bool:
    """pydantic makes members at run time, but only those that a model declares."""
    cls = owner.cls
    bases = cls.outside_bases
    if not bases or not all(x.startswith("pydantic") and x.endswith(_MODELS) for x in bases):
        return presence(module, owner, name) is Presence.MISSING
    family = [*cls.project_mro, *subclasses(cls)]
    texts = (ast.unparse(x.node) for x in family)
    is_open = any("allow'" in text or "__getattr__" in text for text in texts)
    is_declared = name.startswith("model_") or name in ("dict", "json", "copy")
    is_declared |= any(x.has_member(name) for x in family)
    return not (is_open or is_declared or module.project.index.has_match(name, r"\.WORD ="))
