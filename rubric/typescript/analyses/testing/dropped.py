"""What the product has lost, so that tests of it may go."""

import posixpath

from rubric.model.context import Context, Side, memoized
from rubric.typescript.semantic.project import product_sources
from rubric.typescript.syntax.bindings import declaring_statement
from rubric.typescript.syntax.nodes import TEXTS
from rubric.typescript.syntax.source import Source

_MEMBERS = (
    *("MethodDeclaration", "GetAccessor", "PropertyDeclaration", "EnumMember", "ExportSpecifier"),
    *("MethodSignature", "PropertySignature", "PropertyAssignment", "ShorthandPropertyAssignment"),
)
_DECLARATIONS = (
    "FunctionDeclaration",
    "ClassDeclaration",
    "EnumDeclaration",
    "VariableDeclaration",
)


@memoized
def dropped_words(context: Context) -> frozenset[str]:
    """Return the names and strings that the product's changed files no longer have."""
    return frozenset(_offered_by(context.before) - _offered_by(context.after))


def _offered_by(side: Side) -> set[str]:
    return {x for source in product_sources(side) for x in _offered(source)}


def _offered(source: Source) -> set[str]:
    stores = (x.left for x in source.nodes("BinaryExpression") if x.operator == "=")
    texts = source.nodes(*TEXTS, "JsxText")
    return {
        posixpath.basename(source.path).partition(".")[0],
        *(x.label for x in source.nodes(*_MEMBERS) if not x.has("private")),
        *(x.label for x in source.nodes(*_DECLARATIONS) if declaring_statement(x).has("export")),
        *(x.label for x in stores if x.kind == "PropertyAccessExpression"),
        *(repr(x.text.strip() if x.kind == "JsxText" else x.text) for x in texts),
    } - {"", "''"}
