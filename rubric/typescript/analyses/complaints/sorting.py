"""Gives each of the compiler's errors to one rule, with the weight that it has there."""

import re
from typing import Any, Literal, NamedTuple

from rubric.model.context import Context, Side, memoized
from rubric.model.finding import Hit, Severity
from rubric.model.patterns import regex
from rubric.task import task_of
from rubric.typescript.analyses.complaints.arguments import (
    OPTION_CODES,
    call_of,
    is_ignored_argument,
    is_in_an_argument,
)
from rubric.typescript.analyses.complaints.gaps import is_background, is_doubtful, lacks_globals
from rubric.typescript.analyses.complaints.members import (
    Ground,
    ground_for_import,
    ground_for_member,
)
from rubric.typescript.analyses.complaints.names import (
    is_standard,
    is_usual_global,
    may_come_from_outside,
)
from rubric.typescript.analyses.complaints.practice import is_checked, is_enforced, lacks_types
from rubric.typescript.semantic.affected import reached_paths
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.diagnostics import Diagnostic, diagnostics_of, error_places
from rubric.typescript.semantic.files import DECLARATION_FILES
from rubric.typescript.semantic.project import changed_sources, original_of, project_of
from rubric.typescript.semantic.suppressions import Suppression
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

Kind = Literal["name", "import", "member", "argument", "option", "unbound", "type-only", "type"]

_CODES: dict[Kind, tuple[int, ...]] = {
    "name": (2304, 2503, 2552, 2662, 2663, 18004),
    "import": (1192, 2305, 2459, 2460, 2613, 2614, 2724),
    "member": (2339, 2551, 2576),
    "argument": (2554, 2555, 2575),
    "option": OPTION_CODES,
    "unbound": (2448, 2449, 2450),
    "type-only": (1361, 1362, 2693),
}
_KINDS = {code: kind for kind, codes in _CODES.items() for code in codes}
_NEED_OTHER_TYPES = (2550, 2583, 2584, 2694, 2708, *range(2580, 2583), 2591, 2592, 2593, 2867, 2868)
_CRASH_ANYWHERE = (1308, 2588, 2632)
"""`await` outside an async function, and assignment to a constant or an import."""
_ONLY_TIDINESS = (6133, 6138, 6192, 6196, 6198, 6199, 7027)
_NO_OVERLOAD_FITS = 2769
_SUGGESTION = regex(r"\s*(Did you mean .*)")
_LONGEST_TYPE = 60


class Complaint(NamedTuple):
    kind: Kind
    ground: Ground
    error: Diagnostic

    @property
    def node(self) -> Node:
        return self.error.node

    @property
    def call(self) -> Node:
        """That whose arguments are wrong."""
        return call_of(self.error) or self.node

    @property
    def wording(self) -> str:
        """The compiler's words, without its guess and with long types cut short."""
        text = _SUGGESTION.sub("", self.error.text).removesuffix(".")
        if self.error.code == _NO_OVERLOAD_FITS and self.error.reasons:
            text = self.error.reasons[-1][1].removesuffix(".")
        text = re.sub(r"'(.*?)'(?=[ .,]|$)", _shortened, text)
        return text[0].lower() + text[1:]

    def hit(self, *, hint: str, **more: Any) -> Hit:
        guess = _SUGGESTION.search(self.error.text)
        hint = guess[1].replace("'", "") if guess else hint
        return self.node.hit(hint=hint, severity=_severity(self), **more)


def complaints(side: Side, *kinds: Kind) -> list[Complaint]:
    """Return those that count, in the files that the patch can affect."""
    others = project_of(side).sources(_upset(side.context))
    found = (x for source in (*changed_sources(side), *others) for x in _sorted(source))
    return [x for x in found if x.kind in kinds and _severity(x)]


def hidden_by(source: Source, comment: Suppression) -> list[Complaint]:
    return [x for x in _sorted(source) if x.error.hidden_by == comment and is_checked(source)]


@memoized
def _upset(context: Context) -> list[str]:
    """Return the unchanged files that have a new error. No others need be parsed."""
    found = []
    for path in reached_paths(context):
        now = {x for x in error_places(context.after, path) if not is_background(x[0])}
        found += [path] if now and now - error_places(context.before, path) else []
    return found


