"""A module as its importers see it. Every answer leans towards "it may exist"."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from rubric.environments.environment import Version
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, bindings
from rubric.python.semantic.modules.contents import (
    delegates,
    refused_texts,
    served_names,
    written_names,
)
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import exports
from rubric.python.syntax.source import Source

MODULE_ATTRIBUTES = frozenset(
    {
        *dir(type(ast)),
        *("__name__", "__file__", "__path__", "__package__", "__spec__", "__loader__"),
        *("__cached__", "__builtins__", "__annotations__"),
    }
)
_ADDS_MODULES = regex(
    r"modules\[.*\]\s*=[^=]|modules\.(?:setdefault|update)\(|meta_path|declare_namespace"
    r"|__path__(?:\[:\])?\s*(?:\+?=[^=]|\.(?:append|extend|insert))"
)
_ADDS_HOOK = regex(rb"meta_path\.(?:append|insert)")


class Importable:
    """A module of which nothing is known but its name. Subclasses know more."""

    is_namespace = False

    def __init__(self, name: str) -> None:
        self.name = name

    def submodule(self, name: str) -> "Importable | None":
        """Return what `import module.name` loads, or None if that must fail."""
        return Importable(f"{self.name}.{name}")

    def has(self, name: str, seen: set[object]) -> bool:
        """Tell whether an attribute may exist. `seen` holds the modules already asked."""
        return True

    def exports(self, name: str, seen: set[object]) -> bool:
        """Tell whether a star import may bring a name."""
        return self.has(name, seen)

    def lacking(self, name: str | None) -> frozenset[Version]:
        """Return the Pythons that lack an attribute, or with None the module, while others do."""
        return frozenset()

    def names(self) -> Iterable[str]:
        """Return names to offer in place of one that is missing."""
        return ()

    def descend(self, dotted: str) -> "Importable | None":
        found: Importable | None = self
        for part in filter(None, dotted.split(".")):
            found = found and found.submodule(part)
        return found


class Either(Importable):
    """Modules of one name, any of which an import may find."""

    def __init__(self, choices: Sequence[Importable]) -> None:
        super().__init__(choices[0].name)
        self.choices = choices
        self.is_namespace = all(choice.is_namespace for choice in choices)

    def submodule(self, name: str) -> Importable | None:
        return either(choice.submodule(name) for choice in self.choices)

    def has(self, name: str, seen: set[object]) -> bool:
        return any(choice.has(name, seen) for choice in self.choices)

    def names(self) -> Iterable[str]:
        return [name for choice in self.choices for name in choice.names()]


def either(choices: Iterable[Importable | None]) -> Importable | None:
    found = [choice for choice in choices if choice]
    return Either(found) if len(found) > 1 else next(iter(found), None)


ASSIGNERS = (" setattr ", " __dict__ ", " vars ")
"""The words by which `may_assign` holds for a file that does not spell the name."""


def may_assign(content: bytes, module: str, name: str) -> bool:
    """Tell whether a file's text may give a name to the module of this dotted name."""
    last = module.rpartition(".")[2]
    if last.encode() not in content:
        return False
    owner, word = re.escape(last), re.escape(name)
    # Each starts with a literal, so that the search can skip ahead to it.
    ways = (
        rf"{owner}(?<![^\W_]{owner})(?<!: {owner})\.{word}\s*(?::[^=\n]*)?=[^=]",
        rf"setattr(?<![.\w]setattr)\(\s*(?:\w+\.)*{owner},\s*(?:[\"']{word}[\"']|[^\"'\s])",
        rf"{owner}(?:\.__dict__|(?<=vars\({owner})\))(?:\.update\(|\[.*\]\s*=[^=])",
        rf"{word}[\"'].*(?:create=True|raising=False)",
    )
    return any(re.search(way.encode(), content) for way in ways)


Find = Callable[[str], Importable | None]
"""Finds a top-level module."""


