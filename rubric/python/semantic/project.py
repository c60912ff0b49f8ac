"""One side's Python code: its modules, parsed on first use."""

import ast
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from rubric.change.roles import is_test_path
from rubric.change.word_index import WordIndex
from rubric.host.cache import Cache
from rubric.model.context import Context, Memo, Side, memoized
from rubric.model.file import File
from rubric.model.finding import Hit
from rubric.model.limits import QUERY_STEPS
from rubric.model.steps import Steps
from rubric.python.semantic.bindings import Binding, bindings
from rubric.python.semantic.layout import Layout, folder_of
from rubric.python.syntax.nodes import FUNCTIONS
from rubric.python.syntax.parsing import Unparsed
from rubric.python.syntax.source import Source


class Module:
    """A file that parses, in its place in a project."""

    def __init__(self, project: "Project", path: str, source: Source) -> None:
        self.project = project
        self.path = path
        self.source = source
        self.memo: Memo = {}

    def __repr__(self) -> str:
        return f"Module({self.path!r})"

    @cached_property
    def name(self) -> str:
        return self.project.layout.module_name(self.path)

    @property
    def globals(self) -> Mapping[str, Sequence[Binding]]:
        return bindings(self.source, self.source.tree)

    @property
    def is_package(self) -> bool:
        return self.path.rpartition("/")[2].startswith("__init__.")

    @property
    def is_stub(self) -> bool:
        return self.path.endswith(".pyi")

    @cached_property
    def is_test(self) -> bool:
        return is_test_path(self.path)

    def absolute_name(self, name: str, level: int) -> str:
        """Return the module that an import in this one names after so many dots."""
        parts = self.name.split(".")
        kept = parts[: max(0, len(parts) - level + self.is_package)] if level else []
        return ".".join(filter(None, (*kept, name)))

    def hit(self, node: ast.AST, *, subject: str, message: str, **more: Any) -> Hit:
        """Make a hit that points at a node. `more` takes any other field of Hit."""
        line, span = self.source.place(node)
        more = {"line": line, "span": span, "definition": self.source.definition_name(node)} | more
        return Hit(path=self.path, subject=subject, message=message, **more)


class Located(NamedTuple):
    """A node, with the module in which its names are to be resolved."""

    module: Module
    node: ast.AST

    @property
    def path(self) -> str:
        return self.module.path

    @property
    def line(self) -> int:
        return self.module.source.place(self.node)[0]

    def hit(self, *, subject: str, message: str, **more: Any) -> Hit:
        return self.module.hit(self.node, subject=subject, message=message, **more)

    def shares_function_with(self, other: "Located") -> bool:
        source = self.module.source
        around = (self.node, *source.ancestors(self.node))
        holder = next((x for x in reversed(around) if isinstance(x, FUNCTIONS)), self.node)
        return holder in (other.node, *source.ancestors(other.node))


class ModuleIndex(WordIndex):
    """The words of a project or a library, and the way to parse one of its files."""

    def __init__(
        self,
        context: Context,
        files: Mapping[str, File],
        read: Callable[[str], bytes],
        parse: Callable[[str], Module | None],
    ) -> None:
        super().__init__(files, read, Cache(context.cache) if context.cache else None)
        self.module = parse

    def modules(self, paths: Iterable[str]) -> Iterator[Module]:
        return filter(None, map(self.module, paths))