@memoized
def _sorted(source: Source) -> list[Complaint]:
    if source.path.endswith(DECLARATION_FILES):
        return []
    return [x for x in map(_complaint, diagnostics_of(source)) if x and x.ground != "unknown"]


def _complaint(error: Diagnostic) -> Complaint | None:
    node, source = error.node, error.node.source
    if (
        error.code == _NO_OVERLOAD_FITS
        and error.reasons
        and _KINDS.get(error.reasons[-1][0]) == "option"
    ):
        error = error._replace(code=error.reasons[-1][0], text=error.reasons[-1][1])
    # What JSDoc names is only a type, and nothing that runs.
    kind = "type" if error.is_in_jsdoc else _KINDS.get(error.code, "type")
    ground: Ground = "mistyped"
    match kind:
        case "name" if not may_come_from_outside(node):
            ground = "certain"
        case "name":
            is_whole = not lacks_globals(source) and not is_usual_global(node)
            ground = "declared" if is_whole and config_for(source.side, source.path) else "unknown"
        case "import":
            ground = ground_for_import(node)
        case "member":
            ground = ground_for_member(node)
        case "unbound":
            ground = "certain"
        case "type-only":
            # A type from a package that cannot be read may leave a global of its name in sight.
            ground = "unknown" if source.is_javascript or is_standard(node) else "certain"
        case "argument" | "option" if is_checked(source) or is_ignored_argument(error):
            ground = "declared" if kind == "argument" or is_in_an_argument(node) else "mistyped"
        case "type" if error.code in _CRASH_ANYWHERE:
            ground = "certain"
        case _ if not is_checked(source):
            return None
        case _ if (error.is_in_jsdoc or error.code in _NEED_OTHER_TYPES) and lacks_types(source):
            return None
    is_vague = ground == "mistyped" or kind == "option" or (kind, ground) == ("member", "declared")
    if is_vague and is_doubtful(error):
        return None
    return Complaint("type" if ground == "mistyped" else kind, ground, error)


def _severity(complaint: Complaint) -> Severity | None:
    """The original's are there to excuse, so there each counts in full."""
    kind, ground, error = complaint
    source, ignore = error.node.source, error.hidden_by
    is_grading = task_of(source.side.context).exists
    if ignore and ignore.directive == "@ts-expect-error" and (source.is_test or not is_grading):
        return None
    if ground == "certain":
        if not _is_erased(error.node) or _is_trusted(source):
            return "error"
        statement = error.node.enclosing("ImportDeclaration")
        is_for_types = statement and statement.code.startswith("import type ")
        return "note" if source.is_test and is_for_types else "warning"
    if ignore:
        return None
    if not is_checked(source):
        return "warning" if kind in ("argument", "option") and is_ignored_argument(error) else None
    if not _is_trusted(source):
        return "note"
    if kind != "type":
        return "error" if is_grading or config_for(source.side, source.path) else "warning"
    # Test runners strip types, and tests know what their fixtures hold.
    is_minor = error.code in _ONLY_TIDINESS or "possibly" in error.text
    return "note" if source.is_test and is_minor else "warning"


@memoized
def _is_trusted(source: Source) -> bool:
    """In review, the project must check the file as rubric does. Old errors disprove that."""
    context = source.side.context
    if source.side.is_original or task_of(context).exists:
        return True
    if not is_enforced(source):
        return False
    old = original_of(source)
    return not (old and is_checked(old) and _sorted(old))


def _is_erased(node: Node) -> bool:
    """Tell whether a name is only a type, and so is gone when the code runs."""
    if node.holder.kind == "ImportSpecifier":
        return not node.source.is_javascript
    return bool(node.enclosing("TypeReference", "TypeQuery", "InterfaceDeclaration"))


def _shortened(quoted: re.Match[str]) -> str:
    text = re.sub(r'import\("(?:.*/node_modules/)?(.*?)".*?\)', r'import("\1")', quoted[1])
    return text if len(text) <= _LONGEST_TYPE else f"{text[:_LONGEST_TYPE]}..."
