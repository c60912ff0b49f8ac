"""Whether a call gives a promise, and whether that can be rejected."""

from itertools import pairwise

from rubric.model.patterns import regex
from rubric.typescript.semantic.queries import query
from rubric.typescript.semantic.resolution import called_name, callee, calls_library
from rubric.typescript.semantic.types import type_of
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.flow import returned
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, PROMISE_METHODS, Node

_KNOWN = regex(
    r"(?:node-|cross-|undici\.)?fetch(?:\(\)\.(?:json|text|blob|arrayBuffer))?"
    r"|Promise\.(?:all|race|any|allSettled)|p-retry|async-retry"
    r"|(?:fs|stream|dns)\.promises\.(?!watch|glob|Resolver|constants)\w+|timers\.promises\.setTimeout"
    r"|axios(?:\.(?:create|AxiosInstance)\(\))?(?:\.(?:get|post|put|patch|delete|request))?"
    r"|(?:bcrypt|bcryptjs|argon2)\.(?:compare|hash|verify)|jose\.jwtVerify"
    r"|pg\.(?:Pool|Client|PoolClient)\(\)(?:\.connect\(\))?\.query"
    r"|@prisma/client\.PrismaClient\(\)\.\w+\.(?:find|create|update|upsert|delete|count)\w*"
    r"|(?:ioredis(?:\.Redis)?|redis\.createClient)\(\)\.(?:get|set|del|exists|incr|expire|sismember)"
    r"|nodemailer\.createTransport\(\)\.sendMail"
)
_TAKING_CALLBACKS = ("bcrypt", "pg.", "ioredis", "redis.", "nodemailer.")
_PAUSE = regex(r"sleep|delay|wait|pause|setTimeout")
_PLAIN = frozenset(
    {
        *("push", "add", "log", "map", "filter", "slice", "split", "trim", "join", "replace"),
        *("includes", "startsWith", "endsWith", "toString", "toLowerCase", "test", "forEach"),
        *("expect", "describe", "it", "String", "Number", "isArray", "keys", "entries", "require"),
    }
)
"""Names that are too common, and too seldom async, to ask the compiler about."""


def gives_promise(call: Node) -> bool:
    """Tell whether a call always does. With `?.` it may also give nothing."""
    return bool(_gives_promise(call))


@query
def _gives_promise(call: Node) -> bool:
    named = call.expression.bare
    declared = binding(named)
    if declared and declared.kind == "FunctionDeclaration" and declared.has("async"):
        return not declared.asterisk_token
    if named.label in _PLAIN and not (named.label == "add" and named.expression):
        return False
    found = type_of(call)
    if found is None or found.is_("any"):
        return is_known_async(call)
    kinds = [x for x in found.alternatives if not ("?." in named.code and x.is_("undefined"))]
    return bool(kinds) and all(x.name in ("Promise", "PrismaPromise") for x in kinds)


def is_known_async(call: Node) -> bool:
    """Tell whether a call runs an async function of the project, or a well-known one."""
    if function := callee(call):
        return function.has("async") and not function.asterisk_token
    name = called_name(call) or ""
    has_callback = any(x.kind in FUNCTIONS or callee(x) for x in call.arguments[1:])
    return bool(_KNOWN.fullmatch(name)) and not (
        has_callback and name.startswith(_TAKING_CALLBACKS)
    )


def async_callback(call: Node) -> Node | None:
    """Return a call's first argument, if that is a function that gives a promise."""
    given = call.arguments[0].bare if call.arguments else None
    if given is None or given.kind not in (*FUNCTIONS, "Identifier"):
        return None
    function = given if given.kind in FUNCTIONS else binding(given) and callee(given)
    if not function or function.has("async"):
        return function
    result = function.body.bare
    return function if result.kind == "CallExpression" and gives_promise(result) else None


def start_of(call: Node) -> Node:
    """Return what a chain of `then`, `catch` and `finally` begins with."""
    while call.kind == "CallExpression" and call.expression.label in PROMISE_METHODS:
        if not call.expression.expression:
            break
        call = call.expression.expression.bare
    return call


def is_pause(call: Node) -> bool:
    function = callee(call)
    is_timer = not function or (len(function.lines) < 8 and "setTimeout" in function.code)
    return bool(_PAUSE.fullmatch(call.expression.label)) and is_timer


@query
def never_rejects(node: Node) -> bool:
    """Tell whether an expression's promise, or a function's, has its failures handled."""
    node = node.bare
    if node.kind in FUNCTIONS:
        risks = [*node.walk("AwaitExpression", "ThrowStatement", into_functions=False)]
        risks += [x for x in returned(node) if x.bare.kind in CALLS and _may_be_promise(x.bare)]
        return all(map(_is_handled, risks))
    if node.kind == "NewExpression":
        return all(x.kind in FUNCTIONS and len(x.parameters) < 2 for x in node.arguments)
    if node.kind != "CallExpression":
        return False
    label, owner = node.expression.label, node.expression.expression
    if owner and label in PROMISE_METHODS:
        return label == "catch" or len(node.arguments) > 1 or bool(never_rejects(owner))
    if function := callee(node):
        return bool(never_rejects(function))
    return calls_library(node, "Promise.allSettled", "Promise.resolve") or is_pause(node)


def _may_be_promise(call: Node) -> bool:
    function = call.enclosing(*FUNCTIONS)
    return not (function and function.has("async")) or gives_promise(call)


def _is_handled(risk: Node) -> bool:
    is_caught = risk.kind in ("AwaitExpression", "ThrowStatement")
    for inner, outer in pairwise(risk.lineage()):
        if outer.kind in FUNCTIONS:
            break
        if is_caught and inner is outer.try_block and outer.catch_clause:
            return True
    if risk.kind == "ThrowStatement":
        return False
    return bool(never_rejects(risk.expression if is_caught else risk))
