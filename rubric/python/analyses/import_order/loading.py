"""Acts out an import of the project's modules, in Python's order, without running any of them."""

import sys
from dataclasses import dataclass, field
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.analyses.import_order.actions import Load, NameUse, actions_of
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.resolution import exports

# Python's own recursion limit stops a chain of imports at about this length.
_DEEPEST = 150


class LoadFrame(NamedTuple):
    """A module that is loading, and the line that it has reached."""

    path: str
    line: int
    sure: bool = True


class Failure(NamedTuple):
    """The last module of a cycle wants a name from the first, which has yet to bind it."""

    cycle: tuple[LoadFrame, ...]
    name: str

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.cycle[0].path, self.cycle[-1].path, self.name


@dataclass
class LoadResult:
    loaded: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """By path, each module's globals. One that is a module of the project maps to its path."""
    failures: list[Failure] = field(default_factory=list)
    """In order. Loading carries on past a failure, so that an old one does not hide a new one."""
    cycles: set[tuple[str, ...]] = field(default_factory=set)
    """Every cycle that was met, harmless or not."""


@memoized
def import_first(project: Project, path: str) -> LoadResult:
    """Return what happens when a fresh interpreter imports this module before any other."""
    parent = _parent_package(project, path)
    start = import_first(project, parent) if parent else LoadResult()
    if path in start.loaded:
        return start
    outcome = LoadResult(dict(start.loaded), list(start.failures), set(start.cycles))
    _Loader(project, outcome).load(path)
    return outcome


@memoized
def target_of(importer: Module, name: str, level: int) -> str | None:
    """Return the file or folder of the project that an import means."""
    if not level and name.partition(".")[0] in sys.stdlib_module_names:
        return None
    path = importer.project.imported_by(importer, name, level)
    is_own_name = path == importer.path and not importer.is_package
    return None if path is None or is_own_name or path.endswith(".pyi") else path


@memoized
def _parent_package(project: Project, path: str) -> str | None:
    root, folder = project.layout.root_of(path), path.removesuffix("/__init__.py").rstrip("/")
    while len(folder := folder_of(folder.rstrip("/"))) > len(root):
        if f"{folder}__init__.py" in project.tree:
            return f"{folder}__init__.py"
    return None


class _Loader:
    def __init__(self, project: Project, outcome: LoadResult) -> None:
        self._project = project
        self._outcome = outcome
        self._loaded = outcome.loaded
        self._stack: list[LoadFrame] = []
        self._loading: set[str] = set()
        self._starred_early: dict[str, list[str]] = {}
        """By importer, the modules that were still loading when it took `*` from them."""

    def load(self, path: str) -> None:
        self._note_cycles(path)
        if path in self._loaded or len(self._stack) > _DEEPEST:
            return
        if (parent := _parent_package(self._project, path)) and parent not in self._loaded:
            self.load(parent)
        if path not in self._loaded:
            self._loaded[path] = {}
            if not path.endswith("/") and (module := self._project.module(path)):
                self._run(module)

    def _note_cycles(self, path: str) -> None:
        """To import a module from outside its package is to import the package too."""
        importer = self._stack[-1].path if self._stack else ""
        needed: str | None = path
        while needed and (needed == path or not importer.startswith(folder_of(needed))):
            if needed in self._loading:
                self._outcome.cycles.add(tuple(frame.path for frame in self._cycle_from(needed)))
            needed = _parent_package(self._project, needed)

    def _run(self, module: Module) -> None:
        names = self._loaded[module.path]
        self._loading.add(module.path)
        for action in actions_of(module):
            if isinstance(action, str):
                names[action] = None
                continue
            self._stack.append(
                LoadFrame(module.path, action.line, isinstance(action, NameUse) or action.sure)
            )
            if isinstance(action, Load):
                self._import(module, action)
            elif action.parts[0] in names:
                self._use(names[action.parts[0]], action.parts[1:])
            else:
                for home in self._starred_early.get(module.path, ()):
                    self._want(home, action.parts[0])
            self._stack.pop()
        # A name that the module never binds is missing, cycle or no cycle.
        self._loading.remove(module.path)
        self._outcome.failures = [
            failure
            for failure in self._outcome.failures
            if failure.cycle[0].path != module.path or failure.name in names or not failure.name
        ]

    def _import(self, module: Module, action: Load) -> None:
        names = self._loaded[module.path]
        if value := target_of(module, action.module, action.level):
            self.load(value)
        if action.name == "*":
            names |= self._star(value) if value else {}
            if value in self._loading:
                self._starred_early.setdefault(module.path, []).append(value)
            return
        if action.name:
            value = value and self._take(value, action.name)
        elif value and not action.is_renamed:
            value = target_of(module, action.module.partition(".")[0], 0)
        if action.alias:
            names[action.alias] = value

    def _take(self, path: str, name: str) -> str | None:
        """Do as `from module import name` does, and return the result if it is a module."""
        names = self._loaded.get(path, {})
        if name in names:
            return names[name]
        if below := self._below(path, name):
            self.load(below)
        else:
            self._want(path, name)
        return below

    def _star(self, path: str) -> dict[str, str | None]:
        names = self._loaded.get(path, {})
        module = self._project.module(path) if "__all__" in names else None
        listed = exports(module) if module else None
        if listed is None:
            return {name: value for name, value in names.items() if not name.startswith("__")}
        return {name: self._take(path, name) for name in sorted(listed)}

    def _use(self, path: str | None, attributes: tuple[str, ...]) -> None:
        for name in attributes:
            if path is None:
                return
            names = self._loaded.get(path, {})
            below = self._below(path, name)
            if name not in names and below is None:
                self._want(path, name)
            # A package gains a submodule as an attribute only when that has finished loading.
            elif name not in names and below and "__getattr__" not in names:
                self._want(below, "")
            path = names.get(name, below)

    def _want(self, path: str, name: str) -> None:
        is_sure = path in self._loading and all(frame.sure for frame in self._stack)
        if is_sure and "__getattr__" not in self._loaded[path]:
            self._outcome.failures.append(Failure(self._cycle_from(path), name))

    def _cycle_from(self, path: str) -> tuple[LoadFrame, ...]:
        paths = [frame.path for frame in self._stack]
        return tuple(self._stack[paths.index(path) :])

    def _below(self, path: str, name: str) -> str | None:
        is_package = path.endswith(("/", "/__init__.py"))
        return self._project.layout.at(folder_of(path) + name) if is_package else None
