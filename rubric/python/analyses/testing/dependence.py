"""Whether the product code that a test runs is among what the patch changed."""

import ast
import sys

from rubric.model.context import Context, memoized
from rubric.python.analyses.testing.suite import Test, fixtures_of, rows_of
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.edits import edits_in, functions_of, module_edits
from rubric.python.semantic.project import Located
from rubric.python.syntax.nodes import DEFINITIONS, last_word, walk
from rubric.suite.excuses import product_paths

_MOST_DEFINITIONS = 100
_PLAIN_METHODS = frozenset(name for kind in (str, list, dict, set, float) for name in dir(kind))
# These can run code that no name leads to.
_INDIRECT = ("subprocess", "importlib", "runpy", "os", "builtins.getattr", "builtins.eval")


def may_run_changed_code(context: Context, test: Test) -> bool:
    """False only if each call that the test leads to can be followed, and none changed."""
    edited = _edited_names(context)
    if edited is None or (edited and fixtures_of(test) and not rows_of(test)):
        return True
    start = Located(test.module, test.classes[0] if test.classes else test.node)
    pending, seen = [start] if edited else [], {start}
    while pending:
        module, definition = pending.pop()
        for node in walk(definition):
            if not isinstance(node, ast.Name | ast.Attribute | ast.Call):
                continue
            found = resolve(module, node.func if isinstance(node, ast.Call) else node)
            if last_word(node) in edited or len(seen) > _MOST_DEFINITIONS:
                return True
            if isinstance(node, ast.Call) and not _is_followed(node, found):
                return True
            if isinstance(found, Located) and not isinstance(found.node, ast.Module):
                if getattr(found.node, "name", "") in edited:
                    return True
                pending += {found} - seen
                seen.add(found)
    return False


def _is_followed(call: ast.Call, callee: object) -> bool:
    if isinstance(callee, str):
        top = callee.partition(".")[0]
        return top in (*sys.stdlib_module_names, "pytest") and {top, callee}.isdisjoint(_INDIRECT)
    if isinstance(callee, Located):
        return isinstance(callee.node, DEFINITIONS)
    is_plain = last_word(call) in _PLAIN_METHODS or last_word(call).startswith("assert")
    return isinstance(call.func, ast.Attribute) and is_plain


@memoized
def _edited_names(context: Context) -> set[str] | None:
    """Return the product's top-level names that changed, or None if more than those did."""
    paths, names = set(product_paths(context)), set()
    for before, after, *_ in module_edits(context):
        if not (before and before.path == after.path and after.path in paths):
            continue
        paths.remove(after.path)
        if any(_acts_on_import(x) for module in (before, after) for x in module.source.tree.body):
            return None
        for edit in edits_in(after):
            # A decorator or a base class can register a definition under no name.
            is_decorated = any(x.decorator_list for side in edit.sides for x in functions_of(side))
            if (
                edit.owner
                or not edit.name
                or edit.kind == "class"
                or is_decorated
                or edit.name[:2] == "__"
            ):
                return None
            names.add(edit.name)
    return None if paths else names


def _acts_on_import(statement: ast.stmt) -> bool:
    """Such a statement can carry an edited value to where no name of the test's leads."""
    match statement:
        case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign() | ast.Expr(value=ast.Constant()):
            return False
    return not isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))
