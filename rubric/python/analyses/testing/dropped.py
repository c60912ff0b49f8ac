"""What the product has lost, so that tests of it may go."""

import ast

from rubric.change.edits import edits_of
from rubric.change.roles import is_test_path
from rubric.facts.definitions import Definition
from rubric.model.context import Context, memoized
from rubric.python.semantic.edits import functions_of
from rubric.python.semantic.project import Module, holds_tests, module_pairs
from rubric.python.syntax.nodes import returned_values


@memoized
def dropped_words(context: Context) -> frozenset[str]:
    """Return the names and strings that the product's changed modules no longer have."""
    old: set[str] = set()
    new: set[str] = set()
    for pair in module_pairs(context):
        for module, vocabulary in zip(pair, (old, new), strict=True):
            if module and not holds_tests(module):
                vocabulary |= _offered(module)
    return frozenset(old - new)


@memoized
def lost_results(context: Context) -> frozenset[str]:
    """Return the names of the functions that gave a result, and now give none."""

    def gives_result(definition: Definition | None) -> bool:
        return any(map(returned_values, functions_of(definition)))

    def is_product(path: str) -> bool:
        return context.after.tree.is_python(path) and not is_test_path(path)

    edits = (x for x in edits_of(context) if x.how == "changed" and is_product(x.path))
    return frozenset(x.name for x in edits if gives_result(x.old) and not gives_result(x.new))


def _offered(module: Module) -> set[str]:
    source = module.source
    stored = (n for n in source.nodes(ast.Name) if isinstance(n.ctx, ast.Store))
    return {
        module.name.rpartition(".")[2],
        *(node.name for node in source.functions()),
        *(node.name for node in source.nodes(ast.ClassDef)),
        *(f"{node.arg}=" for node in source.nodes(ast.arg)),
        *(node.id for node in stored if not source.enclosing_function(node)),
        *(node.attr for node in source.nodes(ast.Attribute) if isinstance(node.ctx, ast.Store)),
        *(repr(node.value) for node in source.nodes(ast.Constant) if isinstance(node.value, str)),
    }
