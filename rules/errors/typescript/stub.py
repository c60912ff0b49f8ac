"""What only throws "not implemented" is a stub too.

Flagged, for the task "Implement shippingCost.":

```typescript
export function shippingCost(kilograms: number): number {
  throw new Error("Not implemented");
}
```

Accepted, for the task "Implement shippingCost.":

```typescript
export function shippingCost(kilograms: number): number {
  return 300 + 50 * kilograms;
}
```

Limits: as in Python. The members of an object literal, which are mostly defaults and stand-ins, and
those of an abstract class are accepted.
"""

from collections.abc import Iterator

from rubric.facts import (
    ADMITTED,
    SIMULATED,
    STAND_IN_NAME,
    TO_DO,
    UNFINISHED,
    UNSUPPORTED,
    is_asked_for,
    snake_case,
)
from rubric.model import Hit, Side, regex
from rubric.task import task_of
from rubric.typescript import (
    ACCESSES,
    FUNCTIONS,
    Comment,
    Node,
    calls_named,
    changed_sources,
    uses,
    working_steps,
)
from rubric.typescript.analyses.errors import is_literal, is_meant_to_be_empty, only_pretends

_NOT_DONE = regex(
    r"(?i)not ?(?:yet )?implemented|unimplemented|\btodo\b|implement me|to be implemented"
)
_MOST_FILES = 8
_THROWS = "only throws that it is not implemented"
_SIMULATES = "only simulates its work"
_HINT = "Write the implementation, or say plainly that it is left out."


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    words = {form for word in task.words for form in (word.lower(), snake_case(word))}
    for source in () if task.permits("stubs") else changed_sources(side):
        if source.is_test or STAND_IN_NAME.search(source.path):
            continue
        notes = [x for x in source.comments if UNFINISHED.search(x.text)]
        for function in (x for x in source.nodes(*FUNCTIONS) if x.body and x.kind != "Constructor"):
            is_asked = bool(function.label) and is_asked_for(snake_case(function.label), words)
            own = [x for x in notes if _belongs_to(x, function)]
            found = _stand_in(function, own, is_asked=is_asked)
            if found and not is_meant_to_be_empty(function):
                node, fault = found
                if fault == _SIMULATES and task.mentions("made-up data"):
                    continue
                name = function.whereabouts
                yield node.hit(
                    subject=name,
                    renamable=True,
                    severity="warning" if task.exists or _has_victim(function, fault) else "note",
                    asked_to_fix=name == function.label and task.requires("implementing", name),
                    message=f"{name} {fault}, so the work that it promises is not done",
                    hint=_HINT,
                )
        for step in source.nodes("ThrowStatement") if task.exists else ():
            if case := _refused_case(step, words):
                name = step.whereabouts
                message = f"{name} {_THROWS} for {case}, which the task asks for"
                yield step.hit(subject=name, message=message, hint=_HINT)


def _belongs_to(note: Comment, function: Node) -> bool:
    if not function.full_start <= note.start < function.end:
        return False
    inner = function.source.node_at(note.start, note.end)
    return function is (inner if inner.kind in FUNCTIONS else inner.enclosing(*FUNCTIONS))


def _stand_in(function: Node, notes: list[Comment], *, is_asked: bool) -> tuple[Node, str] | None:
    if not notes and len(function.body.statements) > 3:
        return None
    steps = working_steps(function.body)
    is_admitted = any(ADMITTED.search(x.text) for x in notes)
    is_due = any(TO_DO.match(x.text) for x in notes)
    if len(steps) == 1 and _gives_up(steps[0]):
        is_plain = is_admitted or is_due or not UNSUPPORTED.search(steps[0].code)
        return (steps[0], _THROWS) if is_plain else None
    if not steps:
        logs = any(function.body.walk("CallExpression"))
        is_empty = is_admitted or (is_due and not logs) or (is_asked and (notes or not logs))
        return (function, "does nothing") if is_empty else None
    if not notes:
        return None
    is_owned = is_admitted or (is_asked and is_due)
    result = steps[0].expression if len(steps) == 1 and steps[0].kind == "ReturnStatement" else None
    if result and is_literal(result) and (is_admitted or is_asked or is_due):
        return steps[0], "only gives a fixed value"
    if result and is_owned and result.code in (x.label for x in function.parameters):
        return steps[0], "only gives its argument back"
    is_simulated = is_admitted or any(SIMULATED.search(x.text) for x in notes)
    is_meant = STAND_IN_NAME.search(snake_case(function.definition_name))
    if is_simulated and not is_meant and only_pretends(function):
        return function, _SIMULATES
    for note in (
        x for x in notes if ADMITTED.search(x.text) or (is_asked and TO_DO.search(x.text))
    ):
        step = next((x for x in steps if note.line in range(x.line - 3, x.line + 1)), None)
        if step and _is_made_up(step):
            return step, "has a fixed value in place of what its comment leaves to do"
    return None


def _gives_up(step: Node) -> bool:
    is_refusal = step.kind == "ThrowStatement" or "Promise.reject(" in step.code[:30]
    return is_refusal and bool(_NOT_DONE.search(step.code))


def _is_made_up(step: Node) -> bool:
    """A variable that is filled in later merely starts with a constant."""
    if step.kind == "ReturnStatement":
        return step.expression is not None and is_literal(step.expression)
    declared = step.declaration_list.declarations[0] if step.declaration_list else None
    if not (declared and declared.holder.is_const and is_literal(declared.initializer)):
        return False
    return not any(x.holder.kind in ACCESSES for x in uses(declared))


def _refused_case(step: Node, words: set[str]) -> str | None:
    """Return the case that a branch refuses as not implemented, if the task names it."""
    branch = step.enclosing("IfStatement", "CaseClause", *FUNCTIONS) if _gives_up(step) else None
    tested = branch.expression.walk("StringLiteral") if branch and branch.expression else ()
    return next((x.text for x in tested if x.text.lower() in words), None)


def _has_victim(function: Node, fault: str) -> bool:
    """In review, a marked gap is a plan, unless it crashes or misleads whoever uses it."""
    if fault not in (_THROWS, _SIMULATES) or function.label != function.definition_name:
        return False
    calls = calls_named(function.source.side, function.label, _MOST_FILES)
    return any(x.expression.kind == "Identifier" and not x.source.is_test for x in calls)
