"""Finds the statements of a project on which the types in some code depend.

The search stops a few definitions away. A tool takes a name that was left out for one of unknown
type, which can hide an error but cannot cause one.
"""

import ast
import builtins
import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable

from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, bindings, lookup
from rubric.python.semantic.classes import Class
from rubric.python.semantic.library import LibraryModule
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import bound_in, definitions, followed, imported
from rubric.python.syntax.nodes import DEFINITIONS, FUNCTIONS, children, header_of, returned_values
from rubric.python.syntax.parsing import Unparsed, parse_text

_MOST_DEPENDENCY_LEVELS = 4
_QUOTED_TYPE = regex(r"(?=.*[A-Z])[A-Za-z_][\w.\[\], |]{0,200}")


class Needs:
    def __init__(self, wanted: Iterable[tuple[Module, ast.AST]], *, bodies: bool) -> None:
        """With `bodies`, what a function returns is needed too, and not only its signature."""
        self.kept: dict[Module, set[ast.AST]] = defaultdict(set)
        """Definitions, and the aliases of imports."""
        self.whole: set[ast.AST] = set()
        """The functions whose bodies are needed."""
        self.imported_as: dict[Module, str] = {}
        self._bodies = bodies
        self._pending: list[tuple[int, int, Module, ast.AST]] = []
        self._order = itertools.count()
        self._seen: set[object] = set()
        self._classes: dict[Class, int] = {}
        self._members: dict[str, int] = {}
        for module, node in wanted:
            self._want(module, node)
        while self._pending:
            steps, _, module, node = heapq.heappop(self._pending)
            module.project.context.deadline.check()
            self._read(module, node, steps)

    def _want(self, module: Module, node: ast.AST) -> None:
        self._include(module)
        self._queue(module, node, 0)
        if isinstance(node, FUNCTIONS):
            self._mention(node.name, 0)
        for outer in (node, *module.source.ancestors(node)):
            if isinstance(outer, ast.ClassDef):
                self._define(module, outer, 0)
            elif isinstance(outer, ast.If):
                self._queue(module, outer.test, 0)
            elif isinstance(outer, FUNCTIONS):
                self.kept[module].add(outer)
                self.whole.add(outer)

    def _include(self, module: Module) -> None:
        if module not in self.kept:
            self.kept[module] = set()
            # Left out, these would not become unknown: the builtin, or nothing, would be used.
            for name, places in bindings(module.source, module.source.tree).items():
                if name == "__getattr__" or (hasattr(builtins, name) and name[0] != "_"):
                    self._follow(module, places, _MOST_DEPENDENCY_LEVELS - 1)

    def _queue(self, module: Module, node: ast.AST | None, steps: int) -> None:
        if node:
            heapq.heappush(self._pending, (steps, next(self._order), module, node))

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _read(self, module: Module, root: ast.AST, steps: int) -> None:
        pending = [root] if self._is_new((module, root)) else []
        while pending:
            node = pending.pop()
            pending += children(node)
            match node:
                case ast.Name(id=name) if steps < _MOST_DEPENDENCY_LEVELS:
                    self._look_up(module, lookup(module.source, name, node), name, steps)
                case ast.Attribute(value, name) if steps < _MOST_DEPENDENCY_LEVELS:
                    self._mention(name, steps)
                    for owner in definitions(module, value):
                        if isinstance(owner, Module) and not isinstance(owner, LibraryModule):
                            self._export(owner, name, steps)
                case ast.MatchClass(kwd_attrs=names):
                    for name in names:
                        self._mention(name, steps)
                case ast.Constant(str(text)) if _QUOTED_TYPE.fullmatch(text):
                    parsed = parse_text(text)
                    pending += [] if isinstance(parsed, Unparsed) else parsed.tree.body

    def _look_up(self, module: Module, found: Iterable[Binding], name: str, steps: int) -> None:
        if found:
            self._follow(module, found, steps)
            return
        for star in bindings(module.source, module.source.tree).get("*", ()):
            assert isinstance(star.origin, ast.ImportFrom)
            home = imported(module, star.origin.module or "", star.origin.level)
            if isinstance(home, str) or (home and bound_in(home, name)):
                self._import(module, star, name, steps)

    def _export(self, module: Module, name: str, steps: int) -> None:
        if self._is_new((module, name)):
            self._include(module)
            found = bindings(module.source, module.source.tree).get(name, ())
            self._look_up(module, found, name, steps)
            for below in followed(bound_in(module, name)):
                if isinstance(below, Module) and not isinstance(below, LibraryModule):
                    self._include(below)

    def _follow(self, module: Module, found: Iterable[Binding], steps: int) -> None:
        for binding in found:
            if not self._is_new((module, binding)):
                continue
            match binding:
                case Binding(node=ast.alias(name=name)):
                    self._import(module, binding, name, steps)
                case Binding(node=ast.arg() as parameter):
                    self._queue(module, parameter.annotation, steps)
                case Binding(node=node) if isinstance(node, DEFINITIONS):
                    self._define(module, node, steps + 1)
                case Binding(origin=origin):
                    is_local = module.source.enclosing_function(origin) is not None
                    self._queue_header(module, origin, steps + (not is_local))

    def _import(self, module: Module, binding: Binding, name: str, steps: int) -> None:
        statement = binding.origin
        is_from = isinstance(statement, ast.ImportFrom)
        level: int = getattr(statement, "level", 0)
        spelled = (getattr(statement, "module", None) or "") if is_from else name
        home = imported(module, spelled, level)
        if home is None:
            return
        self.kept[module].add(binding.node)
        if isinstance(home, Module):
            self._include(home)
            self.imported_as.setdefault(home, home.name if level else spelled)
            if is_from:
                self._export(home, name, steps)

    def _define(self, module: Module, node: ast.AST, steps: int) -> None:
        self.kept[module].add(node)
        if not isinstance(node, ast.ClassDef):
            self._queue_header(module, node, steps)
            if self._bodies and isinstance(node, FUNCTIONS):
                self.whole.add(node)
                for value in returned_values(node):
                    self._queue(module, value, steps)
        elif (cls := Class(module, node)) not in self._classes:
            self._classes[cls] = steps
            # Bases count as part of the class.
            self._queue_header(module, node, max(0, steps - 1))
            special = (name for name in cls.body if name.startswith("__"))
            implicit = ["__init__"] if self._bodies else special
            fields = (
                name
                for name, (first, *_) in cls.body.items()
                if isinstance(first.origin, ast.AnnAssign)
            )
            for name in (*implicit, *fields):
                self._member(cls, name, steps)
            for name in sorted(filter(cls.sets, self._members)):
                self._member(cls, name, max(steps - 1, self._members[name]))

    def _queue_header(self, module: Module, node: ast.AST, steps: int) -> None:
        for part in header_of(node):
            self._queue(module, part, steps)

    def _mention(self, name: str, steps: int) -> None:
        if name not in self._members:
            self._members[name] = steps
            for cls, distance in list(self._classes.items()):
                if cls.sets(name):
                    self._member(cls, name, max(steps, distance - 1))

    def _member(self, cls: Class, name: str, steps: int) -> None:
        module = cls.module
        self._follow(module, cls.body.get(name, ()), steps)
        for store in cls.stores.get(name, ()):
            self.whole.add(module.source.enclosing_function(store.node) or store.node)
            self._queue(module, module.source.parent(store.node), steps + 1)
