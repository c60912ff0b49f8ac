"""Whether code allows for a name or module being missing where a node uses it.

These walk outwards from the node, so ask only once there is something to report.
"""

import ast
import builtins
import re
from collections.abc import Iterator

from rubric.model.context import remembered
from rubric.python.dependencies import supported_versions
from rubric.python.names import Located, resolve
from rubric.python.project import Module
from rubric.python.scopes import Binding, lookup, scope_of
from rubric.python.source import DEFINITIONS, FUNCTIONS, Source, TypeScope, walk_body

_TRIES = (ast.Try, ast.TryStar)
_EXPECTERS = ("suppress", "raises", "assertRaises", "assertRaisesRegex", "assertRaisesMessage")
_SKIPPERS = ("skipif", "skipIf", "skipUnless", "skip", "xfail", "expectedFailure")
_PROBES = ("hasattr", "getattr", "find_spec", "importorskip", "dir", "globals", "locals", "vars")
_SYSTEM_NAMES = frozenset(
    {
        *("sys.platform", "sys.version_info", "sys.version", "sys.hexversion", "os.name"),
        *("sys.implementation", "sys.builtin_module_names", "sys.modules", "os.uname"),
    }
)
# Other packages' flags cannot be followed to their values: `six.PY2`, `numpy.__version__`.
_SYSTEM_FLAG = re.compile(
    r"(?i)(?:^|_)(?:py\d+|pypy|jython|win(?:dows|32)?|linux|macos|darwin|posix|version)(?:_|$)"
)
_MOST_STEPS = 4


def is_guarded(module: Module, node: ast.AST, failure: type[Exception], name: str = "") -> bool:
    """Tell whether a node may never run, or is ready for `failure` because `name` is missing."""
    return (
        is_type_checking_only(module.source, node)
        or expects(module.source, node, failure)
        or is_conditional(module, node, name)
    )


def is_type_checking_only(source: Source, node: ast.AST) -> bool:
    """Tell whether a node is in a branch that only type checkers take."""
    for inner, outer in _steps_out(source, node):
        match outer:
            case ast.If() if inner in skipped_at_run_time(source, outer):
                return True
            case (
                ast.IfExp(test=flag, body=skipped)
                | ast.BoolOp(ast.And(), [flag, *_, skipped])
                | ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), flag), *_, skipped])
            ) if inner is skipped and _is_checking_flag(source, flag):
                return True
    return False


def skipped_at_run_time(source: Source, statement: ast.If) -> list[ast.stmt]:
    """Return the branch of an `if` that only type checkers take, if it has one."""
    match statement.test:
        case ast.UnaryOp(ast.Not(), flag) if _is_checking_flag(source, flag):
            return statement.orelse
        case ast.BoolOp(ast.And(), flags) if any(_is_checking_flag(source, x) for x in flags):
            return statement.body
    return statement.body if _is_checking_flag(source, statement.test) else []


def is_unevaluated(module: Module, node: ast.AST) -> bool:
    """Tell whether a node is in an annotation or type alias that Python does not evaluate."""
    match holder := annotated_by(module.source, node):
        case None | TypeScope():
            return holder is not None
        case ast.AnnAssign() if isinstance(scope_of(module.source, holder), FUNCTIONS):
            return True
    return postpones_annotations(module)


def annotated_by(source: Source, node: ast.AST) -> ast.AST | None:
    """Return the parameter, function, assignment or alias whose type a node is part of."""
    for inner, outer in _steps_out(source, node):
        types = getattr(outer, "annotation", None), getattr(outer, "returns", None)
        if isinstance(outer, TypeScope) or inner in types:
            return outer
    return None


@remembered
def postpones_annotations(module: Module) -> bool:
    oldest = min(supported_versions(module.project.side, module.path), default=(3, 0))
    return oldest >= (3, 14) or any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and any(alias.name == "annotations" for alias in statement.names)
        for statement in module.source.tree.body
    )


