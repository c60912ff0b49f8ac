"""From a definition to a Symbol. griffe reads each declaration, and is never given a body."""

import ast
import copy
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rubric.facts.symbols import EMPTY, Parameter, Passing, Symbol
from rubric.model.context import memoized
from rubric.python.analyses.api.annotations import class_name, spelled
from rubric.python.analyses.api.members import Member, definition_of, is_private, own_member
from rubric.python.analyses.api.results import fallback_of, shape_of, value_of
from rubric.python.analyses.api.standard import standard_class
from rubric.python.semantic.bindings import bindings
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import RECORD_MAKERS, decorator_names, keeps_signature
from rubric.python.semantic.fields import Field, fields, is_frozen, record_style
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name, qualified_name
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    argument,
    defaults,
    last_word,
    parameters,
    walk,
)

if TYPE_CHECKING:
    import griffe

_UNKNOWN = Symbol("unknown")
_LONGEST_TEXT = 300
_BUILTIN_VALUES = (dict, list, set, tuple, str, bytes, int, float)
# Decorators by the last part of their name. griffe labels the first kind, given these spellings.
_LABELLED = {
    "property": "property",
    "abstractproperty": "property",
    "cached_property": "functools.cached_property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
}
_HARMLESS = (
    *("abstractmethod", "cache", "lru_cache", "final", "override", "deprecated", "wraps"),
    *("total_ordering", "runtime_checkable", "unique", "setter", "deleter", "getter"),
    *("retry", "on_exception"),
)


def describe(member: Member) -> Symbol:
    """Describe a member that `definition_of` returned."""
    return _describe(member.module, member)


@memoized
def _describe(module: Module, member: Member) -> Symbol:
    if member.is_module:
        return Symbol("module")
    nodes = [place.node for place in member.places]
    functions = [node for node in nodes if isinstance(node, FUNCTIONS)]
    if member.as_class and len(nodes) == 1:
        return _class(member.as_class)
    if functions and len(functions) == len(nodes):
        return _function(member, functions)
    if nodes and all(isinstance(node, ast.Name | ast.Attribute) for node in nodes):
        return _attribute(member)
    return _UNKNOWN


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def header(function: Function) -> str:
    bare = copy.copy(function)
    bare.body, bare.decorator_list = [], []
    vars(bare)["type_params"] = []
    return ast.unparse(bare).removesuffix(":")


def _visit(name: str, decorators: list[str], function: Function) -> "griffe.Object | griffe.Alias":
    import griffe

    code = "".join(f"@{decorator}\n" for decorator in decorators) + f"{header(function)}: ..."
    return griffe.visit("api", Path("api.py"), code, extensions=griffe.Extensions()).members[name]


def _function(member: Member, functions: list[Function]) -> Symbol:
    module = member.module

    def marks(function: Function) -> list[str]:
        return [_mark(module, decorator) for decorator in function.decorator_list]

    main = [f for f in functions if not {"overload", "setter", "deleter"}.intersection(marks(f))]
    if len({header(function) for function in main}) != 1:
        return _UNKNOWN
    function = main[-1]
    labelled = [_LABELLED[mark] for mark in marks(function) if mark in _LABELLED]
    declared = _visit(function.name, labelled, function)
    traits = declared.labels & {"async", "staticmethod", "classmethod"}
    symbol = Symbol(
        "function",
        _shortened("".join(f"@{name} " for name in labelled) + header(function)),
        type=spelled(module, function.returns),
        shape=shape_of(function),
        wrappers=_wrappers(module, function),
    )
    if "property" in declared.labels:
        if any("setter" in marks(other) for other in functions):
            traits.add("assigned")
        elif "cached" not in declared.labels:
            traits.add("read-only")
        return symbol._replace(kind="property", traits=tuple(sorted(traits)))
    if any(mark in ("contextmanager", "asynccontextmanager") for mark in marks(function)):
        symbol = symbol._replace(type="", shape=())
    if any(called_name(module, node) == "warnings.warn" for node in walk(function)):
        traits.add("warns")
    given = _parameters(module, function, cast("griffe.Function", declared))
    bound = isinstance(member.scope, ast.ClassDef) and "staticmethod" not in traits
    if bound and given and given[0].by_position:
        given = given[1:]
    return symbol._replace(parameters=given, traits=tuple(sorted(traits)))


