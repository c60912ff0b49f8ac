"""A project as the compiler has loaded it. One is loaded only when a question needs it."""

import json
import posixpath
from base64 import b64decode
from typing import Any, NamedTuple

from rubric.model.context import Memo, Side, memoized
from rubric.model.tree import has_javascript_suffix
from rubric.typescript.compiler.process import compiler_of
from rubric.typescript.semantic.affected import reached_paths
from rubric.typescript.semantic.configs import Config, config_for
from rubric.typescript.semantic.file_system import MANY_FILES, file_system, home_of
from rubric.typescript.semantic.files import DECLARATION_FILES, mount_of
from rubric.typescript.semantic.project import changed_paths, project_of
from rubric.typescript.semantic.settings import checks_for, compiler_options, is_covered
from rubric.typescript.syntax.decoding import file_id, row_count
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source


class _Home(NamedTuple):
    """Files that have the same one are checked by one program."""

    config: Config | None
    loose_js: bool
    is_covered: bool
    package: str | None
    """Its folder, in a tree that is too large to load whole."""


class Program:
    def __init__(self, side: Side, home: _Home, roots: list[str]) -> None:
        self.side = side
        self.config = config = home.config
        self.roots = roots
        self.mount = mount_of(side.context)
        self.options = compiler_options(side, roots[0], loose_js=home.loose_js)
        self.memo: Memo = {}
        self._compiler = compiler_of(side.context)
        name = self.file(posixpath.join(config.folder if config else "", "tsconfig.rubric.json"))
        # How declarations merge can depend on their order, so it is that of tsc.
        ordered = sorted(roots, key=lambda path: (path.split("/")[:-1], path))
        settings = {"compilerOptions": self.options, "files": list(map(self.file, ordered))}
        files = file_system(side, roots, {name: json.dumps(settings)})
        made = self._compiler.ask("createSnapshot", fileSystem=files, openProjects=[name])
        self._handles = {"snapshot": made["snapshot"], "project": made["projects"][0]["handle"]}

    def ask(self, method: str, **params: object) -> Any:
        """Ask the checker. A `location` that is a node is sent as its handle."""
        if isinstance(node := params.get("location"), Node):
            if (handle := self.handle(node)) is None:
                return None
            params["location"] = handle
        return self._compiler.ask(method, **self._handles, **params)

    def file(self, path: str) -> str:
        """Return the compiler's name for a file of the tree."""
        return f"{self.mount}/{path}"

    def path(self, file: str) -> str | None:
        """Return the path in the tree of one of the compiler's files, if it is there."""
        path = file.removeprefix(f"{self.mount}/")
        return path if path in self.side.tree else None

    def handle(self, node: Node) -> str | None:
        number = self._file_id(node.source)
        return f"{node.index}.#{number}" if number else None

    def node(self, handle: str) -> Node | None:
        """Return the node that the compiler means, if it is in the tree."""
        index, kind, _, file = handle.split(".", 3)
        path = self.path(file)
        source = project_of(self.side).source(path) if path else None
        node = source.by_index.get(int(index)) if source else None
        return node if node and node.kind == node.source.grammar.kinds[int(kind)] else None

    @memoized
    def _file_id(self, source: Source) -> int | None:
        reply = self.ask("getSourceFile", file=self.file(source.path))
        data = b64decode(reply["data"]) if reply else b""
        # `await (x)` at the top of a file is parsed one way in a module and another in a script.
        return file_id(data) if data and row_count(data) == source.rows else None


def program_for(side: Side, path: str) -> Program:
    """Return the program that checks a file. It holds the whole project, for its globals."""
    home = _home(side, path)
    return _program(side, home, None if path in _own_files(side, home) else path)


def program_of(node: Node | Source) -> Program:
    source = node.source if isinstance(node, Node) else node
    return program_for(source.side, source.path)


def is_loose_js(side: Side, path: str) -> bool:
    """Tell whether a file is JavaScript that the project does not check."""
    is_script = has_javascript_suffix(path)
    return is_script and not ("checkJs" in checks_for(side, path) and is_covered(side, path))


@memoized
def _home(side: Side, path: str) -> _Home:
    config = config_for(side, path)
    package = home_of(side, path) if len(project_of(side).paths) > MANY_FILES else None
    return _Home(config, is_loose_js(side, path), bool(config and config.covers(path)), package)


@memoized
def _own_files(side: Side, home: _Home) -> dict[str, None]:
    """Of the files that a config leaves out, which may be very many, only those at issue."""
    is_stray = home.config and not home.is_covered
    paths = (*changed_paths(side), *reached_paths(side.context)) if is_stray else _near(side, home)
    return dict.fromkeys(x for x in paths if _home(side, x) == home)


def _near(side: Side, home: _Home) -> list[str]:
    return [x for x in project_of(side).paths if home.package in (None, home_of(side, x))]


@memoized
def _program(side: Side, home: _Home, stranger: str | None) -> Program:
    config, project = home.config, project_of(side)
    roots = [stranger] if stranger else list(_own_files(side, home))
    others = [x for x in project.paths if x.endswith(DECLARATION_FILES)]
    if config and home.is_covered:
        others += _near(side, home)
    shared = filter(config.covers, others) if config else others
    return Program(side, home, list(dict.fromkeys((*roots, *shared))))
