"""Reads tsconfig.json and its kin. The compiler never sees one, only settings made from them."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.model.tree import has_javascript_suffix
from rubric.typescript.semantic.files import installed_folders, is_installed

_NAMES = ("tsconfig.json", "jsconfig.json")
_FOLDER_OPTIONS = ("baseUrl", "rootDir", "outDir", "declarationDir")
_FOLDER_LISTS = ("rootDirs", "typeRoots")
_FILE_LISTS = ("files", "include", "exclude")
_MOST_BASES = 20
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = regex(rf"{_STRING}|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_LAST_COMMA = regex(rf"{_STRING}|,(?=\s*[]}}])")


@dataclass(frozen=True, eq=False)
class Config:
    """A tsconfig with all that it extends. Its paths are relative to the top of the tree."""

    path: str
    options: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)
    """`files`, `include` and `exclude`, where they are given."""
    references: Sequence[str] = ()
    missing_bases: Sequence[str] = ()
    """What it extends and is not at hand, so that some of its options are unknown."""
    unreadable: Sequence[str] = ()
    """Itself and what it extends, where that is not JSON."""

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def covers(self, path: str) -> bool:
        if path in self.lists.get("files", ()):
            return True
        if has_javascript_suffix(path) and not self.options.get("allowJs", self.checks_js):
            return False
        return bool(self._included.fullmatch(path)) and not self._excluded.fullmatch(path)

    @property
    def checks_js(self) -> bool:
        return bool(self.options.get("checkJs"))

    @cached_property
    def _included(self) -> re.Pattern[str]:
        return _globs(self.lists.get("include", [] if "files" in self.lists else [self.folder]))

    @cached_property
    def _excluded(self) -> re.Pattern[str]:
        output = [self.options[x] for x in ("outDir", "declarationDir") if self.options.get(x)]
        return _globs(self.lists.get("exclude", [x for x in output if x != "."]))


@memoized
def config_for(side: Side, path: str) -> Config | None:
    """Return the config that covers a file, or else the nearest above it."""
    candidates = _candidates(side, posixpath.dirname(path))
    covering = (config for config in candidates if config.covers(path))
    real = (x for x in candidates if x.lists.get("files") != [] or x.lists.get("include"))
    return next(covering, None) or next(real, None)


@memoized
def config_at(side: Side, path: str) -> Config:
    options: dict[str, Any] = {"allowJs": True} if path.endswith("jsconfig.json") else {}
    lists: dict[str, list[str]] = {}
    missing: list[str] = []
    unreadable: list[str] = []
    top, paths_folder = posixpath.dirname(path), ""
    for place, table in _chain(side, path, missing, set()):
        folder = posixpath.dirname(place)
        if not table and _COMMENT.sub(r"\1", side.tree.text(place) or "").strip("{} \t\r\n"):
            unreadable.append(place)
        own = table.get("compilerOptions")
        for name, value in own.items() if isinstance(own, dict) else ():
            if name in _FOLDER_OPTIONS and isinstance(value, str):
                value = _joined(folder, value, top)
            elif name in _FOLDER_LISTS:
                value = [_joined(folder, x, top) for x in strings(value)]
            elif name == "paths":
                paths_folder = folder
            options[name] = value
        for name in (name for name in _FILE_LISTS if name in table):
            lists[name] = [_joined(folder, x, top) for x in strings(table[name])]
    if isinstance(aliases := options.pop("paths", None), dict):
        base = options.get("baseUrl") or paths_folder
        options["paths"] = {
            name: [_unlinked(side, _joined(base, x, top)) for x in strings(targets)]
            for name, targets in aliases.items()
        }
    options = {name: value for name, value in options.items() if value is not None}
    return Config(path, options, lists, _references(side, path), missing, unreadable)


@memoized
def json_at(side: Side, path: str) -> dict[str, Any] | None:
    """Read JSON with comments, from the tree or from an installed package. None if it is absent."""
    text = side.tree.text(path)
    folder, marker, inside = f"/{path}".partition("/node_modules/")
    place = installed_folders(side.context).get(folder[1:]) if marker else None
    if text is None and place and ".." not in inside.split("/") and (place / inside).is_file():
        text = (place / inside).read_text("utf-8-sig", "replace")
    if text is None:
        return None
    return _table(text) or _table(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))


def _table(text: str) -> dict[str, Any]:
    try:
        table = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def folders_up(folder: str) -> Iterator[str]:
    """Yield a folder of the tree and each above it, ending with the top."""
    yield folder
    while folder:
        yield (folder := posixpath.dirname(folder))


def module_folders(side: Side, folder: str) -> list[str]:
    """Return each node_modules in which a package would be looked for, nearest first."""
    above = (x for x in installed_folders(side.context) if x.startswith(".."))
    return [posixpath.join(x, "node_modules") for x in (*folders_up(folder), *above)]


def configs_in(side: Side, folder: str) -> Iterator[Config]:
    """Yield a folder's configs, and those that they refer to."""
    seen = set()
    names = (posixpath.join(folder, name) for name in _NAMES)
    # A variant that lists no files is likely to be only a base for the others.
    variants = sorted(_variants(side).get(folder, ()), key=lambda x: not config_at(side, x).lists)
    for pending in ([x] for x in (*names, *variants)):
        for path in pending:
            if path in side.tree and path not in seen:
                seen.add(path)
                yield (config := config_at(side, path))
                pending += config.references