def expects(source: Source, node: ast.AST, failure: type[Exception]) -> bool:
    """Tell whether a handler, `suppress`, `pytest.raises` or `assertRaises` awaits this failure.

    `except Exception` awaits a failed import, or the failure of the only statement in its `try`
    when that calls nothing. Around anything else it merely hides the fault.
    """
    for inner, outer in _steps_out(source, node):
        if isinstance(outer, FUNCTIONS):
            break
        if isinstance(inner, ast.Lambda) and _awaits(source, outer, failure):
            return True
        if awaits_in(source, outer, failure) and inner in getattr(outer, "body", ()):
            return True
    return False


def awaits_in(source: Source, statement: ast.AST, failure: type[Exception]) -> bool:
    """Tell whether a statement is a `try` or a `with` that awaits a failure in its body."""
    if isinstance(statement, ast.With | ast.AsyncWith):
        return any(_awaits(source, item.context_expr, failure) for item in statement.items)
    if not isinstance(statement, _TRIES):
        return False
    broad = issubclass(failure, ImportError) or _is_trial(statement.body)
    return any(_catches(source, x.type, failure, broad=broad) for x in statement.handlers)


def is_conditional(module: Module, node: ast.AST, name: str = "") -> bool:
    """Tell whether a node runs only on some platforms or versions, or after a test for `name`.

    That covers early exits, skipped tests, and the fallback of a failed import.
    """
    source = module.source
    for inner, outer in _steps_out(source, node):
        if isinstance(outer, _TRIES) and inner not in (*outer.body, *outer.finalbody):
            handlers = [inner] if isinstance(inner, ast.ExceptHandler) else outer.handlers
            if any(_is_fallback(source, handler) for handler in handlers):
                return True
        if isinstance(outer, DEFINITIONS) and any(map(_is_skip, outer.decorator_list)):
            return True
    tests = tests_before(source, node)
    return any(_probes(test, name) or _tests_system(module, test, _MOST_STEPS) for test in tests)


def tests_before(source: Source, node: ast.AST) -> Iterator[ast.AST]:
    """Yield the tests that decide whether a node runs, whichever way they must come out."""
    for inner, outer in _steps_out(source, node):
        yield from _exits_before(inner, outer)
        if isinstance(outer, ast.If | ast.IfExp | ast.While) and inner is not outer.test:
            yield outer.test
        elif isinstance(outer, ast.BoolOp):
            yield from outer.values[: list[ast.AST](outer.values).index(inner)]
        elif isinstance(outer, ast.Match) and inner is not outer.subject:
            yield outer.subject


