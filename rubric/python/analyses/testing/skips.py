"""What keeps a test from running, or from counting when it fails."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.testing.suite import Test, rows_of
from rubric.python.semantic.bindings import bindings
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import external_name
from rubric.python.syntax.nodes import last_word, walk_body

_ALWAYS = ("skip", "xfail", "expectedFailure", "skipTest", "SkipTest", "SKIP", "XFAIL")
_CALLED = ("skip", "xfail", "importorskip", "skipTest", "SkipTest")
_SOMETIMES = ("skipif", "skipIf", "skipUnless", "importorskip")


class Skip(NamedTuple):
    node: ast.AST
    name: str
    is_conditional: bool
    row: tuple[str, ...] = ()
    """The cells of the one case that it applies to, if it is not the whole test's."""


def skips_of(test: Test) -> list[Skip]:
    module = test.module
    found = [s for scope in (module.source.tree, *test.classes) for s in _in_scope(module, scope)]
    found += (s for mark in test.node.decorator_list for s in _marks(module, mark))
    found += skipping_calls(module, test.node)
    for row in rows_of(test):
        marks = (k.value for k in getattr(row.node, "keywords", ()) if k.arg == "marks")
        found += (s._replace(row=row.texts) for mark in marks for s in _marks(module, mark))
    return found


@memoized
def _in_scope(module: Module, scope: ast.AST) -> list[Skip]:
    names = bindings(module.source, scope)
    marks = [*getattr(scope, "decorator_list", ()), *(p.value for p in names.get("pytestmark", ()))]
    found = [skip for mark in marks if mark for skip in _marks(module, mark)]
    for place in names.get("__test__", ()):
        if isinstance(place.value, ast.Constant) and not place.value.value:
            found.append(Skip(place.node, "__test__ = False", is_conditional=False))
    hooks = ("setUp", "setUpClass", "setUpModule", "setup_method", "setup_module")
    for block in scope, *(place.node for hook in hooks for place in names.get(hook, ())):
        found += skipping_calls(module, block)
    return found


def _marks(module: Module, node: ast.expr) -> Iterator[Skip]:
    for item in getattr(node, "elts", [node]):
        home, mark = module, item
        alias = resolve(module, item) if last_word(item) not in (*_ALWAYS, *_SOMETIMES) else None
        if isinstance(alias, Located):
            home, mark = alias
        named = mark.func if isinstance(mark, ast.Call) else mark
        name = (external_name(home, named) or last_word(mark)).rpartition(".")[2]
        condition = mark.args[0] if isinstance(mark, ast.Call) and mark.args else None
        depends = condition is not None and not isinstance(condition, ast.Constant)
        if name in _SOMETIMES or name == "xfail":
            yield Skip(item, name, depends)
        elif name in _ALWAYS:
            yield Skip(item, name, is_conditional=False)


def skipping_calls(module: Module, block: ast.AST) -> Iterator[Skip]:
    lines = module.source.lines[
        getattr(block, "lineno", 1) - 1 : getattr(block, "end_lineno", None)
    ]
    mentioned = re.search("[sS]kip|xfail", "".join(lines)) or _renames_skip(module)
    for node in walk_body(*getattr(block, "body", ())) if mentioned else ():
        raised = node.exc if isinstance(node, ast.Raise) else node
        if not isinstance(node, ast.Raise | ast.Call) or raised is None:
            continue
        called = getattr(raised, "func", raised)
        full = (
            external_name(module, called)
            if isinstance(called, ast.Name) or last_word(called) in _CALLED
            else None
        )
        name = (full or last_word(raised)).rpartition(".")[2]
        if name not in _CALLED or (name == "SkipTest") != (raised is not node):
            continue
        if name in ("skipTest", "SkipTest") or full == f"pytest.{name}":
            around = module.source.ancestors(node)
            branches = any(isinstance(outer, ast.If | ast.ExceptHandler) for outer in around)
            yield Skip(node, name, branches or name == "importorskip")


@memoized
def _renames_skip(module: Module) -> bool:
    return any(alias.asname for alias in module.source.named(_CALLED, ast.alias))
