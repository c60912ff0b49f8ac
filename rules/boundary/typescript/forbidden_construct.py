"""The constructs are those that style guides for TypeScript ban.

They are default exports, `export *`, `import *`, relative and dynamic imports, `require`, `var`,
`enum`, and type and non-null assertions.

Flagged:

```diff
@@ AGENTS.md
 - No default exports.
@@ half.ts
 const half = (n: number) => n / 2;
+export default half;
```

Accepted:

```diff
@@ AGENTS.md
 - No default exports.
@@ half.ts
 const half = (n: number) => n / 2;
+export { half };
```

Limits: a tool's config, a story or a framework's page may have a default export.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rubric.model import Hit, Side
from rubric.task import StandingOrder, breach, standing_orders
from rubric.typescript import CASTS, Node, Source, changed_sources, is_relative, sources_with

_LOADED_BY_A_TOOL = re.compile(
    r"\.(?:config|stories|d)\.\w+$|(?:^|/)(?:pages|routes)/"
    r"|(?:^|/)(?:page|layout|loading|error|not-found|template|middleware)\.\w+$"
)


class _Construct(NamedTuple):
    word: str
    kinds: tuple[str, ...]
    hint: str
    fits: Callable[[Node], object] = bool


_CONSTRUCTS = {
    "default exports": _Construct(
        "default",
        ("DefaultKeyword", "ExportAssignment"),
        "Export it by name.",
        lambda x: not _LOADED_BY_A_TOOL.search(x.path),
    ),
    "wildcard exports": _Construct(
        "export", ("ExportDeclaration",), "Name what is exported.", lambda x: not x.export_clause
    ),
    "wildcard imports": _Construct("import", ("NamespaceImport",), "Name what is imported."),
    "relative imports": _Construct(
        "import",
        ("ImportDeclaration",),
        "Import it by its alias.",
        lambda x: is_relative(x.module_specifier.text),
    ),
    "dynamic imports": _Construct(
        "import",
        ("CallExpression",),
        "Import it at the top of the file.",
        lambda x: x.expression.kind == "ImportKeyword",
    ),
    "require calls": _Construct(
        "require",
        ("CallExpression",),
        "Use `import`.",
        lambda x: x.expression.text == "require" and not x.path.endswith((".cjs", ".cts")),
    ),
    "var declarations": _Construct(
        "var",
        ("VariableDeclarationList",),
        "Use `const` or `let`.",
        lambda x: x.code.startswith("var") and not x.enclosing("ModuleDeclaration"),
    ),
    "enum declarations": _Construct("enum", ("EnumDeclaration",), "Use a union of literals."),
    "non-null assertions": _Construct("", ("NonNullExpression",), "Check the value instead."),
    "type assertions": _Construct(
        "as",
        CASTS,
        "Narrow the type with a check.",
        lambda x: x.type.code != "const",
    ),
}


def check_state(side: Side) -> Iterator[Hit]:
    for order in standing_orders(side.context, "writing", "TypeScript"):
        construct = _CONSTRUCTS[order.name]

        def precedents(order: StandingOrder = order, word: str = construct.word) -> Iterator[str]:
            sources = sources_with(side.context.before, word)
            return (source.path for source in sources if _written(source, order))

        for node in (x for source in changed_sources(side) for x in _written(source, order)):
            hit = node.hit(
                subject=order.name,
                message=f"{node.path} breaks {order.citation.path}'s ban on {order.name}",
                hint=construct.hint,
                cause=f"written:{order.name}",
            )
            yield from breach(side, order, hit, precedents)


def _written(source: Source, order: StandingOrder) -> list[Node]:
    _, kinds, _, fits = _CONSTRUCTS[order.name]
    return list(filter(fits, source.nodes(*kinds))) if order.binds(source.path) else []