@memoized
def _candidates(side: Side, folder: str) -> list[Config]:
    above = _candidates(side, posixpath.dirname(folder)) if folder else []
    return [*configs_in(side, folder), *above]


@memoized
def _variants(side: Side) -> dict[str, list[str]]:
    """Configs such as tsconfig.test.json, by folder."""
    found: dict[str, list[str]] = {}
    for path in side.tree:
        folder, _, name = path.rpartition("/")
        if name.startswith("tsconfig.") and name.endswith(".json") and name not in _NAMES:
            found.setdefault(folder, []).append(path)
    return found


def _chain(
    side: Side, path: str, missing: list[str], seen: set[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each file that a config extends, then the config itself."""
    seen.add(path)
    table = json_at(side, path) or {}
    extended = table.get("extends")
    for name in [extended] if isinstance(extended, str) else strings(extended):
        places = _places(side, posixpath.dirname(path), name)
        base = next((x for x in places if json_at(side, x) is not None), None)
        if base is None:
            missing.append(name)
        elif base not in seen and len(seen) < _MOST_BASES:
            yield from _chain(side, base, missing, seen)
    yield path, table


def _places(side: Side, folder: str, name: str) -> Iterator[str]:
    homes = [folder] if name.startswith(".") else module_folders(side, folder)
    stems = [_joined(home, name, folder) for home in homes]
    for stem in dict.fromkeys((_unlinked(side, stems[0]), *stems)):
        yield from (posixpath.normpath(stem + x) for x in ("", ".json", "/tsconfig.json"))


def _unlinked(side: Side, path: str) -> str:
    """Lead a path into node_modules to a package of the workspace, which may not be linked."""
    inside = path.rpartition("node_modules/")[2]
    for name, folder in _named_folders(side).items() if inside != path else ():
        if f"{inside}/".startswith(f"{name}/"):
            return folder + inside.removeprefix(name)
    return path


@memoized
def _named_folders(side: Side) -> dict[str, str]:
    paths = (x for x in side.tree if x.endswith("/package.json") and not is_installed(x))
    return {str((json_at(side, x) or {}).get("name")): posixpath.dirname(x) for x in paths}


def _references(side: Side, path: str) -> list[str]:
    listed, folder = (json_at(side, path) or {}).get("references"), posixpath.dirname(path)
    entries = [x for x in listed if isinstance(x, dict)] if isinstance(listed, list) else []
    places = (_joined(folder, x, folder) for x in strings([x.get("path") for x in entries]))
    return [x if x.endswith(".json") else _joined(x, _NAMES[0], x) for x in places]


def _joined(folder: str, path: str, top: str) -> str:
    if path.startswith("${configDir}"):
        folder, path = top, path.replace("${configDir}", ".")
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))


def strings(value: object) -> list[str]:
    return [x for x in value if isinstance(x, str)] if isinstance(value, list) else []


def _globs(globs: Sequence[str]) -> re.Pattern[str]:
    """A pattern that names a folder takes all that is in it."""
    wild = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translated(glob: str) -> str:
        parts = re.split(r"(\*\*/?|\*|\?)", glob)
        return ".*" if glob in ("", ".") else "".join(wild.get(x) or re.escape(x) for x in parts)

    return re.compile("|".join(f"{translated(x)}(?:/.*)?" for x in globs) or "(?!)")
