"""Code reads an attribute, method or enum member that does not exist.

The read raises AttributeError, often on a path that no test takes. It is an error when the module
or class is known and cannot have the name. It is a warning when the class is known on some paths
only, or is a guess from how the value is named and used, or when the class gets members at run
time but no code in sight would supply this one. A pydantic validator for a field that the model
lacks is an error too, and a read of an argparse option that the parser lacks is a warning.

Flagged:

```python
class Basket:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.push(item)
```

Accepted:

```python
class Basket:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)
```

Limits: nothing is said of a class with `__getattr__` or a base that cannot be read, of public data
on a class with a computed `setattr`, nor of a name that a subclass has or that other code assigns.
An unannotated parameter that is used like none of the project's classes may be anything. In
review, a name that a protocol leaves out is a note if the project or its libraries have it.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit, Side
from rubric.python import Super, is_written, start_type_check
from rubric.python.analyses.missing import (
    Missing,
    checked_modules,
    missing_attributes,
    missing_module_attributes,
    nearest_name,
    needs_newer,
    unfilled_options,
    unknown_fields,
)
from rubric.task import task_of

SEVERITY = "error"
_RESERVATIONS = {
    "proven": "",
    "one-of-several": ", and the value can be of that class",
    "unlikely": ", and no code in sight would supply it",
    "guessed": ", and the value seems to be of that class",
}


def prepare(context: Context) -> None:
    start_type_check(context)


def check_state(side: Side) -> Iterator[Hit]:
    yield from missing_module_attributes(side)
    for module in checked_modules(side):
        for model, name in unknown_fields(module):
            close = nearest_name(str(name.value), model.member_names)
            yield module.hit(
                name,
                subject=f"{model.name}.{name.value!s}",
                message=f"{model.name} has no field {name.value!s}, so pydantic refuses the class",
                hint=f"Did you mean {close}?" if close else "Name a field that the model has.",
            )
        for read, filled in unfilled_options(module):
            close = nearest_name(read.attr, filled)
            yield module.hit(
                read,
                subject=f"Namespace.{read.attr}",
                message=f"no option of the parser fills {read.attr}",
                hint=f"Did you mean {close}?" if close else "Add the option, or read another.",
                severity="warning",
                cause=f"option:{module.path}:{read.attr}",
            )
    for missing in missing_attributes(side):
        module, node = missing.module, missing.node
        subject = f"{missing.owner.cls.name}.{node.attr}"
        place = f"missing:{module.path}:{module.source.place(node)[0]}:{node.attr}"
        # A read that the patch left alone is told of with the API change that broke it.
        is_own = missing.ground == "proven" and is_written(module, node)
        message, hint = _wording(missing)
        is_slight = not task_of(side.context).exists and missing.is_only_undeclared
        yield module.hit(
            node,
            subject=subject,
            message=message,
            hint=hint,
            severity=None if missing.ground == "proven" else "note" if is_slight else "warning",
            cause=f"missing:{subject}" if is_own else place,
            explains=(place,) if is_own else (),
        )


def _wording(missing: Missing) -> tuple[str, str]:
    owner, name = missing.owner.cls.name, missing.node.attr
    if missing.since:
        return needs_newer(missing.module, f"{owner}.{name}", missing.since)
    if isinstance(missing.owner, Super):
        message = f"no base class of {owner} has an attribute {name}"
    else:
        message = f"{owner} has no attribute {name}{_RESERVATIONS[missing.ground]}"
    if close := nearest_name(name, missing.owner.cls.member_names):
        return message, f"Did you mean {close}?"
    can_define = missing.owner.cls.in_project and missing.ground != "guessed"
    remedy = f", or define {name} there" if can_define else ""
    return message, f"Use an attribute that {owner} has{remedy}."