def _mark(module: Module, decorator: ast.expr) -> str:
    return qualified_name(module, decorator).rpartition(".")[2] or last_word(decorator)


def _wrappers(module: Module, node: Function | ast.ClassDef) -> tuple[str, ...]:
    unknown = tuple(
        _shortened(ast.unparse(decorator))
        for decorator in node.decorator_list
        if _mark(module, decorator) not in (*_LABELLED, *_HARMLESS)
        if qualified_name(module, decorator) not in RECORD_MAKERS
    )
    # A decorator with arguments can be told which old keywords to translate.
    is_plain = isinstance(node, FUNCTIONS) and not any("(" in text for text in unknown)
    return () if unknown and is_plain and keeps_signature(module, node) else unknown


def _parameters(
    module: Module, function: Function, declared: "griffe.Function"
) -> tuple[Parameter, ...]:
    values = defaults(function)
    annotations = {parameter.arg: parameter.annotation for parameter in parameters(function)}
    found = []
    for parameter in declared.parameters:
        assert parameter.kind
        name, default = parameter.name, value_of(module, values.get(parameter.name))
        passing = cast(Passing, parameter.kind.value)
        # The convention for positional-only parameters from before there was syntax for them.
        if name.startswith("__") and passing == "positional or keyword":
            passing = "positional-only"
        stands_in = name in values and default in ("None", "")
        kind = spelled(module, annotations[name])
        if kind and default == "None" and not kind.endswith("None"):
            kind += " | None"
        fallback = fallback_of(module, function, name) if stands_in else ""
        found.append(Parameter(name, passing, not parameter.required, default, fallback, kind))
    return tuple(found)


def _attribute(member: Member) -> Symbol:
    module, owner, place = member.module, member.scope, member.places[-1]
    made_by = called_name(module, place.value) if place.value else None
    if isinstance(place.value, ast.Call) and made_by == "builtins.property":
        traits = ["assigned" if argument(place.value, 1, "fset") else "read-only"]
        return Symbol("property", f"{member.name} = property(...)", traits=tuple(traits))
    if isinstance(place.value, ast.Call) and (tuple_fields := _tuple_fields(module, place.value)):
        text = f"{member.name}({', '.join(field.name for field in tuple_fields)})"
        record = Symbol("class", _shortened(text), tuple_fields, traits=("read-only", "tuple"))
        return record._replace(bases=("tuple",))
    statements = (module.source.parent(each.node) for each in member.places)
    annotation = next((s.annotation for s in statements if isinstance(s, ast.AnnAssign)), None)
    text = f"{member.name}: {ast.unparse(annotation)}" if annotation else member.name
    symbol = Symbol("attribute", _shortened(text), type=spelled(module, annotation))
    if isinstance(owner, ast.ClassDef) and place.value and Class(module, owner).is_enum:
        value = _enum_value(member, owner)
        return symbol._replace(text=f"{member.name} = {value or '...'}", value=value)
    # Anything that is assigned may be a function, unless it is plainly data.
    plain = annotation or (place.value and value_of(module, place.value)[:1] in set("'(0123456789"))
    assigned = isinstance(owner, ast.ClassDef) and (
        (annotation and (place.value is None or record_style(Class(module, owner))))
        or member.name in Class(module, owner).stores
    )
    return symbol._replace(traits=("assigned",) * bool(assigned) + ("data",) * bool(plain))


def _tuple_fields(module: Module, call: ast.Call) -> tuple[Parameter, ...]:
    listed = argument(call, 1, "field_names")
    if called_name(module, call) != "collections.namedtuple" or listed is None:
        return ()
    names = constant(module, listed)
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    if not isinstance(names, tuple | list):
        return ()
    given = argument(call, None, "defaults")
    required = len(names) - len(getattr(given, "elts", names)) if given else len(names)
    return tuple(Parameter(str(name), optional=at >= required) for at, name in enumerate(names))


