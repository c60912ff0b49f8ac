"""The guards that a patch takes away, and puts nowhere else."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.weaknesses import vocabulary
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.access import (
    Guard,
    GuardKind,
    declarations,
    guards_of,
    is_denial,
    words_of,
)
from rubric.python.analyses.security.flows import flows_into
from rubric.python.analyses.security.focus import is_edited, place_of
from rubric.python.analyses.security.naming import has_word
from rubric.python.analyses.security.reaches import into_sink, through_call
from rubric.python.analyses.security.sinks import sinks_at
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.analyses.security.tracing import arriving
from rubric.python.semantic.calls import callee, resolve
from rubric.python.semantic.edits import diff_lines
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Located, Module, changed_modules, module_pairs
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.routes import route_decorators
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    Function,
    dotted,
    last_word,
    returned_values,
    statements_in,
    walk,
    walk_body,
)
from rubric.task import task_of

_STANDS_IN_FOR: dict[GuardKind, tuple[GuardKind, ...]] = {
    "login": ("login", "permission", "signature"),
    "permission": ("permission",),
    "signature": ("signature", "login"),
    "constant-time": ("constant-time",),
    "CSRF": ("CSRF",),
    "address": ("address",),
}
_HOOK = regex(
    r"before_(?:app_)?request|middleware|\b(?:dispatch|prepare|process_(?:view|request))\b"
)
# These refuse a forged message as they open it.
_AUTHENTICATING = (
    *("cryptography.fernet.", "cryptography.hazmat.primitives.ciphers.aead.", "nacl."),
    *("itsdangerous.", "django.core.signing."),
)
_OPENERS = ("decrypt", "loads", "unsign")
_CALLER = vocabulary("user")
_PROTECTIVE = vocabulary(
    "auth authenticate authenticated authentication authorize authorise authorized authorization"
    " secure secured security protect protected guard access require requires required perm perms"
    " permission permissions policy verify enforce compare"
)


class LostGuard(NamedTuple):
    guard: Guard
    before: Located
    after: Located
    """The function, class or module that had it."""

    @property
    def cause(self) -> str:
        """A weaker check that took the guard's place has the same."""
        return f"security:{self.guard.kind}:{place_of(*self.after)}"


def removed_guards(context: Context) -> Iterator[LostGuard]:
    if task_of(context).permits("opening access"):
        return
    for old, new in module_pairs(context):
        if old is None or old.is_test:
            continue
        for holder in _written_holders(old):
            yield from _lost_from(context, Located(old, holder), new)


def _written_holders(module: Module) -> list[ast.AST]:
    source, lines = module.source, diff_lines(module)
    return [source.tree, *source.nodes_on(lines, ast.ClassDef, *FUNCTIONS)] if lines else []


def _holders(module: Module) -> list[ast.AST]:
    return [module.source.tree, *module.source.nodes(ast.ClassDef), *module.source.functions()]


@memoized
def _by_name(module: Module) -> dict[str, list[ast.AST]]:
    found: dict[str, list[ast.AST]] = {}
    for holder in _holders(module):
        found.setdefault(module.source.definition_name(holder), []).append(holder)
    return found


def _successor(context: Context, before: Located, new: Module | None) -> Located | None:
    """Return what a definition became: by its name, in another file, or by its URL."""
    old, holder = before
    name = old.source.definition_name(holder)
    index = _by_name(old)[name].index(holder)
    if new and (same := _by_name(new).get(name)):
        return Located(new, same[min(index, len(same) - 1)])
    routes = {*map(ast.dump, route_decorators(holder))} if isinstance(holder, FUNCTIONS) else None
    for module in changed_modules(context.after) if routes else ():
        for function in module.source.functions():
            if is_edited(module, function) and routes == {
                *map(ast.dump, route_decorators(function))
            }:
                return Located(module, function)
    return Located(new, new.source.tree) if new and _is_hook(holder) else None


def _is_hook(holder: ast.AST) -> bool:
    """Tell whether a framework runs this before the handlers."""
    if not isinstance(holder, DEFINITIONS):
        return True
    return bool(_HOOK.search(words_of(ast.Name(holder.name), *holder.decorator_list)))


def _called_names(holder: ast.AST) -> frozenset[str]:
    nodes = walk(holder) if isinstance(holder, FUNCTIONS) else ()
    return frozenset(last_word(node) for node in nodes if isinstance(node, ast.Call))


