"""The name may be a global such as `console.log` or `process.env`, a package's, or the type `any`.

Flagged:

```diff
@@ AGENTS.md
 - Never use `console.log`.
@@ save.ts
 export const saved = true;
+console.log("saved");
```

Accepted:

```diff
@@ AGENTS.md
 - Never use `console.log`.
@@ save.ts
 export const saved = true;
+console.error("not saved");
```

Limits: a function of the project is known by its name alone.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.task import StandingOrder, breach, standing_orders
from rubric.typescript import (
    CALLS,
    Node,
    Source,
    assignment_to,
    binding,
    changed_sources,
    library_name,
    sources_with,
)


def check_state(side: Side) -> Iterator[Hit]:
    for order in standing_orders(side.context, "using", "TypeScript"):

        def precedents(order: StandingOrder = order) -> Iterator[str]:
            sources = sources_with(side.context.before, order.word)
            return (source.path for source in sources if _uses(source, order))

        for node in (x for source in changed_sources(side) for x in _uses(source, order)):
            user = node.whereabouts
            hit = node.hit(
                subject=order.label,
                message=f"{user} uses {order.label}, which {order.citation.path} forbids",
                hint="Use what the instructions recommend in its place.",
                cause=f"used:{order.name}",
                explains=(f"evasion:{node.path}:{node.line}",) * (node.kind == "AnyKeyword"),
            )
            yield from breach(side, order, hit, precedents)


def _uses(source: Source, order: StandingOrder) -> list[Node]:
    if order.word not in source.text or not order.binds(source.path):
        return []
    if order.name in ("any", "as any"):
        found = source.nodes("AnyKeyword")
        return [x for x in found if order.name == "any" or _is_cast(x)]
    name = order.name.removesuffix("()")
    names = (x for x in source.nodes("Identifier") if x.text == order.word)
    reads = (x.holder if _is_member(x) else x for x in names)
    return [x for x in reads if _is_read(x) and _is_meant(x, name, bare_only=name != order.name)]


def _is_cast(keyword: Node) -> bool:
    return bool(keyword.parent and keyword.parent.kind == "AsExpression")


def _is_member(name: Node) -> bool:
    is_access = name.holder.kind in ("PropertyAccessExpression", "QualifiedName")
    return is_access and name in (name.holder.name, name.holder.right)


def _is_read(node: Node) -> bool:
    """A ban on `process.env` is about where settings are read, not about a test that sets one."""
    holder = node.holder
    is_set = assignment_to(holder if holder.expression is node else node)
    is_deleted = holder.holder.kind == "DeleteExpression"
    return not (is_set or is_deleted) and node not in (holder.name, holder.property_name)


def _is_meant(node: Node, name: str, *, bare_only: bool) -> bool:
    call = node.holder if node.holder.expression is node else None
    if bare_only and not (call and call.kind in CALLS and not call.arguments):
        return False
    if name.startswith("*."):
        own = binding(node)
        return not own or own.kind == "ImportSpecifier"
    return (library_name(node) or "").lower() == name.lower()