def _enum_value(member: Member, owner: ast.ClassDef) -> str:
    module, last = member.module, cast(int | None, 0)
    bases = Class(module, owner).outside_bases
    numbered = not any(
        own_member(*k, "_generate_next_value_") for k in Class(module, owner).project_mro
    )
    for name, places in bindings(module.source, owner).items():
        node = places[0].value
        if node is None or name.startswith("_"):
            continue
        if called_name(module, node) != "enum.auto":
            value = value_of(module, node)
            last = int(value) if value.isdecimal() else None
        elif "enum.StrEnum" in bases:
            value = repr(name.lower())
        elif last is None or not numbered:
            value = ""
        else:
            flags = any(base.endswith("Flag") for base in bases)
            last = 1 << last.bit_length() if flags else last + 1
            value = str(last)
        if name == member.name:
            return value
    return ""


def _class(cls: Class) -> Symbol:
    outside, constructor = cls.outside_bases, _constructor(cls)
    raised = any(issubclass(standard_class(base) or object, BaseException) for base in outside)
    ancestors = [class_name(*base) for base in cls.project_mro[1:]]
    ancestors += [base.removeprefix("builtins.") for base in outside]
    known = tuple(filter(None, map(standard_class, outside)))
    built_on = tuple(v.__name__ for v in _BUILTIN_VALUES if any(issubclass(k, v) for k in known))
    caught_by = {name for name in ancestors if not is_private(name.rpartition(".")[2])}
    return constructor._replace(
        kind="class",
        text=constructor.text or f"class {cls.name}",
        type=class_name(*cls),
        shape=(),
        wrappers=(*_wrappers(*cls), *constructor.wrappers),
        abstract=_abstract_methods(cls),
        bases=tuple(sorted(caught_by)) if raised else built_on,
    )


def _constructor(cls: Class) -> Symbol:
    for ancestor in cls.project_mro:
        if written := own_member(*ancestor, "__init__") or own_member(*ancestor, "__new__"):
            target = definition_of(written)
            return describe(target) if target and not target.as_class else _UNKNOWN
        if style := record_style(ancestor):
            found = fields(ancestor)
            given = None if found is None else tuple(map(_field, found))
            shown = (
                f"{x.name}={x.default or '...'}" if x.optional else x.name for x in given or ()
            )
            traits = tuple(sorted((style, *["read-only"] * is_frozen(ancestor))))
            return Symbol(
                "class", _shortened(f"{cls.name}({', '.join(shown)})"), given, traits=traits
            )
        if ancestor.node.decorator_list or not all(map(standard_class, ancestor.outside_bases)):
            return _UNKNOWN
    plain = all(standard_class(base) is object for base in cls.outside_bases)
    return Symbol("class", parameters=() if plain else None)


def _field(field: Field) -> Parameter:
    made_by = field.factory and external_name(field.module, field.factory)
    is_empty = made_by in ("builtins.list", "builtins.dict", "builtins.set")
    return Parameter(
        field.name,
        "keyword-only" if field.keyword_only else "positional or keyword",
        field.optional,
        EMPTY if is_empty else value_of(field.module, field.default),
        type=spelled(field.module, field.annotation),
    )


def _abstract_methods(cls: Class) -> tuple[str, ...]:
    """The decorator has no effect without ABCMeta. A protocol asks for all of its methods."""
    enforced = any(
        x.endswith(("ABC", "Protocol")) or ".abc." in x for x in cls.outside_bases
    ) or any(x.metaclass and last_word(x.metaclass) == "ABCMeta" for x in cls.project_mro)
    is_protocol = "typing.Protocol" in cls.base_names
    abstract: dict[str, bool] = {}
    for ancestor in cls.project_mro if enforced else ():
        for name, (first, *_) in ancestor.body.items():
            method = first.node if isinstance(first.node, FUNCTIONS) else None
            marks = decorator_names(ancestor.module, method) if method else []
            is_marked = any(mark.startswith("abc.abstract") for mark in marks)
            abstract.setdefault(name, is_marked or bool(is_protocol and method))
    return tuple(sorted(name for name, required in abstract.items() if required))
