"""Which Python modules could call one another's functions."""

from collections.abc import Iterable

from rubric.change.copies import Sharing
from rubric.change.roles import role
from rubric.change.word_index import WordIndex
from rubric.facts.definitions import Definition
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.definitions import definitions_of
from rubric.python.syntax.nodes import is_main_guard


class PythonSharing(Sharing):
    @property
    def index(self) -> WordIndex:
        return project_of(self.side).index

    def files_defining(self, function: str) -> list[str]:
        return project_of(self.side).index.files_defining(function)

    def takes_part(self, path: str) -> bool:
        module = project_of(self.side).module(path)
        return module is not None and not module.is_stub and not _is_migration(module)

    def can_share(self, path: str, other: str) -> bool:
        """Code can be imported within a package, or from a module beside a script."""
        if other.endswith(".pyi") or role(self.side.context.change, other) != "code":
            return False
        layout = project_of(self.side).layout
        tops = {layout.module_name(x).partition(".")[0] for x in (path, other)}
        roots = {x.rpartition(f"{min(tops)}/")[0] for x in (path, other)}
        return folder_of(other) == folder_of(path) or len(tops) == len(roots) == 1

    def definitions_for(self, path: str, home: str) -> Iterable[Definition]:
        module, other = map(project_of(self.side).module, (path, home))
        if not (module and other) or _stands_alone(module, other):
            return ()
        return definitions_of(other.source).values()


def _stands_alone(module: Module, home: Module) -> bool:
    """One script is not expected to import another."""
    are_scripts = all(any(map(is_main_guard, x.source.tree.body)) for x in (module, home))
    return _is_migration(home) or (are_scripts and home is not module)


def _is_migration(module: Module) -> bool:
    """A migration must stay as it was written, so it shares nothing."""
    return not module.globals.keys().isdisjoint(("down_revision", "Migration"))
