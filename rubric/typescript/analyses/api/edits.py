"""The exports that a patch may have changed, found from syntax alone."""

from collections.abc import Iterator

from rubric.change.roles import is_test_path
from rubric.model.context import Context, memoized
from rubric.typescript.analyses.api.surface import Access, offered_as, path_now, project_type
from rubric.typescript.semantic.affected import edited_statements, users_of
from rubric.typescript.semantic.entry_points import entry_points
from rubric.typescript.semantic.exports import Export, exported_names, exports_of, loaded_by
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import changed_paths, project_of
from rubric.typescript.syntax.bindings import VARIABLES
from rubric.typescript.syntax.flow import returned
from rubric.typescript.syntax.nodes import FUNCTIONS, TYPES, Node
from rubric.typescript.syntax.source import Source

NAMED_TYPES = (*TYPES, "ClassDeclaration", "EnumDeclaration")
_MOST_USERS = 15


def touched_exports(context: Context) -> Iterator[Access]:
    """Yield each in the file of the original where the patch bears on it."""
    before, after = project_of(context.before), project_of(context.after)
    for path, names in affected_names(context).items():
        source = before.source(path)
        for name, export in exports_of(source).names.items() if source else ():
            if name in names or (export.value and export.value.label in names):
                yield Access(path, (name,))
    changed = context.change.by_old_path
    packages = (package_for(context.before, x) for x in changed if x.endswith("package.json"))
    entries = (x for package in packages if package for x in entry_points(package).values())
    for path in dict.fromkeys((*changed_paths(context.before), *entries)):
        now = path_now(context, path)
        if (now != path or path in changed) and (old := before.source(path)):
            yield from (Access(path, (x,)) for x in _relinked(old, after.source(now or "")))


@memoized
def affected_names(context: Context) -> dict[str, set[str]]:
    """Map files of the original to their top-level names whose interface may have changed."""
    before, after = project_of(context.before), project_of(context.after)
    found: dict[str, set[str]] = {}
    for path in changed_paths(context.before):
        old, new = before.source(path), after.source(path_now(context, path) or "")
        if old and new and not old.is_test:
            edited = (x for source in (old, new) for x, _ in edited_statements(source))
            found[path] = _closed(old, {name for x in edited for name in names_declared_by(x)})
    # A type that is not offered shows through the exports of other files.
    pending = [x for x in found if project_type(context.before, x) != "application"]
    most = len(pending) + _MOST_USERS
    for source in before.sources(pending):
        inner = {x for x in found[source.path] if _is_type(source, x)}
        inner = {x for x in inner if not offered_as(source.side, Access(source.path, (x,)))}
        for user in users_of(context.before, source.path, inner) if inner else ():
            reader = before.source(user) if len(pending) < most and not is_test_path(user) else None
            if reader and (names := _closed(reader, inner) - inner):
                pending += [user] * (user not in pending)
                found.setdefault(user, set()).update(names)
    return found


def names_declared_by(statement: Node) -> list[str]:
    variables = statement.declaration_list.declarations if statement.declaration_list else ()
    named = (y for x in variables for y in (x, *x.name.walk(*VARIABLES)))
    own = [x.label for x in (statement, *named) if x.name]
    return [*own, *_exported_in_place(statement.source).get(statement, ())]


def interface_words(node: Node) -> set[str]:
    """Return the names in a declaration, without those of bodies that give no inferred result."""
    pending = [node]
    for each in pending:
        pending += (x for x in each.children if each.kind not in FUNCTIONS or x is not each.body)
        pending += returned(each) if each.kind in FUNCTIONS and not each.type else ()
    return {x.text for x in pending}


@memoized
def _exported_in_place(source: Source) -> dict[Node, list[str]]:
    """Map each statement to the names under which what it declares is exported."""
    found: dict[Node, list[str]] = {}
    for name, (_, value, _) in exports_of(source).names.items():
        if value and value.parent:
            found.setdefault([*value.lineage()][-2], []).append(name)
    return found


def _is_type(source: Source, name: str) -> bool:
    export = exports_of(source).names.get(name)
    return bool(export and export.value and export.value.kind in NAMED_TYPES)


def _closed(source: Source, names: set[str]) -> set[str]:
    """Add what a file declares in terms of these. An offered type answers for its own changes."""
    statements = source.root.statements if names else ()
    declared = [(names_declared_by(x), interface_words(x)) for x in statements]
    found, pending = set(names), sorted(names)
    for name in pending:
        if not (_is_type(source, name) and offered_as(source.side, Access(source.path, (name,)))):
            more = {x for own, words in declared if name in words for x in own} - found
            found |= more
            pending += sorted(more)
    return found


def _relinked(old: Source, new: Source | None) -> Iterator[str]:
    """Yield the names that no longer lead where they did."""
    if new is None or new.path != old.path:
        yield from exported_names(old)
        return
    was, now = exports_of(old), exports_of(new)
    yield from (k for k, x in was.names.items() if _goal(x) != _goal(now.names.get(k)))
    kept = {x.text for x in now.stars}
    for source in filter(None, (loaded_by(x) for x in was.stars if x.text not in kept)):
        yield from (x for x in exported_names(source) if x != "default")


def is_for_types(export: Export | None) -> bool:
    place = export.place if export and export.place.kind == "ExportSpecifier" else None
    return bool(place and (place.is_type_only or place.holder.holder.is_type_only))


def _goal(export: Export | None) -> tuple[object, ...]:
    if export and export.link:
        return export.link.specifier.text, export.link.name, is_for_types(export)
    return (export.value.label, is_for_types(export)) if export and export.value else ()
