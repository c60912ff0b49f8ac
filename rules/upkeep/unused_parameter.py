"""A function accepts a parameter and never reads it, or the patch stops reading it.

Callers believe that it has an effect. With a command's option, so do users.

Flagged:

```python
def purge(folder, dry_run=False):
    for path in folder.glob("*.old"):
        path.unlink()
```

Accepted:

```python
def purge(folder, dry_run=False):
    for path in [] if dry_run else folder.glob("*.old"):
        path.unlink()
```

Limits: overrides, protocols, callbacks, decorated functions other than commands and routes, stubs,
tests and names that start with `_` are accepted. A required parameter counts only if the project
calls the function or the task names it, and `**kwargs` only if the original passed it on. In
review, one that its docstring or help calls ignored is a note, and so is one that functions of like
name beside it take too, or that a private helper shares with four functions of its module.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rubric.model import Hit, Side
from rubric.python import (
    Function,
    Located,
    Module,
    calls_of,
    changed_modules,
    defaults,
    dotted,
    edited_lines,
    holds_tests,
    last_word,
    module_edits,
    parameters,
    reads_of,
    receiver_of,
    resolve,
    route_decorators,
    walk,
)
from rubric.python.analyses.errors import gives_literal, steps_of
from rubric.python.analyses.upkeep import is_command, is_dictated
from rubric.task import task_of

SEVERITY = "warning"
_INJECTED = ("Depends", "Security", "Context", "RunContext", "Request", "Response", "WebSocket")
_A_FAMILY = 3
_A_HABIT = 5
_ALL_OPTIONS = ("forward", "params")
"""Through these, click's context gives a command's options without naming them."""
_DISOWNED = r"\bNAME\b[^\n]*(?:\n[^\n:]*){0,2}?\b(?:ignored|unused|not used|deprecated|no effect)"


def check_state(side: Side) -> Iterator[Hit]:
    """One option that many commands ignore is one fault, and so are one function's parameters."""
    hits = [
        hit
        for module in changed_modules(side)
        if not (holds_tests(module) or module.is_stub)
        for function in module.source.functions_on(edited_lines(module))
        if function.lineno in edited_lines(module) and not _is_stub(module, function)
        for hit in _unused_by(module, function)
    ]
    counts = Counter(hit.subject for hit in hits)
    for hit in hits:
        shared = hit.subject if counts[hit.subject] > 1 else f"{hit.path}:{hit.definition}"
        yield replace(hit, cause=f"parameter:{shared}")


def _unused_by(module: Module, function: Function) -> Iterator[Hit]:
    spec, task = function.args, task_of(module.project.context)
    is_method = isinstance(module.source.parent(function), ast.ClassDef)
    for parameter in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, *filter(None, [spec.kwarg])):
        name, default = parameter.arg, defaults(function).get(parameter.arg)
        if name.startswith("_") or (is_method and parameter is receiver_of(function)):
            continue
        if reads_of(module, parameter) != []:
            continue
        if parameter is spec.kwarg:
            if not _was_passed_on(module, function, name):
                continue
        elif is_command(module, function) or route_decorators(function):
            if _is_injected(module, function, parameter, default):
                continue
        elif not (
            _is_chosen(module, function, name)
            or (default and not is_method and _was_passed_on(module, function, name))
        ):
            continue
        is_owned = re.search(_DISOWNED.replace("NAME", name), _text(module, function), re.I)
        is_meant = is_owned or (default is None and _follows_siblings(module, function))
        is_meant = is_meant or _is_handed_around(module, function, name)
        label = module.source.definition_name(function)
        yield module.hit(
            parameter,
            subject=name,
            severity="warning" if task.exists or not is_meant else "note",
            message=f"{label} accepts {name} and never reads it, so giving it has no effect",
            hint="Use it or remove it.",
        )


def _is_chosen(module: Module, function: Function, name: str) -> bool:
    """A framework may find a function that nothing calls by its name, and pass what it likes."""
    is_meant = name in defaults(function) or task_of(module.project.context).spells(name)
    return bool(is_meant or calls_of(module, function)) and not is_dictated(module, function, name)


def _was_passed_on(module: Module, function: Function, name: str) -> bool:
    """Tell whether the original gave a parameter by keyword to a call that is still made."""
    original = next(
        (x.before for x in module_edits(module.project.context) if x.after is module), None
    )
    label = module.source.definition_name(function)
    still_called = {last_word(x) for x in walk(function) if isinstance(x, ast.Call)}
    return original is not None and any(
        dotted(given.value) == name
        and original.source.definition_name(given) == label
        and last_word(original.source.parent(given) or given) in still_called
        for given in original.source.nodes(ast.keyword)
    )


def _follows_siblings(module: Module, function: Function) -> bool:
    """Handlers that are named alike take the same parameters, so that they can be called alike."""

    def form(node: Function) -> tuple[str, ...]:
        return node.name.lstrip("_").partition("_")[0], *(x.arg for x in parameters(node))

    alike = sum(form(other) == form(function) for other in module.source.functions())
    return alike >= _A_FAMILY and not is_command(module, function)


def _is_handed_around(module: Module, function: Function, name: str) -> bool:
    """A module may give all its helpers a context or the like, needed or not."""
    if function.decorator_list or _was_passed_on(module, function, name):
        return False
    takers = sum(any(x.arg == name for x in parameters(each)) for each in module.source.functions())
    return function.name.startswith("_") and takers >= _A_HABIT


def _is_stub(module: Module, function: Function) -> bool:
    """A function that does no work is a hook for others to fill, or is for `errors.stub`."""
    steps = steps_of(module, function)
    return all(isinstance(step, ast.Raise) or _returns_literal(step) for step in steps)


def _returns_literal(step: ast.stmt) -> bool:
    return isinstance(step, ast.Return) and gives_literal(step)


def _is_injected(
    module: Module, function: Function, parameter: ast.arg, default: ast.expr | None
) -> bool:
    """A framework passes these for their effect, or whether or not they are wanted."""
    declared = [x for part in (parameter.annotation, default) if part for x in walk(part)]
    if any(last_word(x) in _INJECTED or getattr(x, "arg", "") == "callback" for x in declared):
        return True
    if any(_is_read_by(module, x, parameter.arg) for x in function.decorator_list):
        return True
    if route_decorators(function):
        return default is None
    words = list(map(last_word, function.decorator_list))
    passed = function.args.args[: sum(x.startswith("pass_") or x == "task" for x in words)]
    contexts = (x for x in walk(function) if isinstance(x, ast.Attribute))
    if parameter in passed or any(x.attr in _ALL_OPTIONS for x in contexts):
        return True
    spelling = re.compile(rf"\b{parameter.arg.replace('_', '[-_]')}\b")
    options = [x for x in map(ast.unparse, function.decorator_list) if spelling.search(x)]
    return any("callback=" in x for x in options)


def _is_read_by(module: Module, decorator: ast.expr, name: str) -> bool:
    """A wrapper in the project may act on a keyword that it finds among its `**kwargs`."""
    found = resolve(module, decorator.func if isinstance(decorator, ast.Call) else decorator)
    if not isinstance(found, Located):
        return False
    keys = (x for x in walk(found.node) if isinstance(x, ast.Constant) and x.value == name)
    holders = map(found.module.source.parent, keys)
    return any(isinstance(x, ast.Subscript) or (x and last_word(x) == "get") for x in holders)


def _text(module: Module, function: Function) -> str:
    """Return what users are told: the docstring, and the help in the decorators."""
    return "\n".join(
        (ast.get_docstring(function) or "", *map(ast.unparse, function.decorator_list))
    )
