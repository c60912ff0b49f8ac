"""Works out what an expression is, with annotations or without, and says so when it cannot."""

import ast

from rubric.python.semantic import annotations, decorators
from rubric.python.semantic.bindings import Binding, lookup, receiver_class, receiver_of, scope_of
from rubric.python.semantic.classes import Class, classes_of, named_tuple
from rubric.python.semantic.containers import taken_out
from rubric.python.semantic.dynamics import Openness, hides_construction, is_plain, openness
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.library import is_standard_name
from rubric.python.semantic.narrowing import class_changes, narrowing
from rubric.python.semantic.project import Module, Project
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import (
    Bound,
    Referent,
    definitions,
    external_name,
    followed,
    member_of,
    opened,
    qualified_name,
)
from rubric.python.semantic.signatures import is_generated, may_accept
from rubric.python.semantic.types import (
    UNKNOWN,
    ClassObject,
    Instance,
    Routine,
    Super,
    Type,
    Types,
    annotated,
    either,
    instance_of,
    instances,
    is_rebound_on_access,
    item_of,
    parent_of,
    value_of,
    with_exact,
)
from rubric.python.syntax.nodes import FUNCTIONS, Function, is_generator, returned_values

_DISPLAYS = {
    **dict.fromkeys((ast.List, ast.ListComp), "list"),
    **dict.fromkeys((ast.Dict, ast.DictComp), "dict"),
    **dict.fromkeys((ast.Set, ast.SetComp), "set"),
    ast.Tuple: "tuple",
    ast.JoinedStr: "str",
}
_HTTP_VERBS = ("request", "get", "post", "put", "patch", "delete", "head", "options")
_RESPONSE_PATCHERS = ("requests_cache", "requests_html", "cachecontrol")
_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


TYPED_BY_ARGUMENTS = (
    *("builtins.super", "builtins.type", "typing.cast"),
    *("copy.copy", "copy.deepcopy", "dataclasses.replace"),
)
"""The library calls that can give a value of the project's."""


@query(UNKNOWN)
def type_of(module: Module, node: ast.expr) -> Types:
    """Return everything that an expression may be."""
    return _narrowed(module, node, _evaluate(module, node))


def _narrowed(module: Module, node: ast.expr, kinds: Types) -> Types:
    can_narrow = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    if not can_narrow or not (found := narrowing(module, node)):
        return kinds
    # Code for a value that is of none of its declared classes does not trust the declaration.
    excluded = {cls for x in found.excluded for cls in classes_of(module, x)}
    if found.probed or (
        excluded and all(isinstance(x, Instance) and x.cls in excluded for x in kinds)
    ):
        return either([kinds, UNKNOWN])
    tested = tuple(cls and Instance(cls) for x in found.classes for cls in classes_of(module, x))
    return either([tested, tuple(filter(None, kinds)) if found.certain else kinds])


def _evaluate(module: Module, node: ast.expr) -> Types:
    match node:
        case ast.Constant(None):
            return ()
        case ast.Constant(str() | bytes() | int() | float() as value):
            return instance_of(module, f"builtins.{type(value).__name__}")
        case ast.Name():
            return _variable(module, node)
        case ast.Attribute(value, name):
            return either(member(owner, name) for owner in type_of(module, value))
        case ast.Call():
            return _call(module, node)
        case ast.Await(ast.Call(func)):
            called = type_of(module, func)
            return either(
                result(x, awaited=True) if isinstance(x, Routine) else UNKNOWN for x in called
            )
        case ast.NamedExpr(value=value):
            return type_of(module, value)
        case ast.IfExp(body=one, orelse=other):
            return either([type_of(module, one), type_of(module, other)])
        case ast.BoolOp(ast.Or(), choices):
            return either(type_of(module, choice) for choice in choices)
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return instance_of(module, "builtins.str")
        case ast.BinOp(left, ast.Div()):
            return either(_returned_by(x, "__truediv__") for x in _paths(type_of(module, left)))
        case ast.Subscript(value, index) if not isinstance(index, ast.Slice):
            return either(item_of(kind, indexed=True) for kind in type_of(module, value))
    display = _DISPLAYS.get(type(node))
    return instance_of(module, f"builtins.{display}") if display else UNKNOWN


def _paths(kinds: Types) -> Types:
    are_paths = all(isinstance(x, Instance) and x.cls.module.name == "pathlib" for x in kinds)
    return kinds if are_paths else UNKNOWN


