"""A function is a stub, or a TODO with a constant stands in for the work.

The patch looks complete, but its callers get an exception or a made-up value.

Flagged, for the task "Implement shipping_cost.":

```python
def shipping_cost(parcel):
    # TODO: look up the carrier's rate
    return 0
```

Accepted, for the task "Implement shipping_cost.":

```python
def shipping_cost(parcel):
    return 300 + 50 * parcel.kilograms
```

Limits: abstract methods, protocols, overloads, methods that a subclass overrides, and tests are
accepted, as is any stub when the task asks for one. An empty function counts only if the task names
it or a comment admits to it, and so does one that just sleeps and reports success. In review, it
is a note unless it raises or simulates, and code uses it.
"""

import ast
from collections.abc import Iterator

from rubric.facts import (
    ADMITTED,
    SIMULATED,
    STAND_IN_NAME,
    TO_DO,
    UNFINISHED,
    UNSUPPORTED,
    is_asked_for,
)
from rubric.model import Hit, Side, memoized
from rubric.python import (
    NOT_IMPLEMENTED,
    Comment,
    Function,
    Module,
    Source,
    calls_of,
    changed_modules,
    comments_matching,
    edited_lines,
    parameters,
    raises_not_implemented,
    walk_body,
)
from rubric.python.analyses.errors import (
    gives_literal,
    is_meant_to_be_empty,
    only_pretends,
    steps_of,
    waits_and_claims,
)
from rubric.task import task_of

SEVERITY = "warning"

_RAISES = "only raises NotImplementedError"
_SIMULATES = "only simulates its work"
_HINT = "Write the implementation, or say plainly that it is left out."


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    if task.permits("stubs"):
        return
    words = {word.lower() for word in task.words}
    may_pretend = task.mentions("made-up data")
    for module in changed_modules(side):
        functions = () if module.is_test or module.is_stub else _in_question(module, words)
        for function in functions:
            asked = is_asked_for(function.name, words)
            if not (asked or function.lineno in edited_lines(module)):
                continue
            found = _stand_in(module, function, asked, words)
            if not (found or may_pretend) and _is_simulated(module, function, asked):
                found = function, _SIMULATES
            if found and not is_meant_to_be_empty(module, function):
                node, fault = found
                name = module.source.definition_name(function)
                yield module.hit(
                    node,
                    subject=name,
                    renamable=True,
                    severity="warning"
                    if task.exists or _has_victim(module, function, fault)
                    else "note",
                    asked_to_fix=task.requires("implementing", function.name)
                    and name.count(".") == 0,
                    message=f"{name} {fault}, so the work that it promises is not done",
                    hint=_HINT,
                )
        for step, case in () if module.is_test else _refused_cases(module, words):
            name = module.source.definition_name(step) or module.path
            message = f"{name} only raises NotImplementedError for {case}, which the task asks for"
            yield module.hit(step, subject=name, message=message, hint=_HINT)


def _has_victim(module: Module, function: Function, fault: str) -> bool:
    """In review, a marked gap is a plan, unless it crashes or misleads whoever uses it."""
    if fault not in (_RAISES, _SIMULATES):
        return False
    is_registered = any(isinstance(x, ast.Call) for x in function.decorator_list)
    return is_registered or any(not user.is_test for user, _ in calls_of(module, function) or ())


def _is_simulated(module: Module, function: Function, asked: bool) -> bool:
    lines = range(function.lineno, (function.end_lineno or 0) + 1)
    notes = (note.text for note in _notes(module.source) if note.line in lines)
    said = " ".join((*notes, ast.get_docstring(function) or ""))
    if ADMITTED.search(said):
        return only_pretends(module, function)
    # Code that is named for simulating, or lives with such code, is meant to.
    name = f"{module.path} {module.source.definition_name(function)}"
    if STAND_IN_NAME.search(name):
        return False
    waits = "sleep" in " ".join(module.source.lines[function.lineno : function.end_lineno])
    if waits and SIMULATED.search(said):
        return only_pretends(module, function)
    return asked and waits and waits_and_claims(module, function)


def _in_question(module: Module, words: set[str]) -> list[Function]:
    source = module.source
    asked = (name for name in source.function_names if is_asked_for(name, words))
    edited = (function.name for function in source.functions_on(edited_lines(module)))
    return source.functions_named(*asked, *edited)


