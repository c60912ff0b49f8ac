"""Imports of packages, against what package.json declares."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.dependencies.unresolved import (
    is_alias,
    is_ambient,
    unresolved_imports,
)
from rubric.typescript.semantic.affected import files_importing
from rubric.typescript.semantic.installed import installed_package, locked_versions, unread_packages
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.packages import (
    BUILTINS,
    Dependency,
    declared_for,
    package_at,
    package_for,
    package_name,
    workspace_members,
)
from rubric.typescript.syntax.nodes import Node

_FROM_THE_HOST = regex(
    r"(?:atom|bun|electron|k6|meteor|vscode|pnpapi|@(?:theme[\w-]*|site|generated|docusaurus))"
    r"(?:/.*)?"
)
_COMES_WITH = {"@jest/globals": "jest"}
_MAY_SET_ALIASES = regex(
    r"(?:config|conf|webpack[\w.-]*|babelrc)(?:\.\w+)?\.[cm]?[jt]s$|\.babelrc$|\.html?$"
    r"|(?:^|/)(?:deno|import.?map)\.jsonc?$|importmap\.rb$"
)


class Undeclared(NamedTuple):
    specifier: Node
    name: str
    is_at_hand: bool
    """It is installed, locked or a member of the workspace."""


@memoized
def undeclared_imports(side: Side) -> list[Undeclared]:
    found = []
    for specifier, name in _package_imports(side):
        path = specifier.path
        if not _declares(side, path, name) and not _is_vouched_for(specifier, name):
            known = {*workspace_members(side, path), *(locked_versions(side, path) or ())}
            is_at_hand = name in known or bool(installed_package(side, path, name))
            found.append(Undeclared(specifier, name, is_at_hand))
    return found


def unread_imports(side: Side) -> Iterator[tuple[str, bool]]:
    """Yield each imported package that cannot be read, and whether another version is there."""
    for specifier, name in _package_imports(side):
        if name in (unread := unread_packages(side, specifier.path)):
            yield name, bool(unread[name])


def dropped_but_imported(context: Context) -> Iterator[tuple[Dependency, str, int]]:
    """Yield each dependency that the patch removes, with a place that still imports it."""
    after = context.after
    for manifest in (x for x in context.before.changed if posixpath.basename(x) == "package.json"):
        package = package_at(context.before, posixpath.dirname(manifest))
        for name, item in package.dependencies.items() if package else ():
            if package and name not in BUILTINS and not _declares(after, manifest, name):
                paths = filter(package.holds, files_importing(after, name))
                if place := next((x for path in paths for x in _loading(after, path, name)), None):
                    yield item, *place


def _loading(side: Side, path: str, name: str) -> Iterator[tuple[str, int]]:
    """Without the compiler, which a change to package.json alone must not need."""
    start = r"(?:import|(?:import|export|\})[^'\"]*from|(?:const|let|var|\}).*= require\()"
    loads = re.compile(rf"{start} ?['\"]{re.escape(name)}[/'\"]")
    if not _declares(side, path, name) and not module_path(side, path, name):
        yield from ((path, n) for n, x in enumerate(side.tree.lines(path), 1) if loads.match(x))


def _package_imports(side: Side) -> Iterator[tuple[Node, str]]:
    for specifier in (x.specifier for x in unresolved_imports(side)):
        name = package_name(specifier.text)
        if name and name not in BUILTINS and "!" not in specifier.text:
            yield specifier, name


def _declares(side: Side, path: str, name: str) -> bool:
    package, declared = package_for(side, path), declared_for(side, path)
    types = f"@types/{name.removeprefix('@').replace('/', '__')}"
    is_own = bool(package and package.name == name)
    return is_own or any(x in declared for x in (name, types, _COMES_WITH.get(name)))


def _is_vouched_for(specifier: Node, name: str) -> bool:
    """Whatever the original imports without declaring it comes from somewhere."""
    side, before = specifier.source.side, specifier.source.side.context.before
    if _FROM_THE_HOST.fullmatch(specifier.text) or is_alias(side, specifier.path, specifier.text):
        return True
    if files_importing(before, name) or is_ambient(before, specifier.text):
        return True
    # An alias may be any key in a bundler's settings or an import map.
    spelled = f"(?:{re.escape(name)}|{re.escape(name.partition('/')[0])})"
    key = re.compile(rf"""[\s{{,"'^]{spelled}(?:/[^"'\n]*)?\$?["']?\s*:|find: ?.{spelled}\b""")
    return any(key.search(side.tree.text(x) or "") for x in side.tree if _MAY_SET_ALIASES.search(x))