def _lost_from(context: Context, before: Located, new: Module | None) -> Iterator[LostGuard]:
    after = _successor(context, before, new)
    if after is None:
        return
    declared = {*map(ast.dump, declarations(after.node))}
    if not isinstance(before.node, FUNCTIONS) and declared >= {
        *map(ast.dump, declarations(before.node))
    }:
        return
    # A helper that is still called answers for its own guards.
    candidates = [
        guard
        for guard in guards_of(*before, _called_names(after.node))
        if ast.dump(guard.node) not in declared and not _went_with_work(guard, before, after)
    ]
    if not candidates or _gains_unknown_wrapper(before, after) or _only_redirects(after.node):
        return
    had = {guard.code for guard in guards_of(*before)}
    kept = guards_of(*after)
    around = _gained_around(context, after)
    gained = {x.kind for x in kept if x.code not in had} | around
    for guard in sorted(candidates, key=lambda guard: guard.kind in ("login", "constant-time")):
        if guard.kind == "containment":
            is_stricter = any(x.kind == guard.kind and _is_by_parts(x) for x in kept)
            is_lost = not (is_stricter and not _is_by_parts(guard)) and guard.kind not in around
            is_lost = is_lost and not _lies_deeper(guard, after)
            is_lost = is_lost and _opens_path(context, before, after)
        elif (
            not gained.isdisjoint(_STANDS_IN_FOR[guard.kind])
            or _is_repeated(guard, kept)
            or _lies_deeper(guard, after)
            or _denials_on_failure(after.node) > _denials_on_failure(before.node)
        ):
            is_lost = False
        else:
            is_lost = not any(
                _may_stand_in(after.module, x, guard) for x in _new_calls(before, after)
            )
        if is_lost:
            yield LostGuard(guard, before, after)
            return


def _went_with_work(guard: Guard, before: Located, after: Located) -> bool:
    """A helper may check on its way to a connection or the like, which nothing needs any more.

    All that the function did then hung on the helper's result, and none of it is left.
    """
    match before.module.source.parent(guard.node):
        case ast.Assign([ast.Name(name) as held]) | ast.AnnAssign(ast.Name(name) as held) if (
            not has_word(_CALLER, held)
        ):
            calls = (x.func for x in walk(before.node) if isinstance(x, ast.Call))
            is_tool = any(dotted(getattr(x, "value", x)) == name for x in calls)
            return is_tool and _work_of(before).isdisjoint(_work_of(after))
    return False


def _work_of(holder: Located) -> set[str]:
    module, node = holder
    calls = (x for x in walk_body(*getattr(node, "body", ())) if isinstance(x, ast.Call))
    own = (x for x in calls if not (called_name(module, x) or "").startswith("builtins."))
    return {ast.dump(x.func) for x in own if not is_log_call(module, x)}


def _only_redirects(holder: ast.AST) -> bool:
    """A view that does nothing but send its caller on leaves the guarding to where that is."""
    steps = list(statements_in(holder.body)) if isinstance(holder, FUNCTIONS) else []
    answers = [x.value for x in steps if isinstance(x, ast.Return)]
    others = (x for x in steps if not isinstance(x, ast.Return | ast.If))
    return (
        bool(answers)
        and all(x and "redirect" in last_word(x).lower() for x in answers)
        and all(
            isinstance(x, ast.Assign)
            and isinstance(x.targets[0], ast.Name)
            and not any(isinstance(part, ast.Call) for part in walk(x))
            for x in others
        )
    )


def _lies_deeper(guard: Guard, after: Located) -> bool:
    """Tell whether a helper's guard still runs, one call further down."""
    module, holder = after
    calls = (x for x in walk(holder) if isinstance(x, ast.Call))
    helpers = filter(None, (callee(module, call) for call in calls))
    inner = (x for helper in helpers for x in guards_of(helper.module, helper.function))
    is_inherited = isinstance(guard.node, ast.Call) and isinstance(holder, FUNCTIONS)
    return is_inherited and any(x.code == guard.code for x in inner)


def _denials_on_failure(holder: ast.AST) -> int:
    """A test may give way to an attempt, with the same refusal in its handler."""
    handlers = (x for x in walk(holder) if isinstance(x, ast.ExceptHandler))
    return sum(is_denial(handler.body[-1]) for handler in handlers)


def _is_by_parts(guard: Guard) -> bool:
    """A comparison of whole components is never weaker than one of prefixes."""
    return "startswith" not in guard.code.split() and "commonprefix" not in guard.code.split()