@memoized
def _notes(source: Source) -> list[Comment]:
    return list(comments_matching(source, UNFINISHED))


def _stand_in(
    module: Module, function: Function, asked: bool, words: set[str]
) -> tuple[ast.AST, str] | None:
    source = module.source
    lines = range(function.lineno, (function.end_lineno or 0) + 1)
    notes = [note for note in _notes(source) if note.line in lines]
    last = function.body[-1]
    may_be_stub = isinstance(last, ast.Pass | ast.Expr | ast.Raise) or gives_literal(last)
    if not notes and not (len(function.body) <= 3 and may_be_stub):
        return None
    text = "\n".join(source.lines[function.lineno - 1 : function.end_lineno])
    if not (notes or asked or isinstance(last, ast.Raise) or ADMITTED.search(text)):
        return None
    steps = steps_of(module, function)
    texts = (
        [x.value for x in walk_body(*function.body) if isinstance(x, ast.Constant)]
        if len(steps) < 2
        else []
    )
    said = " ".join([*(note.text for note in notes), *(x for x in texts if isinstance(x, str))])
    admitted = ADMITTED.search(said) or any(ADMITTED.search(note.text) for note in notes)
    is_due = any(TO_DO.match(note.text) for note in notes)
    if len(steps) == 1 and raises_not_implemented(steps[0]):
        is_free = source.parent(function) is source.tree and not function.decorator_list
        if admitted or ((asked or is_free) and not UNSUPPORTED.search(said)):
            return steps[0], _RAISES
    elif not steps:
        logs = any(isinstance(x, ast.Call) for x in walk_body(*function.body))
        if admitted or (is_due and not logs) or (asked and (notes or not logs)):
            return function, "does nothing"
    elif len(steps) == 1 and gives_literal(steps[0]) and (admitted or (asked and notes)):
        return steps[0], "only gives a fixed value"
    elif (
        len(steps) == 1
        and _returns_argument(function, steps[0])
        and (admitted or (asked and is_due))
    ):
        return steps[0], "only gives its argument back"
    else:
        for note in notes:
            beside = (
                x for x in walk_body(*steps) if isinstance(x, ast.stmt) and x.lineno >= note.line
            )
            step = next(beside, None)
            set_here = (x.id for x in getattr(step, "targets", ()) if isinstance(x, ast.Name))
            is_wanted = asked or not words.isdisjoint(set_here)
            owned = ADMITTED.search(note.text) or (is_wanted and TO_DO.search(note.text))
            if step and owned and step.lineno <= note.line + 3 and _is_made_up(function, step):
                return step, "has a fixed value in place of what its comment leaves to do"
    return None


def _returns_argument(function: Function, step: ast.stmt) -> bool:
    result = getattr(step.value, "id", None) if isinstance(step, ast.Return) else None
    return any(parameter.arg == result for parameter in parameters(function))


def _refused_cases(module: Module, words: set[str]) -> Iterator[tuple[ast.Raise, str]]:
    """Yield each branch that refuses a case which the task names, and says that it is to come."""
    raises = module.source.nodes_near(ast.Raise, words=NOT_IMPLEMENTED)
    for step in filter(raises_not_implemented, raises):
        branch = module.source.parent(step)
        if isinstance(branch, ast.If) and step in branch.body:
            said = "\n".join(module.source.lines[branch.lineno : step.end_lineno])
            tested = (x.value for x in walk_body(branch.test) if isinstance(x, ast.Constant))
            cases = (x for x in tested if isinstance(x, str))
            if UNFINISHED.search(said) or not isinstance(step.exc, ast.Call):
                yield from [(step, case) for case in cases if case.lower() in words][:1]


def _is_made_up(function: Function, step: ast.stmt) -> bool:
    """A variable that is filled in later merely starts with a constant."""
    if raises_not_implemented(step) or not gives_literal(step):
        return False
    if isinstance(step, ast.Return):
        return step in function.body
    targets = {x.id for x in walk_body(step) if isinstance(x, ast.Name)}
    later = [x for x in walk_body(*function.body) if getattr(x, "lineno", 0) > step.lineno]
    changed = (
        x.value if isinstance(x, ast.Attribute | ast.Subscript) else x
        for x in later
        if isinstance(x, ast.Attribute | ast.Subscript)
        or isinstance(getattr(x, "ctx", None), ast.Store)
    )
    return bool(targets) and not any(getattr(x, "id", None) in targets for x in changed)
