"""The code in which a patch can cause a fault, including that which it does not touch."""

import posixpath
import re
from collections.abc import Collection, Iterator

from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.entry_points import SUFFIX, entry_points, targets
from rubric.typescript.semantic.modules import module_path, specifiers_in
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import changed_paths, changed_sources, project_of
from rubric.typescript.syntax.flow import returned
from rubric.typescript.syntax.nodes import FUNCTIONS, TYPES, Node
from rubric.typescript.syntax.source import Source

MOST_REACHED = 60
_FEW_FILES = 12
_EXPORTS = regex(r"""export(?: type)?\s*(\{[^}]*\}|\*[\w\s]*?(?=from))(?:\s*from\s*.([^"']+))?""")
_COMMON_EXPORTS = regex(r"exports\s*=\s*(\{[^}]*\}|.*)")
_REQUIRED = regex(r"""require\(["']([^"']+)""")
_BY_DOTS = regex(rb"""\./?["']\)?;?\s*$""", re.MULTILINE)
_WORD = regex(r"\w+")


@memoized
def importers(side: Side, path: str) -> list[str]:
    """Return the files that import one directly. None is parsed, so a comment can mislead."""
    index = project_of(side).index
    candidates = {x for words in _spellings(side, path) for x in index.files_with(*words)}
    if SUFFIX.sub("", posixpath.basename(path)) == "index":
        # The files beside and below it may write `from "."` or `from ".."`.
        near = (x for x in project_of(side).paths if x.startswith(posixpath.dirname(path)))
        candidates.update(x for x in near if _BY_DOTS.search(side.tree.searchable(x)))
    return [x for x in sorted(candidates) if x != path and path in _loaded(side, x)]


def files_importing(side: Side, name: str) -> list[str]:
    """Return the files that seem to import a specifier, or something below it."""
    words = _WORD.findall(name)
    paths = project_of(side).index.files_with(*words) if words else []
    return [x for x in paths if any(f"{y}/".startswith(f"{name}/") for y in specifiers_in(side, x))]


def users_of(side: Side, path: str, names: Collection[str] | None = None) -> list[str]:
    """Return a file's importers through re-exports: all, or those that spell one of its names."""
    index, found = project_of(side).index, dict[str, None]()
    # A default export is imported under any name.
    pending = [(path, None if names is None or "default" in names else frozenset(names))]
    seen = {path}
    for module, wanted in pending:
        spelling = {x for name in wanted or () for x in index.files_with(name)}
        for user in importers(side, module):
            if wanted is None or user in spelling:
                found[user] = None
            passed = _passed_on(side, user, module, wanted)
            if user not in seen and passed != frozenset():
                seen.add(user)
                pending.append((user, passed))
    return list(found)


@memoized
def reached_sources(side: Side) -> list[Source]:
    """Return the changed files, and those that use what was removed or has a new interface."""
    return [*changed_sources(side), *project_of(side).sources(reached_paths(side.context))]


@memoized
def reached_paths(context: Context) -> list[str]:
    """Return those of `reached_sources` that did not change."""
    before, change, found = context.before, context.change, list[str]()
    project = project_of(before)
    for path in changed_paths(before):
        file = change.by_old_path[path]
        old, new = project.source(path), project_of(context.after).source(file.path)
        if file.status != "modified":
            found += importers(before, path)
        if old and new:
            every = (*edited_statements(old), *edited_statements(new))
            edited = [x for x in every if not _is_harmless(*x, old)]
            if names := _names(old, edited):
                found += users_of(before, path, None if "" in names else names)
            # A member's users may get the object from anywhere.
            for member in sorted({x.label for _, x in edited if x and x.label}):
                paths = project.index.files_with(member)
                found += paths if len(paths) <= _FEW_FILES else ()
        elif file.status == "deleted":
            found += users_of(before, path)
    kept = [x for x in dict.fromkeys(found) if x not in change.by_old_path]
    kept = [x for x in kept if not context.is_excluded(x)]
    if left := len(kept[MOST_REACHED:]):
        reason = f"{left} of the {len(kept)} files that use what the patch changed were not read"
        context.after.cannot_check(None, reason, blocking=False)
    return kept[:MOST_REACHED]


