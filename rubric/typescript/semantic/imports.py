"""What a file imports, and where that leads."""

from typing import NamedTuple

from rubric.model.context import memoized
from rubric.typescript.semantic.entry_points import SUFFIX
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import STRINGS, Node
from rubric.typescript.syntax.source import Source

_STATEMENTS = ("ImportDeclaration", "ExportDeclaration", "ImportEqualsDeclaration")


class Imported(NamedTuple):
    node: Node
    """The statement, or the call of `require` or `import`."""
    specifier: Node

    @property
    def is_for_types(self) -> bool:
        """It is marked `type`, as a whole or in each of its names."""
        clause = self.node.import_clause or self.node
        names = (clause.named_bindings or clause.export_clause or clause).elements
        in_each = bool(names) and not clause.name and all(x.is_type_only for x in names)
        return self.node.kind in _STATEMENTS and (clause.is_type_only or in_each)


@memoized
def imports_in(source: Source) -> list[Imported]:
    found = ((x, specifier_of(x)) for x in source.nodes(*_STATEMENTS, "CallExpression"))
    return [Imported(node, specifier) for node, specifier in found if specifier]


def specifier_of(node: Node) -> Node | None:
    """Return the string that an import or export statement, `require()` or `import()` loads."""
    found = node.module_specifier or (node.module_reference and node.module_reference.expression)
    if node.kind == "CallExpression" and node.arguments and _loads(node.expression):
        found = node.arguments[0]
    return found if found and found.kind in STRINGS else None


def resolved_path(specifier: Node) -> str | None:
    """Return the project's own code or JSON that an import loads. No program is loaded."""
    path = module_path(specifier.source.side, specifier.path, specifier.text)
    return path if path and (SUFFIX.search(path) or path.endswith(".json")) else None


def _loads(function: Node) -> bool:
    if function.kind != "Identifier" or function.text != "require":
        return function.kind == "ImportKeyword"
    made = (declared := binding(function)) and declared.initializer
    return not declared or bool(
        made and made.expression and made.expression.label == "createRequire"
    )
