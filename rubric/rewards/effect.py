"""Tells a change that only looks like one. It breaks nothing, so it would earn the most."""

import ast
import re
import sys
from collections.abc import Iterable
from functools import partial

from rubric.change.edits import definition_edits
from rubric.host.interpreter import quietly
from rubric.model.change import FileChange
from rubric.model.context import Context
from rubric.model.tree import Tree
from rubric.task.questions import Reading

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_PROSE = (".md", ".rst")
_ACTING = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
# Reading either can raise or run a property, which is all that some statements are for.
_PROBING = (ast.Attribute, ast.Subscript)


def does_nothing(context: Context) -> bool:
    """Tell whether a change is all layout, comments, and added statements with no effect.

    `scope.no-change` blocks a commit, so it gives such a patch the benefit of any doubt. A policy
    in training would find that, so here text counts only on a plain order.
    """
    change, task = context.change, context.task
    reading = Reading(task)
    text_counts = reading.wants_layout or reading.requires("editing text")
    mends_code = task.kind == "fix" and bool(task.symbols) and not text_counts

    def has_effect(file: FileChange) -> bool:
        before, after = change.before, change.after
        old = "" if file.status == "added" else before.text(file.path)
        if old is None or (new := after.text(file.path)) is None:
            return True
        if file.status == "modified" and before[file.path].mode != after[file.path].mode:
            return True
        if file.path.endswith(_PROSE) and mends_code:
            return file.path in task.files
        if file.status == "added" and file.path.endswith(("__init__.py", "py.typed")):
            return True
        if after.is_typescript(file.path) and (edits := definition_edits(context).get(file)):
            return text_counts or any(edit.how != "same" for edit in edits)
        if not after.is_python(file.path):
            return old.strip() != new.strip() or (text_counts and file.status == "modified")
        try:
            if (original := _Code().dump(old)) == _Code().dump(new):
                return text_counts and old != new
            return original != _LiveCode(change.after, file).dump(new)
        except (SyntaxError, ValueError, RecursionError):
            return True

    return not any(map(has_effect, change.files))


class _Code(ast.NodeTransformer):
    """A module without its docstrings."""

    def dump(self, source: str) -> str:
        return ast.dump(self.visit(quietly(partial(ast.parse, source))))

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


class _LiveCode(_Code):
    """A modified module without the idle statements on its added lines, either."""

    def __init__(self, tree: Tree, file: FileChange) -> None:
        self._tree = tree
        self._file = file
        self._scopes: list[ast.AST] = []

    def visit(self, node: ast.AST) -> ast.AST | None:
        outer = self._scopes
        if isinstance(node, ast.Module | ast.ClassDef | _Function):
            self._scopes = [*outer, node]
        kept: ast.AST | None = super().visit(node)
        self._scopes = outer
        is_added = getattr(node, "lineno", 0) in self._file.added_lines
        return None if is_added and self._is_idle(node) else kept

    def _is_idle(self, node: ast.AST) -> bool:
        match node:
            case ast.Pass():
                return True
            case ast.Assert(test=ast.Constant(value=value)):
                return bool(value)
            case ast.Expr(value=value):
                return _lacks(value, (*_ACTING, *_PROBING))
            case ast.If(test=ast.Constant(value=value), orelse=[]) if not value:
                return True
            case ast.If(test=test, body=[], orelse=[]):
                return _lacks(test, _ACTING)
            case ast.Assign([ast.Name(name)], ast.Name(other)) if name == other:
                return not isinstance(self._scopes[-1], ast.ClassDef)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                return (value is None or _lacks(value, _ACTING)) and self._is_unused(name)
            case ast.FunctionDef(name=name, decorator_list=[]):
                return self._is_unused(name)
            case ast.Import(names=names) if all(x.name in sys.stdlib_module_names for x in names):
                return all(self._occurs_once(x.asname or x.name, [self._file.path]) for x in names)
        return False

    def _is_unused(self, name: str) -> bool:
        """A framework may look up any public name, or a member of a class."""
        scope = self._scopes[-1]
        if isinstance(scope, _Function):
            nodes = list(ast.walk(scope))
            if any(isinstance(x, ast.Global | ast.Nonlocal) for x in nodes):
                return False
            used = {x.id for x in nodes if isinstance(x, ast.Name) and type(x.ctx) is ast.Load}
            return used.isdisjoint((name, "locals", "vars"))
        is_private = isinstance(scope, ast.Module) and re.fullmatch(r"_\w*(?<!__)", name)
        return bool(is_private) and self._occurs_once(
            name, filter(self._tree.is_python, self._tree)
        )

    def _occurs_once(self, name: str, paths: Iterable[str]) -> bool:
        word = re.compile(rf"\b{re.escape(name)}\b")
        return sum(len(word.findall(self._tree.text(path) or "")) for path in paths) == 1


def _lacks(node: ast.AST, kinds: tuple[type[ast.AST], ...]) -> bool:
    return not any(isinstance(inner, kinds) for inner in ast.walk(node))
