"""What the policy on breaks needs to know of an export."""

import re
from collections.abc import Iterator, Sequence

from rubric.change.manual import pages
from rubric.change.roles import is_test_path
from rubric.facts.symbols import Difference
from rubric.model.context import Context, Side, memoized
from rubric.task import Evidence, Publicity, Weighing, is_frozen_by_name
from rubric.typescript.analyses.api.breaks import Suspect, suspects
from rubric.typescript.analyses.api.callers import original_uses
from rubric.typescript.analyses.api.flows import seen_flows
from rubric.typescript.analyses.api.parameters import comment_on
from rubric.typescript.analyses.api.surface import (
    folder_of,
    follow,
    is_listed,
    module_name,
    project_type,
)
from rubric.typescript.semantic.affected import users_of
from rubric.typescript.semantic.entry_points import SUFFIX
from rubric.typescript.semantic.exports import exports_of
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import changed_sources, project_of
from rubric.typescript.syntax.bindings import uses
from rubric.typescript.syntax.nodes import CALLS, CLASSES, FUNCTIONS, TYPES, Node

_UNSTABLE = re.compile(r"internal|unstable|experimental|private", re.I)


class TypeScriptEvidence(Evidence):
    def __init__(self, suspect: Suspect, members: Sequence[str], node: Node) -> None:
        """`node` declares the member that `members` lead to, in the original."""
        self._suspect, self._members, self._node = suspect, members, node
        self.context = context = suspect.context
        self.dotted = _dotted_name(suspect, members)
        self.own_name = self.dotted.rpartition(".")[2]
        self.project_type = project_type(context.before, suspect.access.path)
        self.is_declared = suspect.is_declared
        self.is_frozen = is_frozen(suspect, members, node)
        self.has_suspect_caller = False
        self.has_callers = self.project_type != "library" and self._is_used()
        self.folder = folder_of(package_for(context.before, suspect.access.path))

    @property
    def _uses(self) -> list[Node]:
        return original_uses(self.context, self._suspect, self.own_name)

    def _is_used(self) -> bool:
        """With no package, only its use by other code shows that a name is not for outsiders."""
        (path, names), value = self._suspect.home, self._suspect.old.value
        users = users_of(self.context.before, path, names)
        if not self.project_type:
            return not all(map(is_test_path, users))
        return bool(users or (value and uses(value)))

    def leaves_broken(self, difference: Difference) -> bool:
        """Such a caller has a finding of its own."""
        return False

    def own_text(self) -> str:
        around = (self._suspect.old.value or self._node, self._suspect.old.place, self._node)
        return "\n".join(map(comment_on, dict.fromkeys(around)))

    def written_lines(self) -> Iterator[str]:
        file = self.context.change.by_old_path.get(self._node.path)
        lines = self.context.change.after.lines(file.path) if file and file.added_lines else []
        return (x for n, x in enumerate(lines, 1) if file and n in file.added_lines)

    def publicity(self) -> Publicity:
        before, (path, names) = self.context.before, self._suspect.access
        module = module_name(before, path) or ""
        is_unstable = _UNSTABLE.search(module) or re.search(
            "@(?:experimental|alpha|beta)", self.own_text()
        )
        if not self.is_declared or is_unstable:
            return Publicity.INNER
        if not module or self.context.settings.public:
            return Publicity.PROMISED
        manual = "\n".join(pages(before, self.folder).values())
        words = {self._suspect.label.rpartition(".")[2], *self._members}
        if all(re.search(rf"\b{re.escape(x)}\b", manual) for x in words):
            return Publicity.PROMISED
        # `export *`, and a pattern in `exports`, offer whatever the package's own files share.
        entry = project_of(before).source(path)
        if not (entry and names[0] in exports_of(entry).names and is_listed(before, path)):
            return Publicity.INNER
        return Publicity.OFFERED if self._members else Publicity.PRESUMED

    def is_unreleased(self, difference: Difference) -> bool:
        release, (path, names) = _last_release(self.context), self._suspect.access
        source = project_of(release).source(path) if release else None
        if source is None:
            return False
        found = follow(source, names)
        owner = found and found.value
        is_new_part = difference.what in ("removed", "type", "default") and difference.part
        words = [*self._members, *[difference.part] * bool(is_new_part)]
        # A member may come from a base, so it is looked for wherever it was declared.
        text = f"{owner and owner.source.text} {release and release.tree.text(self._node.path)}"
        return not found or not all(x in text for x in words)

    def harmless(self, difference: Difference, level: Publicity | None) -> Weighing | None:
        value = self._suspect.old.value
        is_addition = difference.what in ("required", "abstract") and not self._members
        harms_makers = is_addition or (difference.what == "type" and "result" in difference.says)
        if value and value.kind in TYPES and harms_makers and seen_flows(value) != {"taken"}:
            return Weighing("note", "the library makes it, and callers mostly read it")
        return None

    def tests_followed(self) -> bool:
        tests = (x for x in changed_sources(self.context.before) if x.is_test)
        names = (x for source in tests for x in source.nodes("Identifier"))
        found = (x.holder for x in names if x.text == self.own_name)
        return any(x.source.is_written(x.holder if x.holder.kind in CALLS else x) for x in found)

    def public_breaks(self) -> int:
        declared = (x for x in suspects(self.context) if x.is_declared)
        return sum(len(x.faults) if x.new else 1 for x in declared)

    def is_settled_within(self, difference: Difference) -> bool:
        """The compiler has seen to it that the project's own uses still fit."""
        if not self.has_callers:
            return False
        found = (x for x in self._uses if not x.enclosing("ImportDeclaration"))
        is_silent = (
            difference.topic == "value" or difference.what == "moved" or not self.project_type
        )
        return not is_silent or all(x.source.is_written(x.holder) for x in found)


def _dotted_name(suspect: Suspect, members: Sequence[str]) -> str:
    module = SUFFIX.sub("", suspect.home.path).removeprefix("src/").replace("/", ".")
    return ".".join((module, suspect.label, *members))


def is_frozen(suspect: Suspect, members: Sequence[str], node: Node) -> bool:
    if "*" not in suspect.context.task.frozen_signatures:
        return is_frozen_by_name(suspect.context, _dotted_name(suspect, members))
    return (node.initializer or node).bare.kind in (*FUNCTIONS, *CLASSES, "MethodSignature")


@memoized
def _last_release(context: Context) -> Side | None:
    tree = context.change.last_release()
    return Side(context, tree, (), is_original=True) if tree else None
