"""What a `catch` does with the failure that it catches. No program is loaded."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.phrases import (
    CLEANUP,
    GATE,
    LAST_RITES,
    NOT_RAISING,
    STORING,
    TENTATIVE_NAME,
    explains,
    snake_case,
    tells_of_failure,
)
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.task import Manner
from rubric.typescript.analyses.errors.stubs import is_literal
from rubric.typescript.semantic.logs import is_log_call, working_steps
from rubric.typescript.semantic.resolution import imported_name
from rubric.typescript.syntax.flow import returned, target_of
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, LOOPS, Node
from rubric.typescript.syntax.source import Source, comments_on

_PROBE = regex(
    r"(?:access|l?stat|realpath|readlink|exists|require|import|which|create_require|url|reg_exp"
    r"|decode_uri\w*|atob|get_item|set_item|remove_item|match_media|query_selector\w*|play|focus"
    r"|rm|rmdir|chmod|destroy|end|flush|unsubscribe|delete_temp\w*|remove_temp\w*)(?:_sync)?"
    r"|(?:is|has|can|supports|probe|detect|ping)(?:_\w+)?"
)
_PLAIN = regex(
    r"(?:path|Math|Object|Array|Date|Number|os|Promise)\.\w+|String|Number|Boolean|JSON\.stringify"
    r"|.*\.(?:trim|split|join|map|filter|push|add|includes|startsWith|endsWith|toString|slice|test"
    r"|then|finally|resolve|toLowerCase|replace|some|has)|join|resolve",
)
_ASIDE = regex(
    r"(?i)telemetry|analytics|metrics?\b|sentry|posthog|\btrack|cache|clipboard|storage\."
)
_ASKING = regex(r"_*(?:is|has|can|should|supports|detect|probe|check)_|\w*_exists$|exists$")
_REMOTE = regex(
    r"(?i)fetch|axios|undici|request(?!Animation|Idle)|query(?!Selector)|\bgot\b|\bky\b"
    r"|find(?:One|Many|Unique|First|All|By)|^(?:pg|mysql2?|mongodb|(?:io)?redis|superagent)\b"
    r"|(?:api|http|client|db|pool|prisma|repo(?:sitory)?|store|service|gateway)\."
)
_LOCAL = regex(r"(?:fs|path|os|url|querystring|child_process)\.")
_VERDICT = regex(
    r"""\b(?:step|kind|type|status|state|reason|code|outcome|message): ["'`\d]|\bfalse\b"""
)
_EMPTY = regex(r"""\[\s*\]|\{\s*\}|0|''|""|``|new (?:Map|Set)(?:<.*>)?\(\)""")
_NOTHING = ("null", "undefined", "void 0")
_HOMES = ("SourceFile", "Block", "ClassDeclaration", "ObjectLiteralExpression")
_STEPS_IN_A_BODY = 5


class Hidden(NamedTuple):
    node: Node
    how: str
    guarded: Node
    manner: Manner
    is_logged: bool = False
    is_remarked: bool = False
    """A comment shows that it is meant, without saying why."""

    @property
    def reads_data(self) -> bool:
        """From a service. That a local file or a tool is missing is an answer like any other."""
        return _asks_a_service(self.guarded)

    @property
    def decides_result(self) -> bool:
        steps = [x for x in self.guarded.walk(into_functions=False) if x.kind.endswith("Statement")]
        gives = self.manner == "empty result" and any(x.kind == "ReturnStatement" for x in steps)
        return gives and self.reads_data and len(steps) >= _STEPS_IN_A_BODY


class _Handler(NamedTuple):
    node: Node
    statement: Node
    guarded: Node
    body: Node


@memoized
def hidden_failures(source: Source, *, strict: bool = False) -> list[Hidden]:
    """With `strict`, nothing may fail quietly: not even clean-up or a probe."""
    found = [_handled(handler, strict) for handler in _handlers(source)]
    for statement in (x for x in source.nodes("TryStatement") if x.finally_block):
        for jump in list(_jumps_out(statement))[:1]:
            how = f"a {jump.kind.removesuffix('Statement').lower()} in finally"
            found.append(Hidden(jump, how, statement.try_block, "jump"))
    return list(filter(None, found))


def _handlers(source: Source) -> Iterator[_Handler]:
    for clause in source.nodes("CatchClause"):
        yield _Handler(clause, clause.holder, clause.holder.try_block, clause.block)
    for call in source.nodes("CallExpression") if ".catch(" in source.text else ():
        given = call.arguments[0] if call.expression.label == "catch" and call.arguments else None
        if given and given.kind in FUNCTIONS and call.expression.expression:
            statement = next(x for x in call.lineage() if x in x.holder.statements)
            yield _Handler(call.expression, statement, call.expression.expression, given.body)


