"""What a project's changed files import."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from rubric.facts.place import Place


class Import(NamedTuple):
    """Python's names are dotted and absolute. TypeScript's own modules go by their paths."""

    place: Place
    """Its statement, which may make several imports."""
    importer: str
    module: str
    name: str
    """The module, followed by the member if one is taken from it."""
    is_external: bool
    is_in_test: bool
    loads: str = ""
    """The module that it loads, which is `name` if that is a module too."""
    is_for_types: bool = False
    """Only a type checker follows it."""
    is_statement: bool = True
    """It is not a call, such as that of `import_module`."""


class Imports(Protocol):
    """Also knows how people write the language's modules and packages."""

    def __iter__(self) -> Iterator[Import]: ...

    def made_by(self, module: str) -> Iterator[Import]:
        """Yield the imports of any module of the project, changed or not."""

    def near(self, word: str) -> Iterator[Import]:
        """Yield the imports of each file of the project that has this word."""

    def module_at(self, path: str) -> str | None:
        """Return the module that a file or folder holds, or None if the text is no path."""

    def is_within(self, name: str, written: str, *, anywhere: bool) -> bool:
        """Tell whether a name is a module or a part of it. `anywhere`, its start may be cut off."""

    def is_made_in(self, item: Import, written: str) -> bool:
        """Tell whether the importer is in a module, a file or a folder."""

    def modules_of(self, package: str) -> Collection[str]:
        """Return the top-level modules of an installable package, as far as they are known."""

    def is_library(self, top: str) -> bool:
        """Tell whether a top-level name is known from outside the project."""