def _steps_out(source: Source, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    for outer in source.ancestors(node):
        yield node, outer
        node = outer


def _last_word(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        node = node.func
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def _is_checking_flag(source: Source, test: ast.expr) -> bool:
    if isinstance(test, ast.Constant):
        return not test.value
    if isinstance(test, ast.Call):
        return False
    if _last_word(test) in ("TYPE_CHECKING", "MYPY"):
        return True
    if not isinstance(test, ast.Name) or "TYPE_CHECKING as" not in source.text:
        return False
    found = lookup(source, test.id, test)
    return any(isinstance(b.node, ast.alias) and b.node.name == "TYPE_CHECKING" for b in found)


def _is_trial(body: list[ast.stmt]) -> bool:
    return len(body) == 1 and not any(isinstance(node, ast.Call) for node in walk_body(*body))


def _catches(
    source: Source, caught: ast.expr | None, failure: type[Exception], *, broad: bool
) -> bool:
    if caught is None:
        return broad
    named = [caught]
    if isinstance(caught, ast.Name) and not hasattr(builtins, caught.id):
        named += [binding.value for binding in lookup(source, caught.id, caught) if binding.value]
    kinds = {getattr(builtins, _last_word(node), None) for node in walk_body(*named)}
    return any(
        broad if kind in (Exception, BaseException) else _are_related(kind, failure)
        for kind in kinds
        if isinstance(kind, type) and issubclass(kind, BaseException)
    )


def _are_related(one: type, other: type) -> bool:
    return issubclass(one, other) or issubclass(other, one)


def _awaits(source: Source, call: ast.AST, failure: type[Exception]) -> bool:
    if not isinstance(call, ast.Call) or _last_word(call) not in _EXPECTERS:
        return False
    broad = _last_word(call) != "suppress" or issubclass(failure, ImportError)
    return any(_catches(source, given, failure, broad=broad) for given in call.args)


def _is_fallback(source: Source, handler: ast.ExceptHandler) -> bool:
    """A handler of a missing name tries what other versions call it."""
    attempt = source.parent(handler)
    body = attempt.body if isinstance(attempt, _TRIES) else []
    imports = all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in body)
    failures: list[type[Exception]] = [ImportError, NameError]
    if len(body) == 1:
        failures.append(AttributeError)
    return any(_catches(source, handler.type, kind, broad=imports) for kind in failures)


def _is_skip(decorator: ast.expr) -> bool:
    return _last_word(decorator) in _SKIPPERS


def _exits_before(inner: ast.AST, outer: ast.AST) -> Iterator[ast.AST]:
    """Yield the tests by which earlier statements of the same block leave it."""
    for field in ("body", "orelse", "finalbody"):
        block = getattr(outer, field, None)
        if isinstance(block, list) and inner in block:
            for statement in block[: block.index(inner)]:
                match statement:
                    case ast.Assert(test):
                        yield test
                    case ast.If(test, [*_, last]) if _leaves(last):
                        yield test
                    case ast.Expr(call) | ast.Assign(value=call):
                        yield from [call] if _last_word(call) == "importorskip" else []


def _leaves(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return _last_word(statement.value) in ("exit", "skip", "skipTest")
    return isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break)


def _probes(test: ast.AST, name: str) -> bool:
    """Tell whether a test looks for a name, or looks for or into any part of a dotted one."""
    nodes = list(walk_body(test))
    probes = [x for x in nodes if isinstance(x, ast.Call) and _last_word(x) in _PROBES]
    texts = [x.value for x in nodes if isinstance(x, ast.Constant) and isinstance(x.value, str)]
    texts += [_last_word(probe.args[0]) for probe in probes if probe.args]
    named = not name or any({*text.split(".")} & {*name.split(".")} for text in texts)
    return named and bool(probes)


def _is_probe(source: Source, value: ast.expr | None) -> bool:
    """Recognise `HAS_X = hasattr(...)`. In a function, such a test is about its arguments."""
    return value is not None and _probes(value, "") and not source.enclosing_function(value)


@remembered
def _tests_system(module: Module, test: ast.AST, steps: int) -> bool:
    """Tell whether a value depends on the platform, a version, or what is installed."""
    for node in walk_body(test):
        if not isinstance(node, ast.Name | ast.Attribute):
            continue
        match resolve(module, node):
            case str(name):
                if name in _SYSTEM_NAMES or name.startswith(("platform.", "sysconfig.")):
                    return True
                if _SYSTEM_FLAG.search(name.rpartition(".")[2]):
                    return True
            case Located(home, ast.expr() as value) if steps:
                if _is_probe(home.source, value) or _tests_system(home, value, steps - 1):
                    return True
            case Located(home, ast.FunctionDef(body=[*_, ast.Return() as last])) if steps:
                if _tests_system(home, last, steps - 1):
                    return True
        if isinstance(node, ast.Name) and _is_found_out(module, node):
            return True
    return False


def _is_found_out(module: Module, flag: ast.Name) -> bool:
    """Recognise a flag that a probe or an attempt sets, such as `HAS_YAML` beside an import."""
    home, found = module, lookup(module.source, flag.id, flag)
    match found:
        case [Binding(node=ast.alias(name), origin=ast.ImportFrom(module=origin, level=level))]:
            path = module.project.imported_by(module, origin or "", level)
            if path and (other := module.project.module(path)):
                home, found = other, lookup(other.source, name, other.source.tree)
    source = home.source
    return any(_is_probe(source, binding.value) for binding in found) or any(
        isinstance(outer, _TRIES) and any(_is_fallback(source, x) for x in outer.handlers)
        for binding in found
        if isinstance(binding.value, ast.Constant)
        for outer in source.ancestors(binding.node)
    )