class Project:
    """Get one from `project_of`, so that facts are shared between rules."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self.context = side.context
        self.tree = side.tree
        self.layout = Layout(side.tree)
        self.steps = _steps_of(side.context)
        self.memo: Memo = {}
        self._modules: dict[str, Module | None] = {}

    def module(self, path: str) -> Module | None:
        """Return the module in a file, or None if there is none or it does not parse."""
        self.context.deadline.check()
        if path not in self._modules:
            source = self.parsed(path) if self.tree.is_python(path) else None
            self._modules[path] = Module(self, path, source) if isinstance(source, Source) else None
        return self._modules[path]

    @memoized
    def parsed(self, path: str) -> Source | Unparsed:
        """A changed file that may have a syntax error is parsed whole, to find it."""
        file = self.tree.python_file(path) or self.tree[path]
        source, change = _parsed(file), self.side.change_to(path)
        if not change or isinstance(source, Unparsed) or not source.is_folded:
            return source
        near = change.lines_near_edits(in_original=self.side.is_original)
        is_sound = source.parses_on(near) and (self.side.is_original or not source.compiler_error)
        return source if is_sound else _parsed(file, whole=True)

    @cached_property
    def changed(self) -> list[Module]:
        """The modules that the patch touches. Those that cannot be read are put on record."""
        modules = []
        for path in filter(self.tree.is_python, self.side.changed):
            if module := self.module(path):
                modules.append(module)
            elif isinstance(failure := self.parsed(path), Unparsed):
                cause = (
                    f"it does not parse: {failure.reason}" if failure.invalid else failure.reason
                )
                self.side.cannot_check(path, cause, blocking=not self._links_to_module(path))
        return modules

    @cached_property
    def index(self) -> ModuleIndex:
        files = {path: self.tree[path] for path in self.layout.python_paths}
        return ModuleIndex(self.context, files, self.tree.searchable, self.module)

    def mentioning(self, word: str, *others: str) -> Iterator[Module]:
        """Yield the modules that are not excluded and have all of these words."""
        return self.included(self.index.files_with(word, *others))

    def included(self, paths: Iterable[str]) -> Iterator[Module]:
        return self.index.modules(path for path in paths if not self.context.is_excluded(path))

    def imported_by(self, importer: Module, name: str, level: int = 0) -> str | None:
        """Return the file, or namespace folder, that an import means, if it is in the tree."""
        if not level:
            return self.layout.find(name, importer.path)
        folder = folder_of(importer.path)
        for _ in range(level - 1):
            if not folder:
                return None
            folder = folder_of(folder[:-1])
        return self.layout.at((folder + name.replace(".", "/")).rstrip("/"))

    def _links_to_module(self, path: str) -> bool:
        """A link to a module in the tree hides nothing: that file is checked when it changes."""
        file = self.tree[path]
        target = (file.content or b"").decode(errors="replace") if file.mode == "link" else "/"
        return self.module(posixpath.normpath(posixpath.join(folder_of(path), target))) is not None


@memoized
def _steps_of(context: Context) -> Steps:
    """Both sides share the count, since a query about either may lead into the same library."""
    return Steps(QUERY_STEPS)


@memoized
def project_of(side: Side) -> Project:
    return Project(side)


@memoized
def _parsed(file: File, *, whole: bool = False) -> Source | Unparsed:
    return Source.of(file, whole=whole)


def changed_modules(side: Side) -> list[Module]:
    return project_of(side).changed


def module_pairs(context: Context) -> Iterator[tuple[Module | None, Module | None]]:
    """Yield each changed module before and after. None means that it was added or deleted.

    A file that does not parse on one of the sides is left out, since nothing can be compared.
    """
    old = {module.path: module for module in changed_modules(context.before)}
    new = {module.path: module for module in changed_modules(context.after)}
    for file in context.change.files:
        before, after = old.get(file.old_path or ""), new.get(file.path)
        had_module = context.change.before.is_python(file.old_path)
        has_module = context.change.after.is_python(file.path) and file.status != "deleted"
        if (before or after) and (bool(before), bool(after)) == (had_module, has_module):
            yield before, after


def holds_tests(module: Module) -> bool:
    """A lone file has no path to go by, so its content decides."""
    alone = module.project.context.change.single_file
    return module.is_test or (alone and "def test_" in module.source.text)


@memoized
def imported_paths(module: Module) -> list[str]:
    """Return the files and folders of the tree that a module imports. None of them is parsed."""
    project, wanted = module.project, []
    for plain in module.source.nodes(ast.Import):
        wanted += [(alias.name, 0) for alias in plain.names]
    for statement in module.source.nodes(ast.ImportFrom):
        base = statement.module or ""
        names = [base, *(f"{base}.{alias.name}".lstrip(".") for alias in statement.names)]
        wanted += [(name, statement.level) for name in names]
    paths = dict.fromkeys(project.imported_by(module, name, level) for name, level in wanted)
    return [path for path in paths if path]