def _variable(module: Module, node: ast.Name) -> Types:
    every = lookup(module.source, node.id, node)
    if not every:
        return _defined(module, definitions(module, node))
    # In the class body itself, a field is still what `field()` gave.
    if isinstance(scope_of(module.source, every[0].node), ast.ClassDef) and (
        isinstance(every[0].origin, ast.AnnAssign) or _is_yet_to_come(every[0], node)
    ):
        return UNKNOWN
    if new_classes := class_changes(module.source).get(every[0]):
        return instances(either(type_of(module, value) for value in new_classes))
    found = reaching(module, node)
    # The last overload in a stub does not replace those before it.
    if module.is_stub and any(isinstance(x.node, FUNCTIONS) for x in found):
        found = list(every)
    declared = [b for b in every if isinstance(b.origin, ast.AnnAssign) and b not in found]
    return _defined(module, followed(Bound(module, x) for x in (*found, *declared)))


def _is_yet_to_come(member: Binding, read: ast.Name) -> bool:
    """Until a class body has bound a name, such as a method `set`, it is the one from outside."""
    return read.lineno <= getattr(member.origin, "end_lineno", 0)


def _defined(module: Module, found: list[Referent]) -> Types:
    every = opened(module.project, found)
    return either(type_of_binding(*x) if isinstance(x, Bound) else (x,) for x in every)


def type_of_binding(module: Module, binding: Binding) -> Types:
    match binding:
        case Binding(node=ast.ClassDef() as node):
            return (ClassObject(Class(module, node), exact=True),)
        case Binding(node=ast.FunctionDef() | ast.AsyncFunctionDef() as function):
            return (Routine(module, function),)
        case Binding(node=ast.arg() as parameter):
            return _parameter(module, binding, parameter)
        case Binding(origin=ast.AnnAssign(annotation=annotation)):
            return _declared(module, annotation, binding.value)
        case Binding(value=ast.expr() as value):
            return type_of(module, value)
        case Binding(origin=ast.For() | ast.comprehension() | ast.Assign()):
            return taken_out(module, binding, type_of)
        case Binding(origin=ast.withitem(manager, target)) if target is binding.node:
            is_async = isinstance(module.source.parent(binding.origin), ast.AsyncWith)
            method = "__aenter__" if is_async else "__enter__"
            return either(
                _returned_by(x, method, awaited=is_async) for x in type_of(module, manager)
            )
        case Binding(origin=ast.ExceptHandler(type=ast.expr() as caught) as handler):
            if isinstance(module.source.parent(handler), ast.Try):
                named = caught.elts if isinstance(caught, ast.Tuple) else [caught]
                return tuple(c and Instance(c) for x in named for c in classes_of(module, x))
    return UNKNOWN


def _declared(module: Module, annotation: ast.expr, value: ast.expr | None) -> Types:
    if value and qualified_name(module, annotation) in ("typing.Final", "typing.TypeAlias"):
        return type_of(module, value)
    declared = annotated(module, annotation)
    made = type_of(module, value) if isinstance(value, ast.Call | ast.Await) else ()
    is_own = any(isinstance(x, Instance) and x.cls.in_project for x in declared)
    if is_own and value and None in made and _is_said_to_be_foreign(module, value):
        return UNKNOWN
    others = (x for x in made if isinstance(x, Instance) and _passes_for(x.cls, declared))
    return (*declared, *others) or UNKNOWN


def has_doubted_declaration(module: Module, node: ast.expr) -> bool:
    """Tell whether a variable is declared, and is given what an unread library makes."""
    found = reaching(module, node) if isinstance(node, ast.Name) else ()
    values = (x.value for x in found if isinstance(x.origin, ast.AnnAssign))
    return any(value and _is_said_to_be_foreign(module, value) for value in values)


def _is_said_to_be_foreign(module: Module, value: ast.expr) -> bool:
    """Tell whether a call's function is declared to return a class of a library."""
    call = value.value if isinstance(value, ast.Await) else value
    called = type_of(module, call.func) if isinstance(call, ast.Call) else ()
    results = ((x.module, x.function.returns) for x in called if isinstance(x, Routine))
    forms = (form for home, said in results if said for form in annotations.annotation(home, said))
    names = (external_name(*form.head) for form in forms if form.head)
    return any(name and not is_standard_name(name.partition(".")[0]) for name in names)


