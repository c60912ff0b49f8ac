"""The checks that stand between a caller and what a function or class does."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rubric.facts.weaknesses import words_in
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.analyses.security.naming import names_in
from rubric.python.analyses.security.sanitisers import SAFE_JOINS, SIGNATURE_TESTS
from rubric.python.analyses.security.taint import Mark
from rubric.python.analyses.security.tracing import traced
from rubric.python.semantic.calls import callee, resolve
from rubric.python.semantic.flow.conditions import Condition, conditions
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.routes import route_decorators
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    last_word,
    returned_values,
    statements_in,
    walk,
    walk_body,
)

GuardKind = Literal[
    "login", "permission", "signature", "constant-time", "CSRF", "containment", "address"
]


def _whole(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")


_BY_NAME: dict[GuardKind, str] = {
    "CSRF": r"csrf_protect",
    "permission": r"(?:permissions?|roles?|admin|staff(?:_member)?|superuser|scopes?)_(?:required"
    r"|only|accepted)|requires?_(?:permission|role|admin|scope)s?|user_passes_test|is_admin_user"
    r"|^(?:check_(?:object_)?permissions|authorize)$|django_(?:model|object)_permissions",
    "login": r"(?:login|auth|jwt|token|api_key)_required|requires?_(?:login|auth|api_key|token)\w*"
    r"|^(?:is_)?authenticated|verify_jwt_in_request",
}
_DENIED = regex(
    r"permission_(?:error|denied)|forbidden|unauthori[sz]ed|not_auth\w+|access_denied"
    r"|authentication_(?:failed|error|required)|auth(?:ori[sz]ation)?_error|\b40[13]\b"
    r"|\bnot_(?:owner|permitted)|redirect.*\b(?:\w+_)?(?:login|sign_?in)"
)
_RIGHTS = regex(
    r"\b(?:is_(?:admin|staff|superuser|owner|member)|has_(?:perm\w*|role|access)|owner(?:_id)?"
    r"|can_\w+|roles?|permissions)\b"
)
_ABOUT_RIGHTS = _whole(
    "(?:admin|role|perm|permission|owner|scope|member)s?|staff|can|superuser|tenant"
)
_SIGNED = _whole("compare_digest|constant_time_compare|hmac|signatures?")
_VERIFIES = _whole("compare|hmac|verify|verified|valid|validate")
_CONTAINS = regex(r"\b(?:is_relative_to|parents|commonpath|realpath|abspath)\b|startswith.* sep\b")
_OF_A_RESPONSE = regex(r"\b(?:status|status_code|errno|code|40[13])\b")
_CONTAINERS = SAFE_JOINS | {"werkzeug.utils.secure_filename", "flask.send_from_directory"}
_VERIFIERS = ("jwt.decode", "jose.jwt.decode", "stripe.Webhook.construct_event")
_INNER_ADDRESSES = ("is_private", "is_global", "is_link_local")
_MOST_CALLS = 2


class Guard(NamedTuple):
    kind: GuardKind
    node: ast.AST
    """Where the function or class that has the guard states it."""
    code: str
    """The words of its test, which stay the same when it moves."""


def words_of(*nodes: ast.AST) -> str:
    """Return the names, keys and numbers in some code, in snake case."""
    return " ".join("_".join(words_in(name)) for name in names_in(*nodes))


def is_denial(statement: ast.stmt) -> bool:
    return bool(_DENIED.search(words_of(statement)))


def guards_of(
    module: Module, holder: ast.AST, skipped: frozenset[str] = frozenset()
) -> list[Guard]:
    """Return the guards of a function, class or module. `skipped` calls are not entered."""
    return _guards(module, holder, skipped, _MOST_CALLS)


@memoized
def _guards(module: Module, holder: ast.AST, skipped: frozenset[str], depth: int) -> list[Guard]:
    found = [
        guard._replace(node=node)
        for node in declarations(holder)
        for guard in _declared(module, node, depth)
    ]
    for node in walk_body(*holder.body) if isinstance(holder, FUNCTIONS) else ():
        if isinstance(node, ast.Call):
            found += _library_guards(module, node)
            called = callee(module, node) if depth and last_word(node) not in skipped else None
            # What runs once the work has failed stands before nothing.
            around = module.source.ancestors(node) if called else ()
            if called and not any(isinstance(x, ast.ExceptHandler) for x in around):
                inner = _guards(called.module, called.function, frozenset(), depth - 1)
                found += [guard._replace(node=node) for guard in inner]
        elif isinstance(node, ast.Attribute) and node.attr in _INNER_ADDRESSES:
            found += (
                [Guard("address", node, "")] if uses_library(module.source, "ipaddress") else []
            )
        elif isinstance(node, ast.stmt):
            found += _refusal(module, node)
    return found


def declarations(holder: ast.AST) -> Iterator[ast.expr]:
    """Yield the decorators, bases and dependencies that could be guards."""
    lists: list[ast.AST] = []
    if isinstance(holder, DEFINITIONS):
        # A route registers what is below it, so a decorator above it never runs for a request.
        routes = route_decorators(holder) if isinstance(holder, FUNCTIONS) else []
        yield from holder.decorator_list[holder.decorator_list.index(routes[0]) if routes else 0 :]
        lists += holder.decorator_list
    if isinstance(holder, FUNCTIONS):
        lists.append(holder.args)
        for parameter in (*holder.args.args, *holder.args.kwonlyargs):
            yield from [parameter.annotation] if isinstance(parameter.annotation, ast.Name) else []
    else:
        yield from getattr(holder, "bases", ())
        body = getattr(holder, "body", ())
        lists += [x for x in body if isinstance(x, ast.Assign | ast.AnnAssign | ast.Expr)]
    for outer in lists:
        is_list = re.search(r"permission_classes|decorator", words_of(outer))
        for node in walk(outer):
            if isinstance(node, ast.Call) and last_word(node) in ("Depends", "Security"):
                yield from node.args[:1]
            elif is_list and isinstance(node, ast.List | ast.Tuple):
                yield from node.elts
            elif isinstance(node, ast.Call) and last_word(node) == "method_decorator":
                yield from node.args[:1]


def _declared(module: Module, node: ast.expr, depth: int) -> Iterator[Guard]:
    named = node.func if isinstance(node, ast.Call) else node
    inner: list[Guard] = []
    match resolve(module, named):
        case Located(home, ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() as made):
            parts = (x for x in walk(made) if isinstance(x, DEFINITIONS)) if depth else ()
            if isinstance(made, FUNCTIONS) or not isinstance(module.source.parent(node), ast.arg):
                inner = [x for part in parts for x in _guards(home, part, frozenset(), depth - 1)]
        case Located(home, ast.expr() as alias) if depth:
            calls = (x for x in walk(alias) if isinstance(x, ast.Call))
            for call in calls:
                target = call.args[0] if last_word(call) == "Depends" and call.args else call
                inner += _declared(home, target, depth - 1)
    yield from (guard for guard in inner if guard.kind != "containment")
    if not inner:
        yield from _by_name(module, named, node)


def _by_name(module: Module, named: ast.expr, node: ast.expr) -> Iterator[Guard]:
    last = (external_name(module, named) or "").rpartition(".")[2]
    word = words_of(ast.Name(last) if last else named).partition(" ")[0]
    for kind, pattern in _BY_NAME.items():
        if re.search(pattern, word):
            yield Guard(kind, node, words_of(node))
            return


def _library_guards(module: Module, call: ast.Call) -> Iterator[Guard]:
    word = last_word(call)
    is_statement = isinstance(module.source.parent(call), ast.Expr)
    if word in ("compare_digest", "constant_time_compare"):
        if called_name(module, call) in SIGNATURE_TESTS:
            yield Guard("constant-time", call, word)
    elif word in ("safe_join", "secure_filename", "send_from_directory"):
        if called_name(module, call) in _CONTAINERS:
            yield Guard("containment", call, word)
    elif word == "relative_to" and is_statement:
        yield Guard("containment", call, word)
    elif word in ("decode", "construct_event") and call.args[1:] + call.keywords:
        if called_name(module, call) in _VERIFIERS and not _skips_signature(module, call):
            yield Guard("signature", call, word)
    elif is_statement and re.fullmatch(r"(?:verify|check|validate)_\w*(?:signature|hmac)", word):
        if not callee(module, call):
            yield Guard("signature", call, word)
    elif is_statement and any(re.search(pattern, word) for pattern in _BY_NAME.values()):
        yield from () if callee(module, call) else _by_name(module, call.func, call)


def _skips_signature(module: Module, call: ast.Call) -> bool:
    return any(
        isinstance(key, ast.Constant)
        and key.value == "verify_signature"
        and constant(module, value) is False
        for options in walk(call)
        if isinstance(options, ast.Dict)
        for key, value in zip(options.keys, options.values, strict=True)
    )


def _refusal(module: Module, statement: ast.stmt) -> Iterator[Guard]:
    """Yield the guard that a statement enforces, if it turns a caller away."""
    match statement:
        case ast.Raise() | ast.Assert():
            raises = True
        case ast.Expr(value=ast.Call() as call) if last_word(call) == "abort":
            raises = True
        case ast.Return() if not _only_names_cases(module.source.enclosing_function(statement)):
            raises = False
        case _:
            return
    test = statement.test if isinstance(statement, ast.Assert) else _decided_by(module, statement)
    if test is None:
        return
    code, answer = words_of(test, *_answers_to(module, test)), words_of(statement)
    denies = bool(_DENIED.search(answer)) and not _OF_A_RESPONSE.search(code)
    refuses = (
        raises
        or denies
        or re.search(r"redirect|\b4\d\d\b|bad_request|not_found", answer)
        or (_SIGNED.search(code) and isinstance(test, ast.UnaryOp))
    )
    kind: GuardKind
    if _SIGNED.search(code) and (denies or (refuses and _VERIFIES.search(code))):
        kind = "signature"
    elif _CONTAINS.search(code) or (refuses and _tests_path_prefix(module, test)):
        kind = "containment"
    elif refuses and "is_authenticated" in code and not _ABOUT_RIGHTS.search(code):
        kind = "login"
    elif denies or (refuses and _RIGHTS.search(code) and "user" in code):
        compares = any(isinstance(node, ast.NotEq | ast.Eq) for node in walk(test))
        is_anonymous = "401" in answer or not (
            compares or any(isinstance(x, ast.Call) for x in walk(test))
        )
        kind = "login" if is_anonymous and not _ABOUT_RIGHTS.search(code) else "permission"
    else:
        return
    yield Guard(kind, test, code)


def _only_names_cases(function: ast.AST | None) -> bool:
    """A function that does no more than pick a word, such as `not_authorized`, refuses nobody."""
    return isinstance(function, FUNCTIONS) and all(
        isinstance(getattr(x.value, "value", None), str)
        if isinstance(x, ast.Return | ast.Expr)
        else isinstance(x, ast.If)
        for x in statements_in(function.body)
    )


def _tests_path_prefix(module: Module, test: ast.expr) -> bool:
    tested = (
        x.value for x in walk(test) if isinstance(x, ast.Attribute) and x.attr == "startswith"
    )
    path = Mark.JOINED | Mark.RESOLVED | Mark.PATHLIKE
    return any(
        "path" in words_of(value) or any(taint.marks & path for taint in traced(module, value))
        for value in tested
    )


def _answers_to(module: Module, test: ast.expr) -> Iterator[ast.expr]:
    """Yield what the variables in a test were given, and what the helpers in it return."""
    for node in walk(test):
        is_flag = isinstance(module.source.parent(node), ast.If | ast.UnaryOp | ast.BoolOp)
        if is_flag and isinstance(node, ast.Name):
            yield from filter(None, (binding.value for binding in reaching(module, node)))
        elif is_flag and isinstance(node, ast.Call) and (called := callee(module, node)):
            yield from returned_values(called.function)


def _decided_by(module: Module, statement: ast.stmt) -> ast.expr | None:
    """Return the test of the `if` that a statement is in, or of the last that returns before it."""
    outer = module.source.parent(statement)
    if isinstance(outer, ast.If):
        return None if isinstance(outer.test, ast.Constant) else outer.test
    match conditions(module, statement) if _DENIED.search(words_of(statement)) else None:
        case [Condition(holder=ast.If(test=test, body=[*_, ast.Return()]) as branch), *_]:
            return test if module.source.parent(branch) is outer else None
    return None