@memoized
def edited_statements(source: Source) -> list[tuple[Node, Node | None]]:
    """Return each statement whose users can tell that it changed, with the member that did."""
    found: list[tuple[Node, Node | None]] = []
    for statement in source.root.statements:
        if statement.kind != "ImportDeclaration" and _shows(statement):
            members = [x for x in statement.members or _type_members(statement) if _shows(x)]
            found += ((statement, x) for x in members or [None])
    return found


def _is_harmless(statement: Node, member: Node | None, old: Source) -> bool:
    """Tell whether only a comment changed, or a member that is private, or new and optional."""
    source, members = statement.source, statement.members or _type_members(statement)
    header_end = source.line_at(members[0].full_start if members else statement.end)
    if not source.changed_lines.isdisjoint(range(statement.line, header_end + 1)):
        return False
    if member is None or member.has("private") or member.label.startswith("#"):
        return True
    is_new = member.kind != "EnumMember" and member.name and member.label not in old.text
    return bool(is_new and (member.body or member.initializer or member.postfix_token))


def _type_members(statement: Node) -> list[Node]:
    return list(statement.type.members) if statement.type else []


def _shows(node: Node) -> bool:
    """An edit in a function's body shows only through a result whose type is inferred."""
    lines = set(node.source.changed_lines.intersection(node.lines))
    for function in node.walk(*FUNCTIONS) if lines else ():
        if function.body and function.body.kind == "Block":
            returns = [] if function.type else returned(function)
            lines -= set(function.body.lines[1:]).difference(*(x.lines for x in returns))
    return bool(lines)


def _names(old: Source, edited: list[tuple[Node, Node | None]]) -> set[str]:
    """Return the edited names, and those declared in their terms. "" is any name at all."""
    names = {name for statement, _ in edited for name in _declared_by(statement)}
    types = {x.label for x, _ in edited if x.kind in TYPES}
    for statement in old.root.statements:
        is_list = statement.kind in ("ExportAssignment", "ExportDeclaration")
        if not (names if is_list else types).isdisjoint(_WORD.findall(statement.code)):
            names.update(_declared_by(statement))
    return {"" if x == "default" else x for x in names if not x or x in old.text}


def _declared_by(statement: Node) -> list[str]:
    if statement.has("default") or statement.kind == "ExportAssignment":
        return [""]
    if statement.kind == "ExportDeclaration":
        return [x.label for x in (statement.export_clause or statement).elements] or [""]
    if statement.kind == "VariableStatement":
        declared = statement.declaration_list.declarations
        return [x.text for each in declared for x in each.name.walk("Identifier")]
    if statement.kind == "ExpressionStatement" and (target := statement.expression.left):
        is_export = target.code.startswith(("exports.", "module.exports"))
        return ["" if target.label == "exports" else target.label] if is_export else []
    return [statement.label] if statement.label else []


def _spellings(side: Side, path: str) -> Iterator[list[str]]:
    """Yield sets of words, one of which any file that imports this one has."""
    folder, name = posixpath.split(SUFFIX.sub("", path))
    names = [name]
    if name == "index":
        names.append(name := posixpath.basename(folder))
    if package := package_for(side, path):
        names += [package.name] if path in entry_points(package).values() else []
        own = package.table.get("imports")
        names += [k for k in own if name in "".join(targets(own[k]))] if type(own) is dict else []
    config = config_for(side, path)
    aliases = config.options.get("paths", {}) if config else {}
    names += [k for k, places in aliases.items() if any(name in x for x in places)]
    return filter(None, map(_WORD.findall, names))


@memoized
def _loaded(side: Side, path: str) -> set[str | None]:
    return {module_path(side, path, x) for x in specifiers_in(side, path)}


def _passed_on(
    side: Side, path: str, module: str, names: frozenset[str] | None
) -> frozenset[str] | None:
    """Return the names under which a file exports again those of a module. None is all."""
    text, found = side.tree.text(path) or "", set[str]()
    lists = [*_EXPORTS.findall(text), *((x, "") for x in _COMMON_EXPORTS.findall(text))]
    for listed, specifier in lists:
        specifier = specifier or "".join(_REQUIRED.findall(listed)[:1])
        if specifier and module_path(side, path, specifier) != module:
            continue
        if names is None and specifier:
            return None
        is_whole = specifier and not listed.startswith("{")
        if names and is_whole:
            found |= names
        elif names:
            entries = map(_WORD.findall, listed.split(","))
            found.update(x[-1] for x in entries if not names.isdisjoint(x))
    return None if "default" in found else frozenset(found)
