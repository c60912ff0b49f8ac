"""A project as the compiler has loaded it. One is loaded only when a question needs it."""

import json
import posixpath
from base64 import b64decode
from typing import Any

from rubric.model.context import Memo, Side, memoized
from rubric.typescript.compiler.process import compiler_of
from rubric.typescript.semantic.configs import Config, config_for
from rubric.typescript.semantic.files import mount_of, over, snapshot_of
from rubric.typescript.semantic.modules import source_aliases
from rubric.typescript.semantic.project import changed_paths, project_of
from rubric.typescript.semantic.settings import compiler_options
from rubric.typescript.syntax.decoding import file_id, row_count
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

_DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")


class Program:
    def __init__(self, side: Side, config: Config | None, roots: list[str], loose_js: bool) -> None:
        self.side = side
        self.config = config
        self.roots = roots
        self.mount = mount_of(side.context)
        members = source_aliases(side, roots[0]) if roots else {}
        self.options = compiler_options(config, self.mount, members, loose_js=loose_js)
        self.memo: Memo = {}
        self._compiler = compiler_of(side.context)
        name = self.file(posixpath.join(config.folder if config else "", "tsconfig.rubric.json"))
        settings = {"compilerOptions": self.options, "files": list(map(self.file, roots))}
        layer = {"kind": "layer", "files": {name: json.dumps(settings)}}
        made = self._compiler.ask(
            "createSnapshot", fileSystem=over(snapshot_of(side), layer), openProjects=[name]
        )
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
    config, _, is_covered = key = _home(side, path)
    is_alone = config and not is_covered and path not in changed_paths(side)
    return _program(side, key, path if is_alone else None)


def program_of(node: Node | Source) -> Program:
    source = node.source if isinstance(node, Node) else node
    return program_for(source.side, source.path)


@memoized
def _home(side: Side, path: str) -> tuple[Config | None, bool, bool]:
    """Return a file's config, whether it is unchecked JavaScript, and whether that covers it."""
    config = config_for(side, path)
    is_covered = bool(config and config.covers(path))
    is_checked = bool(config and is_covered and config.checks_js)
    return config, path.endswith(("js", "jsx")) and not is_checked, is_covered


@memoized
def _program(side: Side, home: tuple[Config | None, bool, bool], only: str | None) -> Program:
    config, loose_js, is_covered = home
    paths = project_of(side).paths
    if config is None:
        roots = [x for x in paths if _home(side, x) == home or x.endswith(_DECLARATION_FILES)]
    elif is_covered:
        roots = list(filter(config.covers, paths))
    else:
        strays = [only] if only else [x for x in changed_paths(side) if _home(side, x) == home]
        roots = [
            *strays,
            *(x for x in paths if x.endswith(_DECLARATION_FILES) and config.covers(x)),
        ]
    return Program(side, config, roots, loose_js)
