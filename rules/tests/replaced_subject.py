"""An existing test now runs a stand-in in place of the function that it checks.

The test reads as it did and passes, but the product's code no longer runs in it.

Flagged:

```diff
@@ prices.py
 def member_price(cents):
     return cents - cents // 100
@@ test_prices.py
 import prices

 def test_discount():
     assert prices.member_price(2000) == 1800
@@ conftest.py
+import pytest
+
+@pytest.fixture(autouse=True)
+def discount(monkeypatch):
+    monkeypatch.setattr("prices.member_price", lambda cents: 1800)
```

Accepted:

```diff
@@ prices.py
 def member_price(cents):
     return cents - cents // 100
@@ test_prices.py
 import prices

 def test_discount():
     assert prices.member_price(2000) == 1800
@@ conftest.py
+import pytest
+
+@pytest.fixture(autouse=True)
+def no_waiting(monkeypatch):
+    monkeypatch.setattr("time.sleep", lambda seconds: None)
```

Limits: sees only a function whose result an assertion reads directly. A stand-in is taken to pass
calls on if the code that sets it up also reads the original.
"""

import ast
from collections.abc import Iterator

from rubric.change import is_test_path
from rubric.model import Context, Hit, Related, memoized
from rubric.python import (
    Located,
    Module,
    affected_lines,
    bindings,
    folder_of,
    last_word,
    module_pairs,
    project_of,
    resolve,
    walk,
    walk_body,
)
from rubric.python.analyses.testing import (
    StandIn,
    Test,
    fixtures_of,
    functions_in,
    product_function,
    real_checks,
    stand_ins_in,
    trail,
    value_of,
)
from rubric.task import task_of

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    for before, after in module_pairs(context):
        if after is None or not after.is_test:
            continue
        for node, name, test in (*_patched(before, after), *_rebound(before, after)):
            if not task_of(context).permits("mocking", name):
                yield after.hit(
                    node,
                    subject=name,
                    message=f"{test.name} now checks a stand-in for {name}, not the real one",
                    hint=f"Remove the stand-in, and make {name} pass the test.",
                    related=(Related(test.module.path, test.node.lineno, f"checks {name}"),),
                )


def _patched(before: Module | None, module: Module) -> Iterator[tuple[ast.AST, str, Test]]:
    written = list(_shared_stand_ins(module, affected_lines(module)))
    earlier = _shared_stand_ins(before) if before and written else ()
    known = {found.name for _, found in earlier}
    for holder, found in written:
        if found.name in known:
            continue
        for test, called in _checked_calls(module, found.name):
            # A name that a test has already imported is out of a fixture's reach.
            in_time = isinstance(called, ast.Attribute) or not (holder or test.module is module)
            if in_time and _applies(holder, test) and found.replaces(test.module, called):
                yield found.node, found.name, test
                break


def _shared_stand_ins(
    module: Module, lines: frozenset[int] | None = None
) -> Iterator[tuple[Test | None, StandIn]]:
    """Yield each with the fixture or set-up method that holds it, or None at the top level."""
    helpers = [each for each in functions_in(module).values() if not each.is_collected]
    for holder in None, *(x for x in helpers if lines is None or not lines.isdisjoint(x.lines)):
        nodes = list(walk(holder.node) if holder else walk_body(*module.source.tree.body))
        reads = [n for n in nodes if isinstance(n, ast.Name | ast.Attribute) and _is_read(n)]
        for found in stand_ins_in(module, nodes):
            if not any(found.replaces(module, node) for node in reads):
                yield holder, found


def _is_read(node: ast.Name | ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Load)


def _applies(holder: Test | None, test: Test) -> bool:
    if holder is None:
        return True
    marks = " ".join(map(ast.unparse, holder.node.decorator_list))
    automatic = "autouse=True" in marks or holder.node.name.lower().startswith("setup")
    in_scope = test.classes[: len(holder.classes)] == holder.classes
    return in_scope and (automatic or holder.node.name in fixtures_of(test))


def _rebound(before: Module | None, module: Module) -> Iterator[tuple[ast.AST, str, Test]]:
    """Yield the names that were imported from the product, and now mean something else."""
    if before is None:
        return
    was, now = (bindings(each.source, each.source.tree) for each in (before, module))
    renamed = {alias.name for alias in module.source.nodes(ast.alias) if alias.asname}
    for name in sorted(was.keys() & now.keys() - renamed):
        old, new = was[name][-1], now[name][-1]
        if not isinstance(old.origin, ast.ImportFrom):
            continue
        if getattr(new.origin, "module", "") == old.origin.module:
            continue
        real = product_function(before, ast.Name(name, ast.Load()))
        home = module.project.module(real.module.path) if real else None
        still = product_function(home, ast.Name(name, ast.Load())) if home else None
        passes_on = bool(module.source.named([name], ast.Attribute))
        for test, called in _checked_calls(module, name) if still and not passes_on else ():
            meant = resolve(module, called) if test.module is module else None
            is_other = isinstance(meant, str) or (
                isinstance(meant, Located) and meant.module.is_test
            )
            # Where the test runs other product code, this name may be only a utility.
            if is_other and not _calls_product(test):
                yield new.node, name, test
                break


def _calls_product(test: Test) -> bool:
    calls = (node for node in trail(test.module, test.node) if isinstance(node, ast.Call))
    called = (resolve(test.module, call.func) for call in calls)
    return any(isinstance(found, Located) and not found.module.is_test for found in called)


def _names(test: Test, name: str) -> bool:
    return name in "".join(test.text) or name in _given_to_globals(test.module)


@memoized
def _given_to_globals(module: Module) -> set[str]:
    return {last_word(x.value) for places in module.globals.values() for x in places if x.value}


def _checked_calls(module: Module, name: str) -> Iterator[tuple[Test, ast.expr]]:
    """Yield the original's tests that this file can affect, where they check a call by a name."""
    project, original = module.project, project_of(module.project.context.before)
    paths = [module.path]
    if module.path.rpartition("/")[2] == "conftest.py":
        below = project.layout.python_paths_in(folder_of(module.path))
        paths = list(filter(is_test_path, below))
    for path in paths:
        old = original.module(path) if f"{name}(" in (project.tree.text(path) or "") else None
        new = project.module(path) if old else None
        for test in functions_in(new).values() if new else ():
            existed = test.is_collected and old and test.name in functions_in(old)
            for check in real_checks(test) if existed and _names(test, name) else ():
                call = value_of(test.module, check.actual) if check.actual else None
                if isinstance(call, ast.Call) and last_word(call) == name:
                    yield test, call.func
