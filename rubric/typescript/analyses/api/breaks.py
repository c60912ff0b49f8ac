"""Finds the exports that a patch may have changed, and compares each on both sides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rubric.facts.symbols import Difference
from rubric.model.context import Context, memoized
from rubric.typescript.analyses.api.comparing import Comparer, Fault
from rubric.typescript.analyses.api.shapes import Shape, Typed, shape_of
from rubric.typescript.analyses.api.surface import (
    Access,
    accesses,
    follow,
    is_declared,
    module_name,
    path_now,
    project_type,
)
from rubric.typescript.semantic.affected import edited_statements, users_of
from rubric.typescript.semantic.entry_points import entry_points
from rubric.typescript.semantic.exports import (
    Export,
    export_named,
    exported_names,
    exports_of,
    loaded_by,
)
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import changed_paths, changed_sources, project_of
from rubric.typescript.syntax.bindings import VARIABLES
from rubric.typescript.syntax.flow import returned
from rubric.typescript.syntax.nodes import FUNCTIONS, Node
from rubric.typescript.syntax.source import Source

TYPES = ("InterfaceDeclaration", "TypeAliasDeclaration")
_MOST_USERS = 25


@dataclass(eq=False)
class Suspect:
    """An export of the original, by the name under which it matters most."""

    context: Context
    access: Access
    old: Export
    is_declared: bool
    home: Access
    """Where the patch touched it."""

    @property
    def label(self) -> str:
        own = self.old.value and self.old.value.label
        return ".".join(own or x if x == "default" else x for x in self.access.names)

    @cached_property
    def new(self) -> Export | None:
        """A name that only the project uses is followed to the file that it moved to."""
        found = self.new_in_place
        return found or (None if self.is_declared else self.moved)

    @cached_property
    def new_in_place(self) -> Export | None:
        path = path_now(self.context, self.access.path)
        source = project_of(self.context.after).source(path) if path else None
        if path and not source:
            return Export(self.old.place)
        return follow(source, self.access.names) if source else None

    @cached_property
    def moved(self) -> Export | None:
        change, before = self.context.change, project_of(self.context.before)
        name, own = self.access.names[-1], change.by_old_path.get(self.home.path)
        for source in changed_sources(self.context.after):
            old = before.source(change.by_path[source.path].old_path or "")
            is_fresh = name != "default" and not (old and name in exports_of(old).names)
            if (is_fresh or (own and own.path == source.path)) and (
                found := export_named(source, name)
            ):
                return found
        return None

    @cached_property
    def shapes(self) -> tuple[Typed, Typed] | None:
        values = self.old.value, self.new and self.new.value
        if not values[0] or not values[1] or "SourceFile" in (values[0].kind, values[1].kind):
            return None
        old, new = shape_of(values[0]), shape_of(values[1])
        return (old, new) if old and new else None

    @cached_property
    def faults(self) -> list[Fault]:
        """In either direction of use. A type that two exports share is compared once."""
        self.context.deadline.check()
        comparer = _comparer(self.context) if self.is_declared else comparer_for(self.context)
        return comparer.faults(*self.shapes) if self.shapes else []

    @cached_property
    def removal(self) -> Difference:
        """Say what became of it, if it is not where it was."""
        path, name = path_now(self.context, self.access.path), self.access.names[-1]
        module = module_name(self.context.before, self.access.path) if self.is_declared else None
        if heir := self._heir(path):
            says = f"was renamed to {heir}, so code that uses the old name fails"
            return Difference(
                "removed", "renamed", says, f"Keep `export {{ {heir} as {name} }}`.", became=heir
            )
        is_kept = self.moved or any(
            self.label in _declared(x) for x in changed_sources(self.context.after)
        )
        if module and (
            is_kept
            or (self.old.value and self.old.value.path not in self.context.change.by_old_path)
        ):
            says = f"is no longer exported by {module}, so code that imports it fails"
            return Difference(
                "removed", "unexported", says, f"Export it from {path or 'there'} again."
            )
        if self.moved:
            says = f"was moved to {self.moved.place.path}, so code that imports it as before fails"
            return Difference("removed", "removed", says, "Export it from its old place too.")
        says = "is no longer exported" if is_kept else "was removed"
        says += ", so code that uses it fails"
        return Difference("removed", "removed", says, "Keep it, and deprecate it first.")

    def _heir(self, path: str | None) -> str:
        """Return the one new name that is declared as the lost one was."""
        old, change = self.old.value, self.context.change
        file = old and change.by_old_path.get(old.path)
        source = project_of(self.context.after).source(file.path) if file else None
        if not old or not source:
            return ""
        fresh = {
            k: x.value
            for k, x in exports_of(source).names.items()
            if k not in exports_of(old.source).names
        }
        alike = [
            k for k, x in fresh.items() if x and k != "default" and _likeness(x) == _likeness(old)
        ]
        return alike[0] if len(alike) == 1 and path else ""


def _likeness(declared: Node) -> tuple[object, ...]:
    value = (declared.initializer or declared).bare
    parts = [x.code for x in value.parameters] or [x.label for x in value.members]
    return (
        (value.kind in FUNCTIONS, *parts) if parts else ((value.body or value.type or value).code,)
    )


@memoized
def suspects(context: Context) -> list[Suspect]:
    """Types come first, so that a change to one is told of under its own name."""
    before, found = context.before, dict[tuple[Node, bool], Suspect]()
    for home in dict.fromkeys(_touched(context)):
        is_offered = project_type(before, home.path) != "application"
        every = accesses(before, home) if is_offered and not is_declared(before, home) else [home]
        declared = sorted(
            (x for x in every if is_declared(before, x)),
            key=lambda x: len(module_name(before, x.path) or ""),
        )
        for access in declared or [home]:
            source = project_of(before).source(access.path)
            if source and (old := follow(source, access.names)):
                suspect = Suspect(context, access, old, bool(declared), home)
                found.setdefault((old.value or old.place, suspect.new_in_place is None), suspect)
    return sorted(found.values(), key=lambda x: not (x.old.value and x.old.value.kind in TYPES))


def _touched(context: Context) -> Iterator[Access]:
    before, after = project_of(context.before), project_of(context.after)
    for path, names in _affected(context).items():
        source = before.source(path)
        for name, export in exports_of(source).names.items() if source else ():
            if name in names or (export.value and export.value.label in names):
                yield Access(path, (name,))
    manifests = (x for x in context.change.by_old_path if x.endswith("package.json"))
    packages = filter(None, (package_for(context.before, x) for x in manifests))
    entries = (x for package in packages for x in entry_points(package).values())
    for path in dict.fromkeys((*changed_paths(context.before), *entries)):
        now = path_now(context, path)
        if now == path and path not in context.change.by_old_path:
            continue
        if old := before.source(path):
            yield from (Access(path, (x,)) for x in _relinked(old, after.source(now or "")))


def _relinked(old: Source, new: Source | None) -> Iterator[str]:
    """Yield the names that no longer lead where they did."""

    def leads(export: Export | None) -> object:
        return (
            export and (export.link.specifier.text, export.link.name)
            if export and export.link
            else export and export.value and export.value.label
        )

    if new is None or new.path != old.path:
        yield from exported_names(old)
        return
    was, now = exports_of(old), exports_of(new)
    yield from (k for k, x in was.names.items() if leads(x) != leads(now.names.get(k)))
    kept = {x.text for x in now.stars}
    for source in (loaded_by(x) for x in was.stars if x.text not in kept):
        yield from (x for x in exported_names(source) if x != "default") if source else ()


@memoized
def _affected(context: Context) -> dict[str, set[str]]:
    """Map files of the original to their top-level names whose interface may have changed."""
    before, after = project_of(context.before), project_of(context.after)
    found: dict[str, set[str]] = {}
    for path in changed_paths(context.before):
        old, new = before.source(path), after.source(path_now(context, path) or "")
        if old and new:
            edited = (x for source in (old, new) for x, _ in edited_statements(source))
            found[path] = _closed(old, {name for x in edited for name in _names_of(x)})
    # A type that is not offered shows through the exports of other files.
    pending = [x for x in found if project_type(context.before, x) != "application"]
    for path in pending:
        source = before.source(path)
        inner = [x for x in found[path] if source and _is_inner_type(source, x)]
        for user in users_of(context.before, path, inner) if inner else ():
            reader = len(pending) < _MOST_USERS + len(context.change.files) and before.source(user)
            if (
                reader
                and not reader.is_test
                and (names := _closed(reader, set(inner)) - set(inner))
            ):
                pending += [user] * (user not in pending)
                found.setdefault(user, set()).update(names)
    return found


def _is_inner_type(source: Source, name: str) -> bool:
    export = exports_of(source).names.get(name)
    if not (export and export.value and export.value.kind in (*TYPES, "ClassDeclaration")):
        return False
    return not any(
        is_declared(source.side, x) for x in accesses(source.side, Access(source.path, (name,)))
    )


def _closed(source: Source, names: set[str]) -> set[str]:
    """Add the names of a file that are declared in terms of these."""
    waiting = [(_names_of(x), interface_words(x)) for x in source.root.statements] if names else []
    while more := {x for own, words in waiting if not names.isdisjoint(words) for x in own} - names:
        names = names | more
    return names


def _declared(source: Source) -> set[str]:
    return {name for statement in source.root.statements for name in _names_of(statement)}


def _names_of(statement: Node) -> list[str]:
    if statement.kind in ("ImportDeclaration", "ExportDeclaration"):
        return []
    exports = exports_of(statement.source).names
    inline = [
        k
        for k, x in exports.items()
        if x.value
        and not x.value.label
        and x.value.end <= statement.end
        and statement.holds(x.value)
    ]
    inline += [
        k
        for k, x in exports.items()
        if x.value and statement.kind == "ExpressionStatement" and statement.holds(x.value)
    ]
    variables = statement.declaration_list.declarations if statement.declaration_list else ()
    named = (y for x in variables for y in (x, *x.name.walk(*VARIABLES)))
    return [*inline, *(x.label for x in (statement, *named) if x.label)]


def interface_words(node: Node) -> set[str]:
    """Return the names in a declaration, without those of bodies that give no inferred result."""
    found, pending = set(), [node]
    for each in pending:
        found.add(each.text)
        if each.kind in FUNCTIONS and each.body:
            pending += [x for x in each.children if x is not each.body]
            pending += [] if each.type else returned(each)
        else:
            pending += each.children
    return found


def comparer_for(context: Context) -> Comparer:
    names = {name for each in _affected(context).values() for name in each}

    def may_differ(member: Shape) -> bool:
        node = member.node
        if node and (node.kind == "EnumMember" or node.source.is_written(node)):
            return True
        words = interface_words(node) if node else re.findall(r"[\w$]+", member.text)
        return not names.isdisjoint(words) or bool(
            node and not node.type and node.source.changed_lines
        )

    return Comparer(may_differ)


@memoized
def _comparer(context: Context) -> Comparer:
    types = (x.old.value for x in suspects(context) if x.is_declared and x.new and x.old.value)
    named = {x.label for x in types if x and x.kind in (*TYPES, "EnumDeclaration")}
    return replace(comparer_for(context), named=named)
