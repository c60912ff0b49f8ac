"""The imports that lead to no file of the tree, and what can vouch for them."""

import re

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.files import DECLARATION_FILES
from rubric.typescript.semantic.imports import Imported, imports_in
from rubric.typescript.semantic.modules import matched, module_path
from rubric.typescript.semantic.project import changed_sources, project_of
from rubric.typescript.syntax.nodes import Node

_AMBIENT = regex(r"""^\s*declare module ["']([^"']+)["']""", re.MULTILINE)


@memoized
def unresolved_imports(side: Side) -> list[Imported]:
    """Return those of the changed files, but for any whose failure is handled."""
    return [
        item
        for source in changed_sources(side)
        for item in imports_in(source)
        if not module_path(side, source.path, item.specifier.text) and not _is_optional(item.node)
    ]


def is_alias(side: Side, path: str, specifier: str) -> bool:
    config = config_for(side, path)
    aliases = config.options.get("paths", {}) if config else {}
    return bool(matched({name: None for name in aliases if name != "*"}, specifier))


def is_ambient(side: Side, specifier: str) -> bool:
    """Tell whether `declare module` stands for it. `*` alone says nothing about any name."""
    patterns = (re.escape(x).replace(r"\*", ".*") for x in _ambient_modules(side) if x != "*")
    return any(re.fullmatch(pattern, specifier) for pattern in patterns)


@memoized
def _ambient_modules(side: Side) -> list[str]:
    paths = (x for x in project_of(side).paths if x.endswith(DECLARATION_FILES))
    return [name for path in paths for name in _AMBIENT.findall(side.tree.text(path) or "")]


def _is_optional(node: Node) -> bool:
    attempt = node.enclosing("TryStatement")
    if attempt and attempt.catch_clause and attempt.try_block.holds(node):
        return not any(attempt.catch_clause.walk("ThrowStatement"))
    statement = next((x for x in node.ancestors() if x.kind.endswith("Statement")), node)
    chained = (x for x in node.ancestors() if statement.holds(x))
    return any(x.kind == "PropertyAccessExpression" and x.label == "catch" for x in chained)