def _jumps_out(statement: Node) -> Iterator[Node]:
    """Yield what leaves a `finally` while a failure may be on its way out."""
    last, handler = statement.finally_block, statement.catch_clause
    if not handler or any(handler.walk("ThrowStatement", into_functions=False)):
        yield from last.walk("ReturnStatement", into_functions=False)
        for jump in last.walk("BreakStatement", "ContinueStatement", into_functions=False):
            yield from [] if last.holds(target_of(jump) or jump) else [jump]


def _handled(handler: _Handler, strict: bool) -> Hidden | None:
    node, statement, guarded, body = handler
    is_clause = node.kind == "CatchClause"
    is_logged = any(map(is_log_call, body.walk("CallExpression")))
    steps = [x for x in working_steps(body) if not _cleans_up(x)]
    # A logging `.catch` is how work is sent to the background.
    if not all(map(_is_inert, steps)) or (is_logged and not is_clause and not steps):
        return None
    inside = node.source.said_in(guarded.end, body.end)
    if explains(inside if is_clause else f"{inside} {comments_on(statement)}") and not strict:
        return None
    if (is_logged or not strict) and _may_fail_quietly(handler):
        return None
    manner = _manner(handler, steps, is_logged=is_logged)
    how = "`catch`" if is_clause else "`.catch`"
    return manner and Hidden(node, how, guarded, manner, is_logged, bool(inside))


def _manner(handler: _Handler, steps: list[Node], *, is_logged: bool) -> Manner | None:
    node, statement, guarded, body = handler
    function, is_clause = node.enclosing(*FUNCTIONS), node.kind == "CatchClause"
    name = snake_case(function.label) if function else ""
    result = _value_of(steps[-1]) if steps else None
    chain = node.holder.holder if node.holder.holder.kind == "AwaitExpression" else node.holder
    if not is_clause and chain.holder.kind in ("ExpressionStatement", "VoidExpression"):
        steps, result = [], None
    answer = result.bare.code if result else ""
    is_returned = bool(steps) and steps[-1].kind == "ReturnStatement"
    succeeds = guarded.statements[-1].code.rstrip(";") if guarded.statements else ""
    if answer == "true" and is_returned and (GATE.search(name) or succeeds == "return true"):
        return "false success"
    if answer == "true" or tells_of_failure(answer) or _VERDICT.search(answer):
        return None
    if is_clause and not is_returned and _has_alternative(statement, guarded):
        return None
    is_write, is_told = _stores(guarded), _is_promised(function)
    if _EMPTY.fullmatch(answer) and not is_told and not is_write:
        return "empty result" if _is_answer(guarded) else None
    if is_logged and node.enclosing(*LOOPS, *FUNCTIONS) is not function:
        return None
    gives_other = result and is_returned and any(guarded.walk("ReturnStatement"))
    if is_write and not (gives_other or (is_logged and is_told)):
        return "lost write"
    # In TypeScript a result that may be null says so in its type, and callers must test it.
    if is_told or (answer in _NOTHING and not _asks_a_service(guarded)):
        return "promised"
    if result and (is_returned or body is steps[-1]):
        return "no result" if answer not in _NOTHING or not _may_be_null(function) else "promised"
    is_silent = not steps and (not is_clause or any(guarded.walk("AwaitExpression")))
    return (
        "skipped work" if not is_logged and (is_silent or _is_most_of(statement)) else "side step"
    )


def _calls(code: Node) -> list[Node]:
    calls = (x for x in code.walk(*CALLS) if not is_log_call(x))
    return [x for x in calls if not _PLAIN.fullmatch(_name(x).rpartition("\n")[2].strip())]


def _name(call: Node) -> str:
    """A library's function has its own name, however it was imported."""
    return imported_name(call.expression) or str(call.expression.code)


def _asks_a_service(code: Node) -> bool:
    names = (f"{_name(x)} {x.expression.code}" for x in _calls(code) if not _LOCAL.match(_name(x)))
    return any(map(_REMOTE.search, names))


def _verb(call: Node) -> str:
    named = call.expression.bare
    if named.kind == "ImportKeyword":
        return "import"
    _, dot, word = (imported_name(named) or "").rpartition(".")
    return snake_case(word if dot and word.isidentifier() else named.label).lstrip("_#")


