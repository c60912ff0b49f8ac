"""How a hand-written retry waits between attempts."""

import ast
from collections.abc import Mapping

from rubric.facts.retries import TIMED_OUT, Outcome, answered, any_of
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.abstract_values import Trait, blend
from rubric.python.analyses.retries.candidates import own_nodes
from rubric.python.analyses.retries.cycles import Cycle, Loop
from rubric.python.analyses.retries.description import Wait
from rubric.python.analyses.retries.paths import Path
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located
from rubric.python.semantic.resolution import called_name
from rubric.python.syntax.nodes import walk, walk_body

Repeated = Mapping[Outcome, list[Path]]
_OUT_OF_SIGHT = Trait.FOREIGN | Trait.RETRY_AFTER | Trait.FAILURE


def describe_waits(cycle: Cycle, repeated: Repeated) -> tuple[tuple[Wait, ...], Located | None]:
    """Return the waits, and the place where a failure gets none."""
    seen: dict[Located, dict[Outcome, list[Wait]]] = {}
    for outcome, path in (
        (x, path) for x, paths in repeated.items() for path in paths if path.waits
    ):
        place = path.waits[-1][0]
        length = blend(value for _, value in path.waits)
        unread = length.traits & ~Trait.FOREIGN if Trait.CAPPED in length.traits else length.traits
        unsure = None if unread & _OUT_OF_SIGHT or path.delegated else False
        grows = bool(length.variables & cycle.changed(path)) or Trait.STATE in length.traits
        wait = Wait(place, grows or unsure, Trait.RANDOM in length.traits or unsure)
        if Trait.RETRY_AFTER not in length.traits:
            seen.setdefault(place, {}).setdefault(outcome, []).append(wait)
    waits = tuple(
        Wait(
            place,
            _overall([any_of([x.grows for x in found]) for found in by_outcome.values()]),
            _overall([any_of([x.jittered for x in found]) for found in by_outcome.values()]),
        )
        for place, by_outcome in seen.items()
    )
    return waits, _immediate(cycle, repeated)


def _overall(answers: list[bool | None]) -> bool | None:
    """A setting may turn growth or jitter off, so one path that has it is enough. Otherwise, doubt
    about one kind of failure does not excuse another that surely goes without."""
    return True in answers or (False if False in answers else None)


def _immediate(cycle: Cycle, repeated: Repeated) -> Located | None:
    if isinstance(cycle, Loop) and cycle.iterator_may_wait:
        return None
    pausing = {x for x, paths in repeated.items() if any(p.waits or p.delegated for p in paths)}
    for outcome, paths in repeated.items():
        # After a timeout, the client has already waited.
        timed_out = outcome == TIMED_OUT or "Timeout" in "".join(outcome.kind[:1])
        if outcome not in pausing and not (pausing and timed_out):
            return (paths[0].last or paths[0].cause if pausing else None) or cycle.place
    return None


def last_wait(cycle: Cycle, repeated: Repeated, waits: tuple[Wait, ...]) -> Located | None:
    """Return a growing wait that no test of the count spares the last attempt."""
    if not isinstance(cycle, Loop) or cycle.iterator_may_wait or not _then_gives_up(cycle):
        return None
    header = getattr(cycle.node, "test", None)
    # An endless loop is left by a test in its body, such as of a deadline.
    if isinstance(header, ast.Constant):
        return None
    in_header = set(walk(header)) if header else set()
    growing = {wait.place for wait in waits if wait.grows}
    paths = [path for paths in repeated.values() for path in paths if path.waits]
    for path in paths:
        counted = cycle.changed(path) | {str(name) for name in cycle.start if "." in str(name)}
        tests = (x for x in path.decisions if x.test not in in_header)
        if path.delegated or any(x.value.variables & counted for x in tests):
            return None
    places = (path.waits[-1][0] for path in paths if path.cause)
    first_try = min((x.cause.line for x in paths if x.cause), default=0)
    own = (x for x in places if x in growing and x.shares_function_with(cycle.place))
    return next((place for place in own if place.line >= first_try), None)


def _then_gives_up(loop: Loop) -> bool:
    """Tell whether a loop is followed by nothing but a report of its failure."""
    module, node = loop.frame.module, loop.node
    function = module.source.enclosing_function(node)
    if function is None or node not in function.body:
        return False
    rest = (*node.orelse, *function.body[function.body.index(node) + 1 :])
    for step in rest:
        if isinstance(step, ast.Raise):
            return True
        if isinstance(step, ast.If) and isinstance(step.body[-1], ast.Raise):
            return True
        calls = (x for x in walk_body(step) if isinstance(x, ast.Call))
        if not all(is_log_call(module, call) for call in calls):
            return False
    return True


def unused_jitter(cycle: Cycle) -> Located | None:
    """Return a random draw in the cycle. It went unused if no wait is jittered."""
    module = cycle.frame.module
    calls = (node for node in own_nodes(cycle.node) if isinstance(node, ast.Call))
    drawn = (
        x for x in calls if (called_name(module, x) or "").startswith(libraries.JITTER_SOURCES)
    )
    return next((Located(module, call) for call in drawn), None)


def reads_retry_after(repeated: Repeated) -> bool:
    paths = repeated.get(answered(429), [])
    lengths = blend(value for path in paths for _, value in path.waits)
    return bool(lengths.traits & _OUT_OF_SIGHT) or any(path.delegated for path in paths)
