"""One side's TypeScript and JavaScript files, each parsed when it is first asked for."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from rubric.change.languages import language_of
from rubric.change.roles import role
from rubric.change.word_index import WordIndex
from rubric.host.cache import Cache
from rubric.model.context import Memo, Side, memoized
from rubric.model.errors import CannotCheckError
from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.typescript.semantic.dialects import dialect_of
from rubric.typescript.semantic.files import is_installed
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.parsing import Unparsed, parse
from rubric.typescript.syntax.source import Source


class Project:
    def __init__(self, side: Side) -> None:
        self.side = side
        self.tree = side.tree
        self.memo: Memo = {}
        self.unread: dict[str, str] = {}
        """Why each file that was asked for as a source is none."""

    @cached_property
    def paths(self) -> list[str]:
        """The project's own code, without what is installed."""
        return [x for x in self.tree if self.tree.is_typescript(x) and not is_installed(x)]

    @cached_property
    def index(self) -> WordIndex:
        cache = self.side.context.cache
        files = {path: self.tree[path] for path in self.paths}
        return WordIndex(files, self.tree.searchable, Cache(cache) if cache else None)

    def source(self, path: str) -> Source | None:
        parsed = self.parsed(path)
        if not isinstance(parsed, Source) and self.tree.is_typescript(path):
            self.unread[path] = parsed.reason if parsed else "it is too large, or is not text"
        return parsed if isinstance(parsed, Source) else None

    def sources(self, paths: Iterable[str]) -> Iterator[Source]:
        """Parse them one at a time, without those that cannot be read."""
        return filter(None, map(self.source, paths))

    @memoized
    def parsed(self, path: str) -> Source | Unparsed | None:
        """A changed file that cannot be read is put on record."""
        if not self.tree.is_typescript(path):
            return None
        reason = "it is not text"
        if self.tree[path].size > MAX_SOURCE_BYTES:
            reason = f"it has over {MAX_SOURCE_BYTES:,} bytes"
        elif (text := self.tree.text(path)) is not None:
            try:
                parsed = parse(self.side, path, text)
            except CannotCheckError as error:
                self.side.context.after.cannot_check(None, str(error))
                return None
            if isinstance(parsed, Unparsed) and (dialect := dialect_of(self.side, path, parsed)):
                if path in self.side.changed:
                    self.side.cannot_check(path, f"rubric does not read {dialect}", blocking=False)
                return None
            if isinstance(parsed, Unparsed) and path in self.side.changed:
                self.side.cannot_check(path, f"it does not parse: {parsed.reason}")
            return parsed
        if path in self.side.changed:
            self.side.cannot_check(path, reason)
        return None


@memoized
def project_of(side: Side) -> Project:
    return Project(side)


@memoized
def changed_paths(side: Side) -> list[str]:
    """Return the files of the patch that are to be judged."""
    found = []
    for path in side.changed:
        if side.tree.is_typescript(path) and language_of(side, path):
            if role(side.context.change, path) == "generated" or is_installed(path):
                side.cannot_check(path, "it is generated or installed code", blocking=False)
            else:
                found.append(path)
    return found


def calls_named(side: Side, name: str, most_files: int) -> Iterator[Node]:
    """Yield the calls of anything of this name, in the first files that spell it."""
    project = project_of(side)
    for source in project.sources(project.index.files_with(name)[:most_files] if name else ()):
        yield from (x for x in source.nodes("CallExpression") if x.expression.label == name)


def sources_with(side: Side, text: str) -> Iterator[Source]:
    """Parse, one at a time, the files that have all the words of a text."""
    project, words = project_of(side), re.findall(r"\w+", text)
    paths = project.index.files_with(*words) if words else project.paths
    return project.sources(paths)


@memoized
def changed_sources(side: Side) -> list[Source]:
    return list(project_of(side).sources(changed_paths(side)))


def product_sources(side: Side) -> list[Source]:
    """Return the changed files that are not tests."""
    return [x for x in changed_sources(side) if not x.is_test]


def original_of(source: Source) -> Source | None:
    """Return a file of the modified code as it was before the patch, under whatever name."""
    context = source.side.context
    file = context.change.by_path.get(source.path)
    return project_of(context.before).source((file.old_path or "") if file else source.path)