def _passes_for(cls: Class, declared: Types) -> bool:
    """A proxy, or a value of an unrelated class that quacks alike, keeps its own members."""
    named = [x.cls for x in declared if isinstance(x, Instance)]
    is_unrelated = not any(x in cls.mro or cls in x.mro for x in named)
    return openness(cls) is Openness.OPEN or (is_unrelated and any(x.in_project for x in named))


def _parameter(module: Module, binding: Binding, parameter: ast.arg) -> Types:
    function = binding.origin
    if not isinstance(function, FUNCTIONS):
        return UNKNOWN
    if parameter is function.args.kwarg:
        return instance_of(module, "builtins.dict")
    if parameter is function.args.vararg:
        return instance_of(module, "builtins.tuple")
    if parameter.annotation:
        return annotated(module, parameter.annotation) or UNKNOWN
    if not (owner := receiver_class(module.source, binding)):
        return UNKNOWN
    cls = Class(module, owner)
    names = decorators.decorator_names(module, function)
    if "builtins.classmethod" in names or function.name in _CLASS_METHODS:
        return (ClassObject(cls),)
    # A function in a class body that calls its first parameter something else may be a helper.
    return (Instance(cls),) if parameter.arg == "self" else UNKNOWN


def member(owner: Type | None, name: str) -> Types:
    """Return what an attribute of a value may be."""
    if isinstance(owner, Module):
        return _defined(owner, member_of(owner, name))
    if owner is None or isinstance(owner, Routine):
        return UNKNOWN
    if isinstance(owner, Instance) and name == "__class__":
        return (ClassObject(owner.cls, owner.exact),)
    skip = isinstance(owner, Super)
    classes, home = owner.cls.mro[skip:], owner.cls.owner_of(name, skip=skip)
    if not owner.cls.is_settled_by(home):
        return UNKNOWN
    if home and any(is_generated(cls, name) for cls in classes[: classes.index(home)]):
        return UNKNOWN
    found = [_class_member(home, x, owner) for x in home.body[name]] if home else []
    if isinstance(owner, Instance):
        # A subclass may put something else in the place of what its base declares.
        setters = (
            classes[: classes.index(home)] if home and _governs_stores(home, name) else classes
        )
        found += [_stored(cls.module, x) for cls in setters for x in cls.stores.get(name, ())]
    # Subclasses, and code elsewhere, may put in something of a narrower class.
    return tuple(with_exact(x, exact=False) for x in either(found) or UNKNOWN)


def is_remade_field(module: Module, node: ast.expr) -> bool:
    """Tell whether a field is read on its class, where a metaclass may have put a column for it."""
    return isinstance(node, ast.Attribute) and any(
        isinstance(owner, ClassObject)
        and not is_plain(owner.cls)
        and (home := owner.cls.owner_of(node.attr))
        and any(isinstance(x.origin, ast.AnnAssign) for x in home.body[node.attr])
        for owner in type_of(module, node.value)
    )


def _governs_stores(cls: Class, name: str) -> bool:
    """An annotation or a property says what an attribute is, whatever its class assigns to it.

    A stub's annotation does not, since a subclass may never have been checked against it.
    """
    return any(
        (isinstance(x.origin, ast.AnnAssign) and not cls.module.is_stub)
        or (isinstance(x.node, FUNCTIONS) and decorators.is_property(cls.module, x.node))
        for x in cls.body[name]
    )


def _stored(module: Module, store: Binding) -> Types:
    if isinstance(store.origin, ast.AnnAssign):
        return _declared(module, store.origin.annotation, store.value)
    return type_of(module, store.value) if store.value else UNKNOWN


def _class_member(home: Class, binding: Binding, owner: Instance | ClassObject | Super) -> Types:
    module, node = home.module, binding.node
    if isinstance(node, FUNCTIONS):
        if decorators.is_accessor(node):
            return ()
        if decorators.is_property(module, node):
            is_read = not isinstance(owner, ClassObject)
            return _returns(Routine(module, node, owner)) if is_read else UNKNOWN
        return (Routine(module, node, owner),)
    if home.is_enum and binding.value and isinstance(binding.origin, ast.Assign):
        return UNKNOWN if binding.name.startswith("_") else (Instance(home),)
    is_declared = isinstance(binding.origin, ast.AnnAssign) and isinstance(owner, Instance)
    if not (is_declared or is_plain(owner.cls)):
        return UNKNOWN
    kinds = _defined(module, followed([Bound(module, binding)]))
    return tuple(None if is_rebound_on_access(kind) else kind for kind in kinds)


