"""What a name means: a declaration in the project, or something of a library."""

from rubric.model.context import memoized
from rubric.typescript.semantic.files import is_installed
from rubric.typescript.semantic.imports import specifier_of
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.program import program_of
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.queries import query
from rubric.typescript.syntax.bindings import (
    IMPORTED,
    VARIABLES,
    assignment_to,
    assignments,
    binding,
    declaring_statement,
    top_level,
    whole_declaration,
)
from rubric.typescript.syntax.flow import returned
from rubric.typescript.syntax.nodes import ACCESSES, CALLS, CLASSES, FUNCTIONS, ITEM_LOOPS, Node

_ALIAS = 1 << 21
_GLOBAL_OBJECTS = ("globalThis", "window", "global", "self")
_KEEP_THEIR_TYPE = ("Promise", "Awaited", "Readonly", "Partial", "Required", "Pick", "Omit")
_KEEP_THEIR_ARGUMENT = ("util.promisify", "Object.freeze")


@query
def declaration(node: Node) -> Node | None:
    """Return where in the project a name or a member is declared, past imports and exports."""
    node = node.bare
    if node.kind == "Identifier":
        own = binding(node)
        specifier = own and import_of(own)
        path = specifier and module_path(node.source.side, node.path, specifier.text)
        return _exported(own, path) or _by_compiler(node) or own if own and path else own
    if node.kind in ("PropertyAccessExpression", "QualifiedName"):
        return _by_compiler(node.name or node.right)
    return None


@query
def library_name(node: Node) -> str | None:
    """Return what an expression is in a library's terms, however it was imported or passed on.

    A global is `eval` or `JSON.parse`. An import is `child_process.exec`, `fs.promises.rm` or
    `axios`: a default export is its module. What a call or a class gives ends in `()`, as in
    `axios.create().get` and `pg.Pool().query`. So does a value that is annotated with that class.
    """
    node = node.bare
    if specifier := specifier_of(node):
        return _module_name(specifier)
    if node.kind == "Identifier":
        found = declaration(node)
        return _declared_name(found) if found else node.text
    if node.kind in ACCESSES:
        if owner := library_name(node.expression):
            return _member(owner, node.label) if node.label else None
        return _declared_name(found) if (found := declaration(node)) else None
    if node.kind in CALLS:
        return _result_name(node)
    if node.kind == "AwaitExpression":
        return library_name(node.expression)
    if node.kind == "QualifiedName":
        return (owner := library_name(node.left)) and _member(owner, node.right.text)
    return None


@query
def imported_name(node: Node) -> str | None:
    """Return the library's name for what its own file imports or makes. This loads no program."""
    node = node.bare
    if specifier := specifier_of(node):
        return _module_name(specifier)
    if node.kind in (*ACCESSES, *CALLS):
        owner = imported_name(node.expression)
        if node.kind in ACCESSES:
            return _member(owner, node.label) if owner and node.label else None
        if owner in _KEEP_THEIR_ARGUMENT and node.arguments:
            return imported_name(node.arguments[0])
        return owner and f"{owner}()"
    declared = binding(node)
    if declared and (specifier := import_of(declared)):
        return _declared_name(declared) if _module_name(specifier) else None
    value = sole_value(declared) if declared else None
    return imported_name(value) if value else None


def called_name(call: Node) -> str | None:
    """Return the library's name for what a call, a `new` or a tagged template runs."""
    return library_name(call.expression or call.tag)


def calls_library(node: Node, *names: str) -> bool:
    """Tell whether it is a call of one of these, by its own last word. Others load no program."""
    word = node.expression.bare.label if node.kind == "CallExpression" else None
    return any(x.rpartition(".")[2] == word for x in names) and called_name(node) in names


@query
def callee(call: Node) -> Node | None:
    """Return the function of the project that a call runs, or that an expression names."""
    node = (call.expression if call.kind in CALLS else call).bare
    found = node if node.kind in FUNCTIONS else declaration(node)
    if found and found.kind in CLASSES:
        return next((x for x in found.members if x.kind == "Constructor" and x.body), None)
    if found and found.kind not in FUNCTIONS:
        value = sole_value(found)
        return callee(value.bare) if value and value.bare.kind not in CALLS else None
    return found if found and found.body else None


def sole_value(declared: Node) -> Node | None:
    """Return the expression that a variable or a property is given, if it is given only one."""
    values = values_of(declared)
    return values[0] if len(values) == 1 else None


