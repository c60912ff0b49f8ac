"""Which TypeScript files could call one another's functions."""

from collections.abc import Iterable

from rubric.change.copies import Sharing
from rubric.change.roles import role
from rubric.change.word_index import WordIndex
from rubric.facts.definitions import Definition
from rubric.model.patterns import regex
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.definitions import definitions_of

_STANDS_ALONE = regex(r"(?:^|/)(?:migrations|examples?|samples?|templates?|scripts|bench\w*)/")


class TypeScriptSharing(Sharing):
    @property
    def index(self) -> WordIndex:
        return project_of(self.side).index

    def files_defining(self, function: str) -> list[str]:
        return self.index.matching(function, r"(?:function|const) WORD\b")

    def takes_part(self, path: str) -> bool:
        return self.side.tree.is_typescript(path) and "migrations/" not in path

    def can_share(self, path: str, other: str) -> bool:
        if role(self.side.context.change, other) != "code" or _STANDS_ALONE.search(other):
            return False
        # A page's plain script cannot import, and neither can code of another package.
        is_module = any(x in self.side.tree.searchable(other) for x in (b"export", b"import "))
        is_near = package_for(self.side, path) is package_for(self.side, other)
        return is_module and is_near and not _STANDS_ALONE.search(path)

    def definitions_for(self, path: str, home: str) -> Iterable[Definition]:
        source = project_of(self.side).source(home)
        return definitions_of(source).values() if source else ()
