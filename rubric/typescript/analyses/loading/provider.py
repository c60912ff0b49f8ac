"""The provider of imports."""

import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from rubric.facts.imports import Import
from rubric.model.context import Side, memoized
from rubric.typescript.semantic.entry_points import SUFFIX
from rubric.typescript.semantic.imports import imports_in
from rubric.typescript.semantic.modules import is_relative, module_path, places
from rubric.typescript.semantic.packages import is_builtin, packages_in, workspace_members
from rubric.typescript.semantic.project import (
    changed_paths,
    changed_sources,
    project_of,
    sources_with,
)
from rubric.typescript.syntax.source import Source


class TypeScriptImports:
    def __init__(self, side: Side) -> None:
        self._side = side

    def __iter__(self) -> Iterator[Import]:
        return (x for source in changed_sources(self._side) for x in _facts(source))

    def made_by(self, module: str) -> Iterator[Import]:
        source = project_of(self._side).source(module)
        return iter(_facts(source) if source else ())

    def near(self, word: str) -> Iterator[Import]:
        return (x for source in sources_with(self._side, word) for x in _facts(source))

    def module_at(self, path: str) -> str | None:
        return _place_of(self._side, path.rstrip("/*"))

    def is_within(self, name: str, written: str, *, anywhere: bool) -> bool:
        name, written = (x.removeprefix("node:") for x in (name, written))
        written = SUFFIX.sub("", re.sub(r"^[./]*/|/[/*]*$", "", written))
        # Only in the name of a file is a dot no separator.
        stem = SUFFIX.sub("", name)
        stem = stem if name in self._side.tree else stem.replace(".", "/")
        starts = ("", "*/") if anywhere else ("",)
        spellings = {written, written.replace(".", "/")}
        return any(fnmatchcase(f"{stem}/", f"{x}{y}/*") for x in starts for y in spellings)

    def is_made_in(self, item: Import, written: str) -> bool:
        return self.is_within(item.importer, self.module_at(written) or written, anywhere=True)

    def modules_of(self, package: str) -> Collection[str]:
        return [f"{package}-es"]

    def is_library(self, top: str) -> bool:
        return is_builtin(top) or any(top in x.dependencies for x in packages_in(self._side))


@memoized
def _place_of(side: Side, written: str) -> str | None:
    """Return the file or folder that an alias, or the name of a workspace's package, stands for."""
    for importer in () if is_relative(written) else changed_paths(side):
        if member := workspace_members(side, importer).get(written):
            return member.folder or None
        inner = (x.removesuffix("/_") for x in places(side, importer, f"{written}/_"))
        for place in (*places(side, importer, written), *inner):
            if any(x.startswith((f"{place}/", f"{place}.")) or x == place for x in side.tree):
                return place
    return _by_custom(written)


def _by_custom(specifier: str) -> str | None:
    """An alias may be known only to the bundler."""
    return f"src/{specifier[2:]}" if specifier.startswith(("@/", "~/")) else None


@memoized
def _facts(source: Source) -> list[Import]:
    found = []
    for imported in imports_in(source):
        node, specifier = imported.node, imported.specifier.text
        path = module_path(source.side, source.path, specifier) or _by_custom(specifier)
        if is_relative(specifier) and not path:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), specifier))
        listed = node.walk("ImportSpecifier", "ExportSpecifier")
        members = [f"{specifier}.{x.taken.text}" for x in listed]
        found += [
            Import(
                node,
                source.path,
                specifier,
                name,
                is_external=not path,
                is_in_test=source.is_test,
                loads=path or specifier,
                is_for_types=imported.is_for_types,
                is_statement=node.kind != "CallExpression",
            )
            for name in ([path] if path else members or [specifier])
        ]
    return found
