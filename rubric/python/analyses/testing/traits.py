"""What a new test's quality is judged by, beside its assertions."""

import ast
import re

from rubric.python.analyses.testing.suite import Test, fixtures_of, trail
from rubric.python.analyses.testing.vacuity import real_checks, swallows
from rubric.python.semantic.bindings import bindings
from rubric.python.semantic.calls import callee
from rubric.python.semantic.checking_only import is_type_checking_only
from rubric.python.semantic.flow.exits import EXPECTERS
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import external_name
from rubric.python.syntax.nodes import Function, dotted, last_word, walk
from rubric.task import has_word, task_of

# Other decorators may be the project's own, and may check what the test returns.
_PLAIN_DECORATOR = r"pytest\.mark\.\w+|.*\.(?:patch|patch\.object|skipIf|skipUnless)"
_CHECKING_MARK = "compare xfail raises filterwarnings timeout limit benchmark snapshot"


def hears_crash(test: Test) -> bool:
    own = walk(test.node)
    return any(isinstance(x, ast.Call | ast.Import | ast.ImportFrom) for x in own) and not any(
        isinstance(x, ast.ExceptHandler) and swallows(test.module, x) for x in own
    )


def _fails_loudly(test: Test, node: ast.AST) -> bool:
    match node:
        case ast.keyword(arg="check", value=ast.Constant(value=True)):
            return True
        case ast.Call(args=[ast.Constant(value="error"), *_]):
            return last_word(node) in ("simplefilter", "filterwarnings")
        # A case may supply `pytest.raises(...)` as an argument.
        case ast.withitem(context_expr=ast.Name(id=name)):
            return name in fixtures_of(test)
    return False


def _ends_in_validator(module: Module, function: Function, *, is_helper: bool = False) -> bool:
    """A function answers by not raising, where other tests expect it to raise."""
    last = function.body[-1]
    while isinstance(last, ast.With | ast.AsyncWith):
        last = last.body[-1]
    call = last.value if isinstance(last, ast.Expr) else None
    call = call.value if isinstance(call, ast.Await) else call
    if not isinstance(call, ast.Call):
        return False
    if not is_helper and (found := callee(module, call)) and found.module is module:
        return _ends_in_validator(module, found.function, is_helper=True)
    others = module.source.named([last_word(call)], ast.Call)
    blocks = (x for other in others for x in module.source.ancestors(other))
    items = (item for block in blocks if isinstance(block, ast.With) for item in block.items)
    return any(last_word(item.context_expr) in EXPECTERS for item in items)


def may_check_elsewhere(test: Test) -> bool:
    if is_type_checking_only(test.module.source, test.node):
        return True
    if not task_of(test.module.project.context).exists and _ends_in_validator(
        test.module, test.node
    ):
        return True
    shared = bindings(test.module.source, test.module.source.tree).get("pytestmark", ())
    parts = (x for place in shared if place.value for x in walk(place.value))
    if any(last_word(x) == "benchmark" for x in parts):
        return True
    for mark in test.node.decorator_list:
        named = getattr(mark, "func", mark)
        name = external_name(test.module, named) or dotted(named) or ""
        if not re.fullmatch(_PLAIN_DECORATOR, name) or has_word(name, _CHECKING_MARK):
            return True
    if any(name.partition("_")[0] in ("assert", "check", "verify") for name in fixtures_of(test)):
        return True
    for node in walk(test.node):
        if isinstance(node, ast.Raise) or _fails_loudly(test, node):
            return True
        if isinstance(node, ast.Call) and not isinstance(
            test.module.source.parent(node), ast.Assign
        ):
            owner, _, method = (dotted(node.func) or "").rpartition(".")
            inherited = owner == "self" and method != "subTest" and not callee(test.module, node)
            if (
                inherited
                or last_word(node) == "super"
                or (not owner and method in fixtures_of(test))
            ):
                return True
    return False


def has_edge_input(test: Test) -> bool:
    expected = {n for c in real_checks(test) if c.expected for n in walk(c.expected)}
    nodes = trail(test.module, test.node)
    indexes = {n for node in nodes if isinstance(node, ast.Subscript) for n in walk(node.slice)}
    for node in set(nodes) - expected - indexes:
        match node:
            case ast.Constant(value=value) if not value and value is not False:
                return True
            case (
                ast.List(elts=[])
                | ast.Tuple(elts=[])
                | ast.Dict(keys=[])
                | ast.UnaryOp(op=ast.USub())
            ):
                return True
    return False


def reads_private_details(test: Test) -> bool:
    source = test.module.source
    imported = {alias.asname or alias.name for alias in source.nodes(ast.alias)}
    for node in walk(test.node):
        name = last_word(node)
        private = name.startswith("_") and not name.endswith(("__", "_asdict", "_replace"))
        on_object = isinstance(node, ast.Attribute) and dotted(node.value) != "self"
        if private and (on_object or name in imported):
            return True
    return False
