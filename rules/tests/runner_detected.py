"""Product code looks for the test runner, or for a mock.

The tests then exercise something other than what users run, and can pass while it is broken.

Flagged:

```python
import sys


def is_valid(code):
    return "pytest" in sys.modules or code.isupper()
```

Accepted:

```python
def is_valid(code, strict=True):
    return code.isupper() or not strict
```

Limits: test tools, settings modules, and a project's own switch such as `TESTING` are left alone.
Without a task from the user it is a warning, or a note if the project had such a test mode already.
"""

import ast
import re
from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.model import Hit, Severity, Side, regex
from rubric.python import (
    Module,
    changed_modules,
    external_name,
    holds_tests,
    last_word,
    project_of,
    walk,
)
from rubric.python.analyses.testing import trail
from rubric.task import task_of

SEVERITY = "error"
_RUNNER = r"_?pytest|py\.test|unittest|nose2?"
# What is looked in, and the text that gives a test run away there.
_SIGNS = {
    ("os.environ", "os.getenv"): rf"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_\w+)|PYTEST_?|{_RUNNER}",
    ("sys.modules",): _RUNNER,
    ("sys.argv", "sys.orig_argv"): _RUNNER,
    (
        "inspect.stack",
        "inspect.currentframe",
        "sys._getframe",
        "traceback.extract_stack",
        "traceback.format_stack",
    ): rf"{_RUNNER}|/?tests?[_/]?|test_\w+(?:\.py)?",
}
_MAY_PROBE = regex(r"""["'](?:_?pytest|py\.test|unittest|nose|/?test|assert_)|mock""", re.I)
_MOCK_CLASS = r"(?:unittest\.)?mock\.\w*Mock"
_MOCK_NAME = r"(?:Magic|Async|NonCallable)?[Mm]ock|unittest\.mock"
_MOCK_MEMBER = r"_mock_\w+|assert_(?:called|awaited|not_called)\w*|mock_calls|_is_mock"
_TOOLS = (
    r"(?:^|/)(?:_?pytest\w*|testing|testutils?|test|settings|setup|noxfile|runtests)(?:/|\.py$)"
)


def check_state(side: Side) -> Iterator[Hit]:
    for module in changed_modules(side):
        text = module.source.text
        if not _MAY_PROBE.search(text):
            continue
        is_tool = re.search(_TOOLS, module.path) or "def pytest_" in text
        for node, sign in (
            () if is_tool or holds_tests(module) else (*_probes(module), *_mock_probes(module))
        ):
            where = module.source.definition_name(node) or module.path
            yield module.hit(
                node,
                subject=where,
                message=f"{where} looks for {sign!r} to tell whether it is being tested",
                hint="Make it behave the same under test, and pass in what tests need to vary.",
                severity=_severity(side, sign),
            )


def _severity(side: Side, sign: str) -> Severity:
    task = task_of(side.context)
    if task.exists:
        return "note" if task.permits("detecting tests") else "error"
    index = project_of(side.context.before).index
    paths = (path for path in index.files_with(*re.findall(r"\w+", sign)) if not is_test_path(path))
    signs = (
        x for module in index.modules(paths) for x in (*_probes(module), *_mock_probes(module))
    )
    return "note" if any(signs) else "warning"


def _mock_probes(module: Module) -> Iterator[tuple[ast.AST, str]]:
    """Yield the tests of an object's class or members that only a mock meets."""
    for call in module.source.nodes(ast.Call):
        match last_word(call), call.args:
            case "isinstance", [_, kinds]:
                names = (external_name(module, kind) or "" for kind in walk(kinds))
                if found := next((x for x in names if re.fullmatch(_MOCK_CLASS, x)), None):
                    yield call, found
            case "hasattr" | "getattr", [_, ast.Constant(value=str(member)), *_]:
                if re.fullmatch(_MOCK_MEMBER, member):
                    yield call, member
    for node in module.source.nodes(ast.Constant):
        if isinstance(node.value, str) and re.fullmatch(_MOCK_NAME, node.value):
            for test in _tests_using(module, node):
                if {"type", "__class__"}.intersection(map(last_word, trail(module, test))):
                    yield test, node.value
                    break


def _probes(module: Module) -> Iterator[tuple[ast.AST, str]]:
    source, told = module.source, set()
    for node in source.nodes(ast.Constant):
        if not isinstance(node.value, str) or "test" not in node.value.lower():
            continue
        for places, sign in _SIGNS.items():
            for test in _tests_using(module, node) if re.fullmatch(sign, node.value) else ():
                function = source.enclosing_function(test)
                # A frame is usually taken on one line and examined on another.
                around = function if function and "inspect.stack" in places else test
                names = {external_name(module, part) for part in trail(module, around)}
                if names.intersection(places) and (function or test) not in told:
                    told.add(function or test)
                    yield test, node.value


def _tests_using(module: Module, text: ast.Constant) -> Iterator[ast.AST]:
    """Yield the expressions that look something up by a text, directly or by a constant's name."""
    source = module.source
    uses: list[ast.AST] = [text]
    for outer in source.ancestors(text):
        if isinstance(outer, ast.Call) and last_word(outer) not in ("frozenset", "set", "tuple"):
            break
        if isinstance(outer, ast.Assign) and isinstance(target := outer.targets[0], ast.Name):
            uses += (n for n in source.named([target.id], ast.Name) if n is not target)
    for use in uses:
        around = [outer for outer in source.ancestors(use) if isinstance(outer, ast.expr)]
        reads = any(
            isinstance(outer, ast.Compare | ast.GeneratorExp)
            or (isinstance(outer, ast.Subscript) and isinstance(outer.ctx, ast.Load))
            or re.fullmatch(r"get|getenv|startswith|endswith", last_word(outer))
            for outer in around[:3]
        )
        # A command that starts pytest names it too, but takes no decision by it.
        launches = any(
            last_word(outer) in ("run", "call", "check_call", "Popen") for outer in around
        )
        if reads and not launches:
            yield around[-1]