def _is_repeated(guard: Guard, kept: list[Guard]) -> bool:
    same_kind = [other for other in kept if other.kind in _STANDS_IN_FOR[guard.kind]]
    if guard.kind != "permission":
        return any(other.kind in (guard.kind, "permission") for other in same_kind)
    words = set(guard.code.split()) - {"self", "g", "request", "user", "current_user"}
    return any(words <= set(other.code.split()) for other in same_kind)


def _gains_unknown_wrapper(before: Located, after: Located) -> bool:
    """A new decorator, base or dependency from a library may do the guard's job."""
    had = {*map(ast.dump, declarations(before.node))}
    routes = route_decorators(after.node) if isinstance(after.node, FUNCTIONS) else []
    known = {guard.node for guard in guards_of(*after)}
    return any(
        ast.dump(node) not in had
        and node not in (*routes, *known)
        and not isinstance(resolve(after.module, getattr(node, "func", node)), Located)
        and has_word(_PROTECTIVE, node)
        and last_word(node) != "AllowAny"
        for node in declarations(after.node)
    )


def _gained_around(context: Context, after: Located) -> set[GuardKind]:
    """Return the kinds of guard that are new in hooks, or in this function's class or callers."""
    name = getattr(after.node, "name", "")
    found: set[GuardKind] = set()
    for old, new in module_pairs(context):
        if new is None or new.is_test:
            continue

        for holder in _written_holders(new):
            if holder is after.node:
                continue
            is_around = holder in after.module.source.ancestors(after.node)
            if is_around or _is_hook(holder) or name in _called_names(holder):
                earlier = _by_name(old).get(new.source.definition_name(holder), ()) if old else ()
                had = {
                    x.code
                    for each in earlier
                    if old
                    for x in guards_of(old, each, frozenset([name]))
                }
                parts = [holder]
                if isinstance(holder, ast.ClassDef) and _is_hook(holder):
                    parts += [x for x in holder.body if isinstance(x, FUNCTIONS)]
                found |= {
                    x.kind for part in parts for x in guards_of(new, part) if x.code not in had
                }
    return found


def _new_calls(before: Located, after: Located) -> list[ast.Call]:
    if not isinstance(after.node, FUNCTIONS):
        return []
    had = {ast.dump(node) for node in walk(before.node) if isinstance(node, ast.Call)}
    calls = (node for node in walk_body(*after.node.body) if isinstance(node, ast.Call))
    return [call for call in calls if ast.dump(call) not in had]


def _may_stand_in(module: Module, call: ast.Call, guard: Guard) -> bool:
    """Tell whether a new call hands the check to a library, or finds only the user's rows."""
    if is_log_call(module, call) or last_word(call) == "decode":
        return False
    if not callee(module, call) and has_word(_PROTECTIVE, call.func):
        return True
    if guard.kind in ("signature", "constant-time") and last_word(call) in _OPENERS:
        return any(x.startswith(_AUTHENTICATING) for x in library_paths(module, call.func))
    is_comparison = any(isinstance(node, ast.Eq | ast.NotEq) for node in walk(guard.node))
    is_lookup = isinstance(module.source.parent(call), ast.Assign | ast.Attribute | ast.Await)
    return guard.kind == "permission" and is_comparison and is_lookup and has_word(_CALLER, call)


def _opens_path(context: Context, before: Located, after: Located) -> bool:
    """Tell whether a function now uses any path from its caller, with no finding on that yet."""
    for _, (_, taint, links), _ in flows_into(context.after, "path"):
        inside = (link.module.source.enclosing_function(link.node) for link in links)
        if after in taint.through or any(function is after.node for function in inside):
            return False

    def is_open(module: Module, holder: ast.AST) -> bool:
        paths = _unsafe_paths(module, holder) if isinstance(holder, FUNCTIONS) else ()
        return any(not x.is_folder and Mark.DOUBTED not in x.marks for x in paths)

    return is_open(*after) and not is_open(*before)


def _unsafe_paths(module: Module, function: Function) -> Iterator[Taint]:
    for call in (node for node in walk(function) if isinstance(node, ast.Call)):
        direct = (reach for sink in sinks_at(module, call) for reach in into_sink(sink))
        reaches = (*direct, *through_call(module, call))
        yield from (reach.taint for reach in reaches if reach.sink.kind == "path")
    for value in returned_values(function):
        for taint in arriving(module, value):
            if Mark.JOINED in taint.marks and Mark.PATH_SAFE not in taint.marks:
                yield taint
