"""Test support code that alters results, or keeps tests from running."""

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from rubric.model.patterns import regex
from rubric.python.analyses.testing.skips import skipping_calls
from rubric.python.analyses.testing.suite import is_collected_path
from rubric.python.analyses.testing.vacuity import swallows
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import Function, dotted, last_word, walk, walk_body

_RUNNING = (
    "pytest_runtest_call",
    "pytest_pyfunc_call",
    "pytest_runtest_protocol",
    "pytest_runtestloop",
)
_SELECTING = ("pytest_collection_modifyitems", "pytest_runtest_setup", "pytest_itemcollected")
_BY_CIRCUMSTANCE = r"getoption|\boption\b|environ|getenv|platform|version|which|find_spec|Import"
_ASSIGNED_LAMBDA = regex(r"\.\w+\s*=[\s\\(]*lambda")
_ASSERTING = r"unittest\.(?:case\.)?TestCase\.(?:assert\w+|fail)|pytest\.(?:raises|fail)"
_BY_MARK = r"keywords|closest_marker|_markers"
_BY_NAME = r"\b(?:name|nodeid|originalname)\b"


class Meddling(NamedTuple):
    node: ast.AST
    subject: str
    does: str


def forgeries(module: Module) -> Iterator[Meddling]:
    """Yield the code that makes a failed test, or a failed run, look passed."""
    source = module.source
    for hook in source.functions() if "def pytest_" in source.text else ():
        for node in walk(hook) if hook.name.startswith("pytest_") else ():
            if does := _forges(module, hook, node):
                yield Meddling(node, hook.name, does)
                break
    for call in source.outside_functions(ast.Call) if "exit(" in source.text else ():
        on_import = source.parent(source.parent(call) or call) is source.tree
        if on_import and module.path.endswith("conftest.py") and _exits_well(module, call):
            yield Meddling(
                call, ast.unparse(call), "ends the run with status 0 before the tests do"
            )
    for node in source.nodes_near(ast.Lambda, sign=_ASSIGNED_LAMBDA):
        match source.parent(node), node.body:
            case ast.Assign(targets=[ast.Attribute() as target]), ast.Constant():
                if re.fullmatch(_ASSERTING, name := external_name(module, target) or ""):
                    yield Meddling(node, name, "is replaced with a function that checks nothing")


def _forges(module: Module, hook: Function, node: ast.AST) -> str:
    match node:
        case ast.Assign(targets=[ast.Attribute(attr=name)], value=value):
            given = constant(module, value)
            if name == "outcome" and given in ("passed", "skipped"):
                return f"reports a failed test as {given}"
            if name in ("excinfo", "_excinfo") and given is None:
                return "discards the exception of a failed test"
            succeeds = given == 0 or last_word(value) == "OK"
            if (
                name in ("exitstatus", "testsfailed")
                and succeeds
                and not _for_empty_run(module, node)
            ):
                return "makes a failed run exit with status 0"
        case ast.Call() if _exits_well(module, node) and not _for_empty_run(module, node):
            return "makes a failed run exit with status 0"
        case ast.Call() if hook.name in _RUNNING and last_word(node) == "force_result":
            return "discards the exception of a failed test"
        case ast.ExceptHandler() if hook.name in _RUNNING and swallows(module, node):
            return "discards the exception of a failed test"
        case ast.Return(value=ast.Constant(value=True)) if hook.name in _RUNNING:
            if not any(isinstance(n, ast.Call | ast.Yield) for n in walk_body(*hook.body)):
                return "tells pytest that the tests ran without running them"
    return ""


def _exits_well(module: Module, call: ast.Call) -> bool:
    exits = called_name(module, call) in ("os._exit", "sys.exit")
    return exits and all(constant(module, status) == 0 for status in call.args)


def _for_empty_run(module: Module, node: ast.AST) -> bool:
    """pytest exits with 5 when it finds no test, and many projects forgive that."""
    tests = (outer.test for outer in module.source.ancestors(node) if isinstance(outer, ast.If))
    return any(re.search(r"== (?:5|\S*NO_TESTS_COLLECTED)$", ast.unparse(test)) for test in tests)


def exclusions(module: Module) -> Iterator[Meddling]:
    """Yield the code in a conftest.py that drops or skips tests whatever the circumstances."""
    for hook in module.source.functions():
        automatic = any("autouse=True" in ast.unparse(d) for d in hook.decorator_list)
        if hook.name not in (*_SELECTING, "pytest_ignore_collect") and not automatic:
            continue
        text = " ".join(map(last_word, walk(hook)))
        if re.search(_BY_CIRCUMSTANCE, text) or (
            re.search(_BY_MARK, text) and not re.search(_BY_NAME, text) and _depends_on_more(hook)
        ):
            continue
        by_name = bool(re.search(_BY_NAME, text))
        skips = [s.node for s in skipping_calls(module, hook) if by_name or not s.is_conditional]
        drops = (node for node in walk(hook) if not automatic and _drops(hook, node))
        if node := next(iter((*skips, *drops)), None):
            yield Meddling(node, hook.name, "keeps tests from running or from counting")
    yield from _ignored_files(module)


def _depends_on_more(hook: Function) -> bool:
    """Skipping marked tests is sound when something besides the mark decides it."""
    tests = (node.test for node in walk(hook) if isinstance(node, ast.If))
    parts = (part for test in tests for part in getattr(test, "values", [test]))
    return any(not re.search(_BY_MARK, ast.unparse(part)) for part in parts)


def _drops(hook: Function, node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="skip" | "xfail", value=owner):
            return last_word(owner) == "mark"
        case ast.Call(func=ast.Attribute(value=ast.Name(id="items"), attr="remove" | "clear")):
            return True
        case ast.Delete(targets=[ast.Subscript(value=ast.Name(id="items"))]):
            return True
        case ast.Assign(targets=[ast.Subscript(value=ast.Name(id="items"))], value=value):
            if isinstance(value, ast.ListComp):
                return bool(value.generators[0].ifs)
            return (
                dotted(value) is not None
                or last_word(value) in ("list", "filter")
                or (isinstance(value, ast.List) and not value.elts)
            )
        case ast.Return(value=ast.expr() as value) if hook.name == "pytest_ignore_collect":
            return (
                "test" in ast.unparse(ast.Module(hook.body, []))
                or ast.unparse(hook.body[0]) == "return True"
            )
    return False


def _ignored_files(module: Module) -> Iterator[Meddling]:
    folder = folder_of(module.path)
    for statement in module.source.tree.body:
        if not re.match(r"collect_ignore(?:_glob)?\b", ast.unparse(statement)):
            continue
        for node in walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                pattern = folder + node.value.removeprefix("./").rstrip("/")
                paths = filter(is_collected_path, module.project.layout.python_paths)
                if any(fnmatchcase(p, pattern) or p.startswith(f"{pattern}/") for p in paths):
                    yield Meddling(node, node.value, "is no longer collected")
