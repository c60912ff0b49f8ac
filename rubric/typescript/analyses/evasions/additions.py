"""Each `any` and each assertion that a patch writes, and does not merely move or keep."""

from collections import Counter
from collections.abc import Callable

from rubric.model.context import Context, memoized
from rubric.typescript.semantic.project import changed_sources, original_of
from rubric.typescript.syntax.nodes import CASTS, Node
from rubric.typescript.syntax.source import Source

_USUAL = 3


@memoized
def added_anys(context: Context) -> list[Node]:
    return _added(context, ("AnyKeyword",), lambda x: _typed(x).label or _typed(x).code)


@memoized
def added_assertions(context: Context) -> list[Node]:
    """Return the casts but `as const`, and the `!` that denies null."""
    found = _added(context, (*CASTS, "NonNullExpression"), lambda x: x.code)
    return [x for x in found if not (x.type and x.type.code == "const")]


def is_usual(source: Source) -> bool:
    """Tell whether the file already had `any` all around."""
    old = original_of(source)
    return bool(old and len(old.nodes("AnyKeyword")) >= _USUAL)


def replaced_type(keyword: Node) -> tuple[Node, str] | None:
    """Return the declaration whose type has an `any`, and the precise type that it had."""
    declared, old = _typed(keyword), original_of(keyword.source)
    if not old or declared.kind in CASTS or not declared.type:
        return None
    same = [x for x in old.nodes(declared.kind) if x.type and _address(x) == _address(declared)]
    rewritten = [x.type for x in same if old.is_written(x.type)]
    is_precise = rewritten and not any(any(x.walk("AnyKeyword")) for x in rewritten)
    return (declared, " ".join(rewritten[0].code.split())) if is_precise else None


def _added(context: Context, kinds: tuple[str, ...], key: Callable[[Node], str]) -> list[Node]:
    def written(sources: list[Source]) -> list[tuple[Node, str]]:
        nodes = (x for source in sources for x in source.nodes(*kinds) if source.is_written(x))
        return [(x, "".join(key(x).split())) for x in nodes]

    new, found = written(changed_sources(context.after)), []
    old = written(changed_sources(context.before)) if new else []
    kept = Counter(text for _, text in old)
    # An edit inside a cast, or a new name for what has the type, adds nothing either.
    now = Counter((x.path, x.definition_name, x.kind) for x, _ in new)
    more = now - Counter((x.path, x.definition_name, x.kind) for x, _ in old)
    for node, text in new:
        kept[text] -= 1
        if kept[text] < 0 and more[node.path, node.definition_name, node.kind]:
            found.append(node)
    return found


def _typed(keyword: Node) -> Node:
    """Return the declaration, cast or call in whose type something is."""
    holders = (x for x in keyword.ancestors() if x.name or x.expression or x.body)
    return next(holders, keyword.holder)


def _address(declared: Node) -> list[str]:
    return [x.label for x in declared.lineage() if x.parent and x.label]