def _value_of(step: Node) -> Node | None:
    if not step.kind.endswith("Statement"):
        return step
    value: Node | None = step.expression
    return value.right if value and value.operator == "=" else value


def _is_inert(step: Node) -> bool:
    """Tell whether a step at most makes a value up."""
    if step.kind == "ExpressionStatement":
        return step.expression.operator == "=" and is_literal(step.expression.right)
    is_jump = step.kind in ("ReturnStatement", "ContinueStatement", "BreakStatement")
    return (is_jump or not step.kind.endswith(("Statement", "Block"))) and is_literal(
        _value_of(step)
    )


def _cleans_up(step: Node) -> bool:
    """It only closes or undoes something, and tells nobody why."""
    call = step.expression if step.kind == "ExpressionStatement" else None
    call = call.expression if call and call.kind == "AwaitExpression" else call
    is_plain = call and call.kind == "CallExpression" and not call.arguments
    return bool(call and is_plain and _verb(call) in ("rollback", "close", "release"))


def _may_fail_quietly(handler: _Handler) -> bool:
    """Probes, clean-up, telemetry, and work done while another failure is on its way out."""
    node, statement, guarded, _ = handler
    around = statement.lineage()
    if any(x.kind == "CatchClause" or x is x.holder.finally_block for x in around):
        return True
    calls = [x for x in _calls(guarded) if not _ASIDE.search(x.expression.code)]
    name = snake_case(node.definition_name.rpartition(".")[2])
    if _ASIDE.search(name):
        return True
    if _stores(guarded):
        return False
    # The failure of a promise that is only awaited is for whoever made it.
    is_optional = (_PROBE.fullmatch(x) or CLEANUP.search(x) for x in map(_verb, calls))
    is_import = any(x in ("import", "require") for x in map(_verb, calls))
    is_gate = GATE.search(name) and "true" in handler.body.code
    is_last_or_asking = LAST_RITES.match(name) or name == "dispose" or _ASKING.match(name)
    return all(is_optional) or is_import or bool(is_last_or_asking and not is_gate)


def _stores(guarded: Node) -> bool:
    calls = (x for x in _calls(guarded) if not _ASIDE.search(x.expression.code))
    return any(
        STORING.match(_verb(x)) or _changes_remotely(x) for x in calls if _verb(x) != "write"
    )


def _changes_remotely(call: Node) -> bool:
    first = call.arguments[0].code[1:7].upper() if call.arguments else ""
    is_method = call.expression.expression and call.holder.kind == "AwaitExpression"
    is_sent = is_method and _verb(call) in ("post", "put", "patch", "create", "update")
    return bool(is_sent) or first in ("INSERT", "UPDATE", "DELETE")


def _is_answer(guarded: Node) -> bool:
    """`response.json().catch(() => ({}))` only makes the best of a body that may be missing."""
    return guarded.kind == "Block" or (guarded.bare.expression or guarded).label not in (
        "json",
        "text",
    )


def _is_promised(function: Node | None) -> bool:
    """The function's name or its doc comment tells callers that a failure is not thrown."""
    if function is None:
        return False
    statement = next(x for x in function.lineage() if x.holder.kind.endswith(_HOMES))
    said = function.source.said_in(statement.full_start, statement.start).partition("@throws")[0]
    return bool(TENTATIVE_NAME.search(snake_case(function.label)) or NOT_RAISING.search(said))


def _may_be_null(function: Node | None) -> bool:
    if function and function.type:
        return any(x in function.type.code for x in _NOTHING)
    return function is not None and sum(x.code in _NOTHING for x in returned(function)) > 1


def _has_alternative(statement: Node, guarded: Node) -> bool:
    """Tell whether the attempt would have left, so that what follows deals with its failure."""
    leaves = any(guarded.walk("ReturnStatement", "BreakStatement", into_functions=False))
    function = statement.enclosing(*FUNCTIONS)
    later = function.walk("ThrowStatement", "ReturnStatement", *CALLS) if function else ()
    after = (x for x in later if x.start >= statement.end)
    return leaves and not all(x.expression and _EMPTY.fullmatch(x.expression.code) for x in after)


def _is_most_of(statement: Node) -> bool:
    holder = statement.enclosing(*FUNCTIONS, *LOOPS, "SourceFile") or statement

    def size(node: Node) -> int:
        return sum(x.kind.endswith("Statement") for x in node.walk(into_functions=False))

    return 2 * size(statement) > size(holder)