class FileModule(Importable, ABC):
    """A module that is read from a file, or a folder with no `__init__.py`."""

    def __init__(self, name: str, location: object, find: Find) -> None:
        super().__init__(name)
        self.location = location
        self._find = find

    @property
    @abstractmethod
    def content(self) -> bytes:
        """The file's bytes, for questions that need no parse."""

    @property
    @abstractmethod
    def module(self) -> Module | None:
        """None if there is no file, or it cannot be read."""

    @property
    def source(self) -> Source | None:
        return self.module.source if self.module else None

    @property
    def _listed(self) -> tuple[str, ...] | None:
        return exports(self.module) if self.module else None

    @property
    def stub(self) -> Source | None:
        return None

    @abstractmethod
    def below(self, name: str) -> Importable | None:
        """Return the module of that name in this package's folder."""

    @abstractmethod
    def listing(self) -> Iterable[str]:
        """Return the names of the modules in this package's folder."""

    @abstractmethod
    def package(self, level: int) -> Importable | None:
        """Return the package that so many leading dots mean in this module."""

    def submodule(self, name: str) -> Importable | None:
        if found := self.below(name):
            return found
        if self.is_namespace:
            return None
        if self.source and not _ADDS_MODULES.search(self.source.text) and not self._is_replaced:
            return None
        return super().submodule(name)

    def has(self, name: str, seen: set[object]) -> bool:
        if self.location in seen:
            return False
        seen.add(self.location)
        if name in MODULE_ATTRIBUTES or self._defines(name):
            return True
        if self.is_namespace or (module := self.module) is None:
            return not self.is_namespace or bool(self.below(name))
        if self.binds(name) or self.below(name) or self.is_starred(name, seen):
            return True
        if name in (self._listed or ()) and self.binds("__getattr__"):
            return True
        if (served := served_names(module)) is None or name in served:
            return True
        if delegates(module.source) and self._helper_may_serve(name):
            return True
        if stub := self.stub:
            # Its authors have listed what the module makes for itself.
            return not {name, "*", "__getattr__"}.isdisjoint(bindings(stub, stub.tree))
        written = written_names(module.source)
        return written is None or name in written or self._has_import_hook

    def exports(self, name: str, seen: set[object]) -> bool:
        if self._listed is not None:
            return name in self._listed
        return (not name.startswith("_") or self.binds("__all__")) and self.has(name, seen)

    def binds(self, name: str) -> bool:
        """Tell whether one of the module's own statements binds a name."""
        return bool(self._bindings(name))

    def is_starred(self, name: str, seen: set[object]) -> bool:
        """Tell whether one of the module's star imports may bring a name."""
        # Where a stub lists the names, a star import from a compiled module hides none.
        stars = [x for x in self.stars if type(x) is not Importable or not self.stub]
        return any(star is None or star.exports(name, seen) for star in stars)

    @cached_property
    def stars(self) -> list[Importable | None]:
        origins = (binding.origin for binding in self._bindings("*"))
        return [
            self.imported(x.module or "", x.level) for x in origins if isinstance(x, ast.ImportFrom)
        ]

    def imported(self, dotted: str, level: int) -> Importable | None:
        """Return the module that an import in this one means."""
        if level:
            start = self.package(level)
        else:
            top, _, dotted = dotted.partition(".")
            start = self._find(top)
        return start and start.descend(dotted)

    def names(self) -> Iterable[str]:
        own = self.module.globals if self.module else {}
        return [*own, *(self._listed or ()), *self.listing()]

    def _bindings(self, name: str) -> Sequence[Binding]:
        return self.module.globals.get(name, ()) if self.module else ()

    def _defines(self, name: str) -> bool:
        """Settle the usual case without a parse."""
        word = re.escape(name.encode())
        return bool(re.search(rb"\n(?:def |class |async def )" + word + rb"\b", self.content))

    def _helper_may_serve(self, name: str) -> bool:
        word = re.compile(rb"\b" + re.escape(name.encode()) + rb"\b")
        spellers = [x.source for x in (self, *self._helpers) if word.search(x.content)]
        full_names = f"{self.name}.{name}", f"{self.name}:{name}"
        refused = any(not refused_texts(x).isdisjoint(full_names) for x in spellers if x)
        return bool(spellers) and not refused

    @cached_property
    def _helpers(self) -> list["FileModule"]:
        """The modules that it imports from, as it loads."""
        # Looking for a submodule that is not there comes back here.
        vars(self)["_helpers"] = []
        body = self.source.tree.body if self.source else []
        homes: list[Importable | None] = []
        for statement in (x for x in body if isinstance(x, ast.ImportFrom)):
            homes.append(home := self.imported(statement.module or "", statement.level))
            if home and home.name == self.name:
                homes += [self.below(alias.name) for alias in statement.names]
        return [home for home in homes if isinstance(home, FileModule)]

    @property
    def _has_import_hook(self) -> bool:
        """Such a package can be filled from outside. `six`, often copied in, fills only itself."""
        inside = (x for x in self._helpers if x.name.startswith(f"{self.name}."))
        modules = (self, *(x for x in inside if not x.name.endswith(".six")))
        return any(_ADDS_HOOK.search(module.content) for module in modules)

    @property
    def _is_replaced(self) -> bool:
        """A module that hands itself to a helper, as lazy loaders ask, can gain submodules too."""
        source = self.source
        is_handed_over = source and not self.stub and written_names(source) is None
        return bool(is_handed_over) or self._has_import_hook
