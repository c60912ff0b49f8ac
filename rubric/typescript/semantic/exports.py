"""What a module exports, as ESM or as CommonJS. This loads no program."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.imports import specifier_of
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.bindings import IMPORTED, VARIABLES, binding, is_reference
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, Node
from rubric.typescript.syntax.source import Source

WHOLE = "*"
_ASSIGNS_WHOLE = regex(r"export\s*=")
_COMMON = ("module.exports", "exports")


class Link(NamedTuple):
    specifier: Node
    name: str
    """In that module, or `WHOLE`."""


class Export(NamedTuple):
    place: Node
    """What exports it."""
    value: Node | None = None
    """A declaration or an expression of the same file, or the root of a whole module."""
    link: Link | None = None


@dataclass
class Exports:
    names: dict[str, Export] = field(default_factory=dict)
    """What `module.exports` is given as a whole counts as `default`."""
    stars: list[Node] = field(default_factory=list)
    """The specifiers of modules whose names are all passed on."""
    is_open: bool = False
    """There may be other names."""
    is_common: bool = False


@memoized
def exports_of(source: Source) -> Exports:
    found = Exports()
    for statement in source.root.statements:
        _read_statement(statement, found)
    if "exports" in source.text and not (found.names or found.stars):
        for node in source.nodes("Identifier", "PropertyAccessExpression"):
            if _is_exports_object(node):
                _read_common(node, found)
    return found


def export_named(source: Source, name: str) -> Export | None:
    """Follow a name to the file that declares it. Out of sight, it has no value."""
    return _followed(source, name, set())


def exported_names(source: Source) -> list[str]:
    """Return a module's own names, and those that it passes on from the project's others."""
    sources, names = [source], dict[str, None]()
    for each in sources:
        own = exports_of(each)
        names |= {x: None for x in own.names if x != "default" or each is source}
        sources += [x for x in map(loaded_by, own.stars) if x and x not in sources]
    return list(names)


def loaded_by(specifier: Node) -> Source | None:
    side = specifier.source.side
    return project_of(side).source(module_path(side, specifier.path, specifier.text) or "")


def link_of(node: Node) -> Link | None:
    """Return what a declaration or an expression takes from another module."""
    node = node.bare
    if node.kind in IMPORTED:
        specifier = specifier_of(node.enclosing("ImportDeclaration") or node)
        name = node.taken.text if node.kind == "ImportSpecifier" else WHOLE
        name = "default" if node.kind == "ImportClause" else name
        return Link(specifier, name) if specifier else None
    if node.kind == "CallExpression" and node.expression.kind != "ImportKeyword":
        return Link(specifier, WHOLE) if (specifier := specifier_of(node)) else None
    if node.kind in ("Identifier", "VariableDeclaration"):
        given = binding(node) if node.kind == "Identifier" else node.initializer
        is_plain = given and given.kind not in ("Identifier", "Parameter") and not given.holds(node)
        return link_of(given) if given and is_plain else None
    if node.kind not in ("BindingElement", "PropertyAccessExpression"):
        return None
    owner = node.expression or node.holder.holder
    whole = None if owner.kind == "BindingElement" or node.dot_dot_dot_token else _whole(owner)
    return Link(whole, node.taken.text) if whole else None


def _whole(node: Node) -> Node | None:
    """Return the specifier of the module that an expression is, or that a variable holds."""
    declared = binding(node) if node.kind == "Identifier" else node
    given = declared and (declared.initializer or declared).bare
    link = link_of(given) if given and given.kind in (*IMPORTED, "CallExpression") else None
    return link.specifier if link and link.name == WHOLE else None


def _followed(source: Source, name: str, seen: set[tuple[Source, str]]) -> Export | None:
    if (source, name) in seen:
        return None
    seen.add((source, name))
    own = exports_of(source)
    if export := own.names.get(name):
        if not (export.link and (target := loaded_by(export.link.specifier))):
            return export
        inner, wanted = exports_of(target), export.link.name
        if inner.is_common and wanted in (WHOLE, "default"):
            wanted = "default" if "default" in inner.names else WHOLE
        if wanted == WHOLE:
            return Export(export.place, target.root)
        return _followed(target, wanted, seen)
    unsure = Export(source.root) if own.is_open else None
    for star in own.stars if name != "default" or own.is_common else ():
        path = module_path(source.side, source.path, star.text)
        text = source.side.tree.text(path) if path else None
        if text is None or name in text or "export *" in text or "exports" in text:
            target = loaded_by(star)
            found = _followed(target, name, seen) if target else Export(star)
            if found and (found.value or found.link):
                return found
            unsure = unsure or found
    return unsure


def _read_statement(statement: Node, found: Exports) -> None:
    if statement.kind == "ExportDeclaration":
        clause, specifier = statement.export_clause, specifier_of(statement)
        if specifier and not clause:
            found.stars.append(specifier)
        elif specifier and clause.kind == "NamespaceExport":
            found.names[clause.label] = Export(clause, link=Link(specifier, WHOLE))
        for item in clause.elements if clause else ():
            local = item.taken
            passed = specifier and Export(item, link=Link(specifier, local.text))
            found.names[item.label] = passed or _given(item, local)
    elif statement.kind == "ExportAssignment" and _ASSIGNS_WHOLE.match(statement.code):
        _read_whole(statement, statement.expression, found)
    elif statement.kind == "ExportAssignment":
        found.names["default"] = _given(statement, statement.expression)
    elif statement.has("default"):
        found.names["default"] = Export(statement, statement)
    elif statement.has("export"):
        for declared in _declarations(statement):
            # Of a type and a value that share a name, the value stands for both.
            found.names[declared.label] = Export(declared, binding(declared.name) or declared)


def _declarations(statement: Node) -> Iterator[Node]:
    if statement.kind != "VariableStatement":
        yield from [statement] if statement.name else []
        return
    for variable in statement.declaration_list.declarations:
        held = (variable, *variable.name.walk(*VARIABLES))
        yield from (x for x in held if x.name and x.name.kind == "Identifier")


def _given(place: Node, value: Node) -> Export:
    if link := link_of(value):
        return Export(place, link=link)
    return Export(place, binding(value) if value.kind == "Identifier" else value)


def _is_exports_object(node: Node) -> bool:
    if node.label != "exports" or node.code not in _COMMON:
        return False
    name = node.expression or node
    return is_reference(name) and not binding(name)


def _read_common(target: Node, found: Exports) -> None:
    found.is_common, holder = True, target.holder
    if holder.operator == "=" and holder.left is target:
        if target.code == "module.exports":
            _read_whole(holder, holder.right, found)
    elif holder.kind != "PropertyAccessExpression":
        found.is_open = True
    elif holder.holder.operator == "=" and holder.holder.left is holder:
        found.names[holder.label] = _given(holder, holder.holder.right)


def _read_whole(place: Node, value: Node, found: Exports) -> None:
    found.is_common = True
    while value.operator == "=":
        value = value.right
    if specifier := _whole(value.bare):
        found.stars.append(specifier)
    elif value.bare.kind != "ObjectLiteralExpression":
        found.names["default"] = export = _given(place, value)
        is_plain = export.value and export.value.kind in FUNCTIONS and value.kind not in CLASSES
        found.is_open |= not is_plain or value.kind == "Identifier"
    for entry in value.bare.properties:
        if entry.kind == "SpreadAssignment" and (specifier := _whole(entry.expression)):
            found.stars.append(specifier)
        elif entry.label:
            found.names[entry.label] = _given(entry, entry.entry_value)
        else:
            found.is_open = True