def values_of(declared: Node) -> list[Node | None]:
    """Return all that a variable or a property is given. None is a value that is not in sight."""
    given: list[Node | None] = [declared.initializer] if declared.initializer else []
    if declared.kind == "VariableDeclaration":
        is_own = bool(declared.parent and declared.parent.is_const and given)
        in_header = declared.holder.holder.kind in ITEM_LOOPS
        given += [None] if in_header or declared.holder.kind == "CatchClause" else []
        return given if is_own else [*given, *map(_assigned, assignments(declared))]
    if declared.kind in VARIABLES:
        return [None, *given, *map(_assigned, assignments(declared))]
    if declared.kind == "ShorthandPropertyAssignment":
        return [declared.name]
    if declared.kind == "ExportAssignment":
        return [declared.expression]
    # In JavaScript, the first assignment to `this.name` declares it.
    name = declared.left.label if declared.kind == "BinaryExpression" else declared.label
    if declared.kind in ("PropertyDeclaration", "BinaryExpression") and (
        owner := declared.enclosing(*CLASSES)
    ):
        return [*given, *map(_assigned, _stores(owner).get(name, ()))]
    return [declared.right] if declared.kind == "BinaryExpression" else given


def _assigned(assignment: Node) -> Node | None:
    is_plain = assignment.operator in ("=", "??=", "||=")
    return assignment.right if is_plain and assignment.left.bare.label else None


@memoized
def _stores(owner: Node) -> dict[str, list[Node]]:
    """Map each property of a class to the assignments to it through `this`."""
    found: dict[str, list[Node]] = {}
    for this in owner.walk("ThisKeyword"):
        if this.holder.kind in ACCESSES and (assignment := assignment_to(this.holder)):
            found.setdefault(this.holder.label, []).append(assignment)
    return found


def _exported(imported: Node, path: str) -> Node | None:
    """Find a name that its file declares with `export`, which needs no project to be loaded."""
    source = project_of(imported.source.side).source(path)
    if imported.kind != "ImportSpecifier" or source is None:
        return None
    found = top_level(source, imported.taken.text)
    return found if found and declaring_statement(found).has("export") else None


def _by_compiler(name: Node) -> Node | None:
    program = program_of(name)
    symbol = program.ask("getSymbolAtLocation", location=name)
    if symbol and symbol["flags"] & _ALIAS:
        symbol = program.ask("getAliasedSymbol", symbol=symbol["reference"])
    handles = (symbol or {}).get("declarations") or ()
    found = [x for x in map(program.node, handles) if x and not is_installed(x.path)]
    return max(found, key=lambda x: (bool(x.body), bool(x.initializer)), default=None)


def import_of(declared: Node) -> Node | None:
    """Return the specifier of the import or `require` that makes a declaration."""
    if declared.kind in IMPORTED:
        return specifier_of(declared.enclosing("ImportDeclaration") or declared)
    value = whole_declaration(declared).initializer if declared.kind in VARIABLES else None
    return specifier_of(value.bare) if value else None


@query
def _declared_name(declared: Node) -> str | None:
    if declared.kind in IMPORTED:
        module = _module_name(specifier) if (specifier := import_of(declared)) else None
        if module and declared.kind == "ImportSpecifier":
            return _member(module, declared.taken.text)
        return module
    if declared.kind == "BindingElement":
        pattern, key = declared.holder, declared.taken.label
        is_member = pattern.kind == "ObjectBindingPattern" and not declared.dot_dot_dot_token
        owner = _declared_name(pattern.holder) if is_member and key else None
        return _member(owner, key) if owner else None
    values = [x for x in values_of(declared) if not (x and x.code in ("null", "undefined"))]
    names = {library_name(value) if value else None for value in values}
    if len(names) == 1 and (name := names.pop()):
        return name
    return None if declared.kind in FUNCTIONS else _instance_name(declared.type)


def _instance_name(annotation: Node | None) -> str | None:
    if annotation is None:
        return None
    if annotation.kind == "UnionType":
        named = [x for x in annotation.types if x.code not in ("null", "undefined")]
        return _instance_name(named[0]) if len(named) == 1 else None
    if annotation.kind == "TypeQuery":
        return library_name(annotation.expr_name)
    name = library_name(annotation.type_name) if annotation.type_name else None
    if annotation.type_arguments and name in (*_KEEP_THEIR_TYPE, "ReturnType"):
        inner = _instance_name(annotation.type_arguments[0])
        return f"{inner}()" if inner and name == "ReturnType" else inner
    return f"{name}()" if name and name != "Record" else None


def _result_name(call: Node) -> str | None:
    name = library_name(call.expression)
    if name in _KEEP_THEIR_ARGUMENT and call.arguments:
        return library_name(call.arguments[0])
    if name:
        return name.removesuffix(".bind") if name.endswith(".bind") else f"{name}()"
    if call.kind == "NewExpression" or not (function := callee(call)):
        return None
    names = set(map(library_name, returned(function)))
    return _instance_name(function.type) or (names.pop() if len(names) == 1 else None)


def _module_name(specifier: Node) -> str | None:
    side = specifier.source.side
    if specifier.text.startswith(".") or module_path(side, specifier.path, specifier.text):
        return None
    name = specifier.text.removeprefix("node:")
    return name.replace("/", ".") if name.endswith("/promises") else name


def _member(owner: str, name: str) -> str:
    if owner in _GLOBAL_OBJECTS:
        return name
    return owner if name == "default" else f"{owner}.{name}"