def _call(module: Module, call: ast.Call) -> Types:
    if isinstance(call.func, ast.Attribute) and call.func.attr == "__new__":
        return instances(type_of(module, call.args[0])) if call.args else UNKNOWN
    match qualified_name(module, call), call.args:
        case "builtins.super", _:
            return parent_of(module, call)
        case "builtins.type", [value]:
            kinds = type_of(module, value)
            return tuple(ClassObject(x.cls) if isinstance(x, Instance) else None for x in kinds)
        case "typing.cast", [annotation, _]:
            return annotated(module, annotation) or UNKNOWN
        case (("copy.copy" | "copy.deepcopy" | "dataclasses.replace"), [value]):
            return type_of(module, value)
        case _, [_] if isinstance(func := call.func, ast.Attribute) and func.attr == "get":
            if all(held := either(map(value_of, type_of(module, func.value)))) and held:
                return held
        case "collections.namedtuple", _:
            made = named_tuple(module, call)
            return (made and ClassObject(made, exact=True),)
    called = type_of(module, call.func)
    # With the names of members, a call of `Enum` makes a class.
    makes_enum = (isinstance(x, ClassObject) and x.cls.is_enum for x in called)
    if len(call.args) + len(call.keywords) > 1 and any(makes_enum):
        return UNKNOWN
    fitting = [x for x in called if len(called) == 1 or may_accept(x, call)]
    return either(map(_called, fitting or called)) or UNKNOWN


def _called(kind: Type | None) -> Types:
    if isinstance(kind, ClassObject) and not hides_construction(kind.cls):
        return (Instance(kind.cls, kind.exact and not kind.cls.module.is_stub),)
    return result(kind) if isinstance(kind, Routine) else UNKNOWN


def _returned_by(owner: Type | None, method: str, *, awaited: bool = False) -> Types:
    found = member(owner, method) if isinstance(owner, Instance) else UNKNOWN
    return either(result(x, awaited=awaited) if isinstance(x, Routine) else UNKNOWN for x in found)


def result(routine: Routine, *, awaited: bool = False) -> Types:
    """Return what a call gives."""
    is_async = isinstance(routine.function, ast.AsyncFunctionDef)
    if is_async != awaited or not decorators.keeps_result(routine.module, routine.function):
        return UNKNOWN
    return _returns(routine)


def _returns(routine: Routine) -> Types:
    module, function, receiver = routine.module, routine.function, routine.receiver
    own: Types = (receiver,) if isinstance(receiver, Instance) else UNKNOWN
    if isinstance(receiver, ClassObject | Super):
        own = (Instance(receiver.cls),)
    if known := _undeclared_result(routine):
        return known
    if function.returns:
        kinds = annotated(module, function.returns, own) or UNKNOWN
        # The builtins return plain strings and lists, and never a subclass.
        is_builtin = module.name == "builtins" and kinds != own
        return tuple(with_exact(x, exact=True) for x in kinds) if is_builtin else kinds
    values = returned_values(function)
    if not values or is_generator(function):
        return UNKNOWN
    return either(
        own if receiver and _is_own(function, value) else type_of(module, value) for value in values
    )


def _undeclared_result(routine: Routine) -> Types:
    """requests has no annotations, and aiohttp's response is behind a type variable."""
    module, name, receiver = routine.module, routine.function.name, routine.receiver
    if module.name == "aiohttp.client" and name == "__aenter__" and isinstance(receiver, Instance):
        return receiver.arguments[0] if len(receiver.arguments) == 1 else ()
    if module.name not in ("requests.api", "requests.sessions") or name not in _HTTP_VERBS:
        return ()
    is_plain = not receiver or receiver.cls.module is module
    if not is_plain or any(map(module.project.index.files_with, _RESPONSE_PATCHERS)):
        return ()
    return instance_of(module, "requests.models.Response", exact=False)


def is_requests_patched(project: Project) -> bool:
    """Tell whether a library, or the project, may put something else in a session's place."""
    index, replaced = project.index, r"(?i)(?:session|sess|\bs|requests|api)\.WORD\s*=(?!=)"
    is_replaced = any(index.has_match(name, replaced) for name in (*_HTTP_VERBS, "Session"))
    return is_replaced or any(map(index.files_with, _RESPONSE_PATCHERS))


def _is_own(function: Function, value: ast.expr) -> bool:
    return isinstance(value, ast.Name) and value.id == "self" == getattr(
        receiver_of(function), "arg", ""
    )
