"""The code in which a patch can cause a fault, including that which it does not touch."""

import ast
from collections.abc import Iterator, KeysView
from typing import NamedTuple, cast

from rubric.facts.definitions import Definition
from rubric.model.context import Context, Side, memoized
from rubric.python.semantic.classes import Class
from rubric.python.semantic.edits import (
    affected_lines,
    edits_in,
    functions_of,
    module_edits,
    nodes_of,
)
from rubric.python.semantic.project import Module, changed_modules, project_of
from rubric.python.semantic.search import FEW_FILES
from rubric.python.semantic.writes import may_assign
from rubric.python.syntax.definitions import definitions_of
from rubric.python.syntax.nodes import statements_in

_MOST_FILES = 60
_CONSTRUCTORS = ("__init__", "__new__")


class Altered(NamedTuple):
    """A name whose users may no longer work, and the class or module that has it."""

    name: str
    owner: str


def reached_modules(side: Side) -> list[Module]:
    """Return the changed modules, and those that name a definition that was edited or removed."""
    return list(project_of(side).index.modules(reached_paths(side)))


@memoized
def reached_paths(side: Side) -> KeysView[str]:
    """Return the paths of `reached_modules`, which can be sifted before anything is parsed."""
    project, context = project_of(side), side.context
    users = (x for words in _edited_names(context) for x in project.index.files_with(*words))
    included = (path for path in users if not context.is_excluded(path))
    return dict.fromkeys((*(x.path for x in project.changed), *included)).keys()


@memoized
def _edited_names(context: Context) -> list[tuple[str, ...]]:
    """For each edited definition, the words that any module that uses it must contain."""
    found = []
    for before in (x for x in changed_modules(context.before) if not x.is_test):
        package = () if "." in before.name else (before.name,)
        for edit in edits_in(before):
            names = edit.label.split(".") if edit.kind in ("function", "constant") else [""]
            if names[0] in before.globals:
                found.append(
                    (*names[: -1 if edit.owner and edit.name[:2] == "__" else None], *package)
                )
    return list(dict.fromkeys(found))


@memoized
def lost_members(context: Context) -> list[Altered]:
    """Return the members that a class had, itself or through a base that it has dropped."""
    found = []
    for old, new in _edited_classes(context):
        if list(map(ast.dump, old.node.bases)) != list(map(ast.dump, new.node.bases)):
            names = {name for cls in old.project_mro for name in cls.names} - new.member_names
        else:
            names = {x for x in (*old.declared, *edited_stores(old)) if not new.sets(x)}
        found += [Altered(x, new.name) for x in sorted(names) if x[-2:] != "__"]
    return found


def edited_stores(cls: Class) -> set[str]:
    """Return the attributes that a class's edited methods assign to. It can lose no other."""
    source = cls.module.source
    methods = source.functions_on(affected_lines(cls.module))
    return {name for x in methods for name in may_assign(source, x) if name in cls.stores}


@memoized
def altered_interfaces(context: Context) -> list[Altered]:
    """Return the functions whose header changed, and the classes and fields whose types did."""
    found = []
    for before, module, *_ in module_edits(context):
        home = module.name.rpartition(".")[2]
        for edit in edits_in(module) if before else ():
            was, now = ("".join(map(_interface, nodes_of(x))) for x in (edit.old, edit.new))
            *_, outer, owner = home, home, *filter(None, edit.owner.split("."))
            is_field = edit.kind == "constant" and bool(edit.owner)
            is_constructor = edit.name in _CONSTRUCTORS
            if was != now and (is_field or (is_constructor and was and now)):
                found.append(Altered(owner, outer))
            if was != now and was and (now or is_field) and not is_constructor:
                found.append(Altered(edit.name, owner))
            old, new = (_declared_on_self(x) if edit.owner else {} for x in (edit.old, edit.new))
            found += [Altered(x, owner) for x in old if x in new and old[x] != new[x]]
    kept = (x for x in found if project_of(context.before).index.files_with(x.name))
    return list(dict.fromkeys(kept))


@memoized
def users_of(context: Context, altered: Altered) -> list[Module]:
    """Return the modules that may use a name. A common one must be there with its owner."""
    project = project_of(context.after)
    paths = project.index.files_with(altered.name)
    if len(paths) > FEW_FILES:
        near = {*project.index.files_with(altered.owner), *context.after.changed}
        paths = sorted(near.intersection(paths), key=lambda x: (x not in context.after.changed, x))
    return list(project.included(paths[:_MOST_FILES]))


def _declared_on_self(method: Definition | None) -> dict[str, str]:
    statements = (x for node in functions_of(method) for x in statements_in(node.body))
    return {
        x.target.attr: ast.dump(x.annotation)
        for x in statements
        if isinstance(x, ast.AnnAssign) and isinstance(x.target, ast.Attribute)
    }


def _interface(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            parts = (node.args, *node.decorator_list, *filter(None, [node.returns]))
            return type(node).__name__ + "".join(map(ast.dump, parts))
        case ast.AnnAssign(annotation=declared, value=value):
            return f"{ast.dump(declared)} {value is None}"
    return ""


def _edited_classes(context: Context) -> Iterator[tuple[Class, Class]]:
    for before, after, _added, removed_lines in module_edits(context):
        names = (x.label if x.kind == "class" else x.owner for x in edits_in(after))
        if not (before and removed_lines):
            continue
        for name in dict.fromkeys(names):
            outer, _, last = name.rpartition(".")
            old, new = (
                definitions_of(x.source).get((outer, last, "class")) for x in (before, after)
            )
            if old and new:
                yield (
                    Class(before, cast(ast.ClassDef, old.nodes[0])),
                    Class(after, cast(ast.ClassDef, new.nodes[0])),
                )
