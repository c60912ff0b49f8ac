"""Follows each export that a patch touches to the modified code, and compares the two."""

import re
from dataclasses import dataclass
from functools import cached_property

from rubric.facts.symbols import Difference
from rubric.facts.wording import plain_removal, renaming
from rubric.model.context import Context, memoized
from rubric.typescript.analyses.api.comparing import Comparer
from rubric.typescript.analyses.api.edits import (
    NAMED_TYPES,
    affected_names,
    interface_words,
    is_for_types,
    names_declared_by,
    touched_exports,
)
from rubric.typescript.analyses.api.faults import BOTH, Fault
from rubric.typescript.analyses.api.shapes import Shape
from rubric.typescript.analyses.api.surface import Access, follow, module_name, offered_as, path_now
from rubric.typescript.analyses.api.typed import Typed, shape_of
from rubric.typescript.semantic.exports import Export, export_named, exports_of
from rubric.typescript.semantic.project import changed_sources, original_of, project_of
from rubric.typescript.syntax.nodes import FUNCTIONS, TYPES, Node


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
        own = self.old.value.label if self.old.value else ""
        return ".".join((own or x) if x == "default" else x for x in self.access.names)

    @cached_property
    def new(self) -> Export | None:
        """A name that only the project uses is followed to the file that it moved to."""
        return self.new_in_place or (None if self.is_declared else self._moved)

    @cached_property
    def new_in_place(self) -> Export | None:
        path = path_now(self.context, self.access.path)
        source = project_of(self.context.after).source(path) if path else None
        if path and not source:
            return Export(self.old.place)
        return follow(source, self.access.names) if source else None

    @cached_property
    def shapes(self) -> tuple[Typed, Typed] | None:
        old, new = self.old.value, self.new.value if self.new else None
        if not old or not new or "SourceFile" in (old.kind, new.kind):
            return None
        was, now = shape_of(old), shape_of(new)
        return (was, now) if was and now else None

    @cached_property
    def faults(self) -> list[Fault]:
        """In either direction of use. A type that two offered names share is compared once."""
        self.context.deadline.check()
        comparer = _shared_comparer(self.context) if self.is_declared else _comparer(self.context)
        return self._faults_by(comparer)

    def every_fault(self) -> list[Fault]:
        return self._faults_by(_comparer(self.context))

    def _faults_by(self, comparer: Comparer) -> list[Fault]:
        if not self.shapes:
            return []
        old, new = self.shapes
        if "type" not in old.traits and self._is_only_a_type(new):
            says = "is now only a type, so code that runs it fails"
            lost = Difference("removed", "removed", says, "Export it as a value.")
            return [Fault(lost, BOTH, (), old, new)]
        return comparer.faults(old, new)

    def _is_only_a_type(self, new: Shape) -> bool:
        path, (name, *_) = self.home
        places = (self.context.before, path), (self.context.after, path_now(self.context, path))
        sources = (project_of(side).source(x or "") for side, x in places)
        was, now = (x and is_for_types(exports_of(x).names.get(name)) for x in sources)
        return bool((now and not was) or (new.node and new.node.kind in TYPES))

    @cached_property
    def removal(self) -> Difference:
        """Say what became of it, if it is not where it was."""
        context, (path, (*_, name)) = self.context, self.access
        module = (self.is_declared and module_name(context.before, path)) or path
        if module != path and not path_now(context, path):
            says = f"is gone with {module}, which can no longer be imported"
            return Difference("removed", "removed", says, "Keep the entry point.")
        if (heir := self._heir()) and heir != self.label:
            return renaming(heir, f"export {{ {heir} as {name} }}")
        home = self._moved.place.path if self._moved else ""
        if home and (not self.is_declared or offered_as(context.after, Access(home, (name,)))):
            says = f"was moved to {home}, so code that imports it as before fails"
            return Difference("removed", "removed", says, "Export it from its old place too.")
        if not (home or self._is_still_declared()):
            return plain_removal()
        role = "the default export of" if name == "default" else "exported by"
        says = f"is no longer {role} {module}, so code that imports it fails"
        return Difference("removed", "unexported", says, "Export it again.")

    @cached_property
    def _moved(self) -> Export | None:
        name, own = self.access.names[-1], self.context.change.by_old_path.get(self.home.path)
        for source in changed_sources(self.context.after):
            old = original_of(source)
            is_fresh = name != "default" and not (old and name in exports_of(old).names)
            is_home = own and own.path == source.path
            if (is_fresh or is_home) and (found := export_named(source, name)):
                return found
        return None

    def _is_still_declared(self) -> bool:
        value = self.old.value
        path = path_now(self.context, value.path) if value else None
        source = project_of(self.context.after).source(path) if path else None
        statements = source.root.statements if source else ()
        return any(value.label in names_declared_by(x) for x in statements if value)

    def _heir(self) -> str:
        """Return the one new name that is declared as the lost one was."""
        old = self.old.value
        file = self.context.change.by_old_path.get(old.path) if old else None
        source = project_of(self.context.after).source(file.path) if file else None
        if not old or not source:
            return ""
        known = {"default", *exports_of(old.source).names}
        fresh = ((k, x.value) for k, x in exports_of(source).names.items() if k not in known)
        alike = [name for name, new in fresh if new and _likeness(new) == _likeness(old)]
        return alike[0] if len(alike) == 1 else ""


def _likeness(declared: Node) -> list[str]:
    value = (declared.initializer or declared).bare
    parts = [x.code for x in value.parameters] if value.kind in FUNCTIONS else []
    return parts or [x.label for x in value.members] or [(value.body or value.type or value).code]


@memoized
def suspects(context: Context) -> list[Suspect]:
    """Types come first, so that a change to one is told of under its own name."""
    found: dict[tuple[Node, bool], Suspect] = {}
    for home in dict.fromkeys(touched_exports(context)):
        offered = offered_as(context.before, home)
        for access in offered or [home]:
            source = project_of(context.before).source(access.path)
            if source and (old := follow(source, access.names)):
                suspect = Suspect(context, access, old, bool(offered), home)
                found.setdefault((old.value or old.place, suspect.new_in_place is None), suspect)
    return sorted(found.values(), key=lambda x: not _is_named_type(x))


def _is_named_type(suspect: Suspect) -> bool:
    return bool(suspect.old.value and suspect.old.value.kind in NAMED_TYPES)


def _comparer(context: Context, named: frozenset[str] = frozenset()) -> Comparer:
    names = {name for each in affected_names(context).values() for name in each} - named

    def may_differ(shape: Shape) -> bool:
        node = shape.node
        if node and (node.kind == "EnumMember" or node.source.is_written(node)):
            return True
        if not names.isdisjoint(re.findall(r"[\w$]+", shape.text)):
            return True
        # A default may be a constant, which the type does not show.
        parameters = (node.initializer or node).bare.parameters if node else ()
        return any(not names.isdisjoint(interface_words(x)) for x in parameters)

    return Comparer(may_differ, named)


@memoized
def _shared_comparer(context: Context) -> Comparer:
    types = (x for x in suspects(context) if x.is_declared and x.new and _is_named_type(x))
    return _comparer(context, frozenset(x.old.value.label for x in types if x.old.value))
