"""Whether a package gives its users values of an exported type, or takes such values from them."""

from itertools import pairwise

from rubric.typescript.analyses.api.faults import BOTH, Flow
from rubric.typescript.analyses.api.parameters import is_hidden
from rubric.typescript.analyses.api.surface import Access, offered_as, project_type
from rubric.typescript.semantic.affected import users_of
from rubric.typescript.semantic.exports import exports_of
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.queries import query
from rubric.typescript.syntax.nodes import FUNCTIONS, TYPES, Node

_MOST_FILES = 15


def flows_of(declared: Node, *, is_type: bool) -> set[Flow]:
    """A type that no signature has may be used in either way."""
    return (seen_flows(declared) or set(BOTH)) if is_type else {"given"}


@query
def seen_flows(declared: Node) -> set[Flow]:
    side, name = declared.source.side, declared.label
    paths = [declared.path, *users_of(side, declared.path, [name])]
    sources = project_of(side).sources(paths[:_MOST_FILES])
    found: set[Flow] = set()
    for use in (
        x for y in sources if not y.is_test for x in y.nodes("Identifier") if x.text == name
    ):
        if use.holder.kind in ("TypeReference", "ExpressionWithTypeArguments") and len(found) < 2:
            found |= _flows_at(use)
    return found


def _flows_at(use: Node) -> set[Flow]:
    is_flipped, owner = False, use
    for inner, outer in pairwise(use.lineage()):
        if (outer.kind in FUNCTIONS and inner is outer.body) or is_hidden(outer):
            return set()
        is_flipped ^= outer.kind == "Parameter"
        owner = outer if outer.label and outer.parent and outer.kind != "SourceFile" else owner
    if owner.kind in TYPES:
        flows = (seen_flows(owner) or set()) if owner.label != use.text else set()
    else:
        flows = {"given"} if _is_reachable(owner) else set()
    return {BOTH[BOTH.index(flow) ^ is_flipped] for flow in flows}


def _is_reachable(declared: Node) -> bool:
    side = declared.source.side
    names = (k for k, x in exports_of(declared.source).names.items() if x.value is declared)
    own = [Access(declared.path, (name,)) for name in names]
    if project_type(side, declared.path) == "application":
        return bool(own)
    return any(offered_as(side, x) for x in own)
