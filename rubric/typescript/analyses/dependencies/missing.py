"""Imports of a file, or of a part of a package, that is not there."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.sources.ignore import Ignore
from rubric.typescript.analyses.dependencies.unresolved import (
    is_alias,
    is_ambient,
    unresolved_imports,
)
from rubric.typescript.semantic.affected import files_importing
from rubric.typescript.semantic.entry_points import SUFFIX, subpaths
from rubric.typescript.semantic.installed import installed_package, unread_packages
from rubric.typescript.semantic.modules import (
    is_relative,
    matched,
    module_path,
    places,
    specifiers_in,
)
from rubric.typescript.semantic.packages import (
    BUILTINS,
    declared_for,
    package_name,
    workspace_members,
)
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.nodes import Node

_ONLY_WITH_PREFIX = ("quic", "sea", "sqlite", "test", "test/reporters")
_COMPANIONS = (".test.", ".spec.", ".stories.", ".css", ".scss", ".module.css", ".module.scss")
_BUILT = regex(
    r"(?i)(?:^|/)(?:dist|build|out|target|pkg|node_modules|vendor|\.\w[^/]*|[$+]types)(?:/|$)"
    r"|generated|\bgen\b|\.(?:node|wasm)$|[$+]types\.|!"
)


def missing_modules(side: Side) -> Iterator[tuple[Node, str | None]]:
    """Yield each specifier, with the one that may have been meant."""
    for specifier in (x.specifier for x in unresolved_imports(side)):
        text, others = specifier.text, _offered_instead(specifier)
        # `declare module "*.css"` gives a type to the files that exist, and makes none.
        is_virtual = not is_relative(text) and is_ambient(side.context.before, text)
        if others is not None and not is_virtual:
            yield specifier, next(iter(get_close_matches(text, others, 1, 0.75)), None)


def _offered_instead(specifier: Node) -> list[str] | None:
    """Return the specifiers beside one that leads nowhere, or None if it may lead somewhere."""
    side, path, text = specifier.source.side, specifier.path, specifier.text.partition("?")[0]
    name, declared = package_name(text) or "", declared_for(side, path)
    if text.startswith("node:") or (name in BUILTINS and name != text and name not in declared):
        prefix = "node:" * text.startswith("node:")
        known = [prefix + x for x in (*sorted(BUILTINS), *_ONLY_WITH_PREFIX)]
        is_found = text in known or "_" in text or installed_package(side, path, name)
        return None if is_found else known
    package = workspace_members(side, path).get(name)
    if not package and name and name not in unread_packages(side, path):
        package = installed_package(side, path, name)
    if package and "exports" in package.table and text != name:
        offered = subpaths(package)
        if matched(offered, f".{text.removeprefix(name)}") or any(x[-1:] == "/" for x in offered):
            return None
        is_known = files_importing(side.context.before, text)
        return None if is_known else [name + x[1:] for x in offered]
    is_own = is_relative(text) or text.startswith("#") or is_alias(side, path, text)
    wanted = list(places(side, path, text)) if is_own and not package else []
    if name in declared or not wanted or any(_may_appear(side, x) for x in wanted):
        return None
    folder, head = posixpath.dirname(wanted[0]), posixpath.dirname(text)
    suffix = found[0] if (found := SUFFIX.search(text)) else ""
    beside = (posixpath.basename(x) for x in side.tree if posixpath.dirname(x) == folder)
    return [f"{head}/{SUFFIX.sub(suffix, x)}" for x in beside]


def _may_appear(side: Side, place: str) -> bool:
    """Tell whether a file may be there when the code runs, though the tree lacks it."""
    context, stem = side.context, SUFFIX.sub("", place)
    if context.change.single_file or place.startswith("..") or _BUILT.search(place):
        return True
    if any(f"{place}/".startswith(f"{x}/") for x in side.tree.left_out):
        return True
    # A bundler may add a suffix or a platform, and a build may fill in a template.
    longer = (x for x in side.tree if x.startswith((f"{place}.", f"{place}/index.", f"{stem}.d.")))
    if any(not x.removeprefix(place).startswith(_COMPANIONS) for x in longer):
        return True
    forms = place, f"{stem}.ts", f"{stem}.js", f"{stem}/index.js"
    return any(map(_ignored(context.before).covers, forms)) or _was_absent(context.before, stem)


def _was_absent(before: Side, stem: str) -> bool:
    """Tell whether the original imports a file without holding it."""
    words = re.findall(r"\w+", posixpath.basename(stem))
    return any(
        SUFFIX.sub("", place) == stem and not module_path(before, path, specifier)
        for path in (project_of(before).index.files_with(*words) if words else ())
        for specifier in specifiers_in(before, path)
        if words[0] in specifier
        for place in places(before, path, specifier)
    )


@memoized
def _ignored(side: Side) -> Ignore:
    return Ignore(side.tree.text)
