"""Which declaration in its own file a name refers to, and where a variable is read and set."""

from collections import defaultdict

from rubric.model.context import memoized
from rubric.typescript.syntax.nodes import ACCESSES, FUNCTIONS, ITEM_LOOPS, LOOPS, TYPES, Node
from rubric.typescript.syntax.source import Source

IMPORTED = ("ImportClause", "NamespaceImport", "ImportSpecifier", "ImportEqualsDeclaration")
VARIABLES = ("VariableDeclaration", "Parameter", "BindingElement")
_DECLARATIONS = (
    *VARIABLES,
    *IMPORTED,
    *("FunctionDeclaration", "ClassDeclaration", "EnumDeclaration", "ModuleDeclaration"),
    *("FunctionExpression", "ClassExpression", *TYPES),
)
_VAR_SCOPES = (*FUNCTIONS, "SourceFile", "ModuleBlock")
_SCOPES = (*_VAR_SCOPES, *LOOPS, "Block", "CaseBlock", "CatchClause")
_PATTERNS = (
    *("ArrayLiteralExpression", "ObjectLiteralExpression", "SpreadElement", "SpreadAssignment"),
    *("PropertyAssignment", "ShorthandPropertyAssignment"),
)
_COMPARISONS = ("==", "===", "!=", "!==", "<=", ">=")


def binding(name: Node) -> Node | None:
    """Return the declaration of an identifier. None for a global, and for any other node."""
    if name.kind != "Identifier":
        return None
    declared = _declared(name.source).get(name.text, {})
    return next((declared[x] for x in name.ancestors() if x in declared), None)


def local_function(name: Node) -> Node | None:
    """Return the function of its own file that a name is declared as."""
    declared = binding(name)
    function = declared and (declared.initializer or declared)
    return function if function and function.kind in FUNCTIONS else None


def top_level(source: Source, name: str) -> Node | None:
    """Return the declaration of a name at the top of a file."""
    return _declared(source).get(name, {}).get(source.root)


def uses(declaration: Node) -> list[Node]:
    """Return the identifiers in its file that read or set what a declaration names."""
    candidates = _references(declaration.source).get(declaration.label, ())
    return [x for x in candidates if binding(x) is declaration]


def assignments(declaration: Node) -> list[Node]:
    """Return the expressions and loops that set a variable after its declaration."""
    return list(filter(None, map(assignment_to, uses(declaration))))


def assignment_to(target: Node) -> Node | None:
    """Return the assignment, increment or loop that sets an expression, in a pattern too."""
    while (holder := target.holder).kind in _PATTERNS:
        target = holder
    if holder.kind in ITEM_LOOPS:
        return holder if holder.initializer is target else None
    is_assignment = holder.operator.endswith("=") and holder.operator not in _COMPARISONS
    is_set = holder.left.bare is target if is_assignment else holder.operator in ("++", "--")
    return holder if is_set else None


@memoized
def changed_properties(source: Source) -> dict[Node, None]:
    """Return the properties that a file sets or deletes, in order."""
    found = source.nodes(*ACCESSES)
    return dict.fromkeys(
        x for x in found if x.holder.kind == "DeleteExpression" or assignment_to(x)
    )


def whole_declaration(element: Node) -> Node:
    """Return the variable or parameter whose pattern an element is in."""
    return next(x for x in element.lineage() if x.kind in ("VariableDeclaration", "Parameter"))


def declaring_statement(declared: Node) -> Node:
    """Return what carries a declaration's `export` and its comments."""
    return declared.holder.holder if declared.kind == "VariableDeclaration" else declared


def is_reference(name: Node) -> bool:
    """Tell an identifier that is looked up from one that declares, labels or names a member."""
    holder = name.parent
    if holder is None or holder.kind == "ShorthandPropertyAssignment":
        return True
    if holder.kind == "ExportSpecifier":
        declaration = holder.enclosing("ExportDeclaration")
        is_own = not (declaration and declaration.module_specifier)
        return is_own and name is holder.taken
    if holder.kind == "QualifiedName":
        return name is holder.left
    return name not in (holder.name, holder.property_name, holder.jump_label)


@memoized
def _references(source: Source) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for name in filter(is_reference, source.nodes("Identifier")):
        found[name.text].append(name)
    return found


@memoized
def _declared(source: Source) -> dict[str, dict[Node | None, Node]]:
    """By name and scope. A value wins over a type, and a body over its overloads."""
    found: dict[str, dict[Node | None, Node]] = defaultdict(dict)
    for node in source.nodes(*_DECLARATIONS):
        if node.name and node.name.kind == "Identifier":
            declared = found[node.name.text]
            rival = declared.get(scope := _scope_of(node))
            if not rival or rival.kind in TYPES or (rival.kind == node.kind and node.body):
                declared[scope] = node
    return found


def _scope_of(declaration: Node) -> Node | None:
    if declaration.kind in ("FunctionExpression", "ClassExpression"):
        return declaration
    if declaration.kind in VARIABLES and (holder := whole_declaration(declaration).parent):
        if holder.kind != "VariableDeclarationList":
            return holder
        if holder.code.startswith("var"):
            return declaration.enclosing(*_VAR_SCOPES)
    return declaration.enclosing(*_SCOPES)
