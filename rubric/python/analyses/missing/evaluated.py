"""Annotations that a library evaluates while the program runs, even if Python postpones them."""

import ast
from typing import NamedTuple

from rubric.python.semantic.annotations import qualifier
from rubric.python.semantic.bindings import scope_of
from rubric.python.semantic.checking_only import annotated_by
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import decorator_names
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.routes import route_decorators
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import Function

_MODEL_PACKAGES = ("pydantic", "pydantic_settings", "sqlmodel")
_VALIDATORS = ("pydantic.validate_call", "pydantic.validate_arguments")
# An object of one of these classes reads the parameters of the functions that it decorates.
_APPLICATIONS = {
    "fastapi.FastAPI": "FastAPI",
    "fastapi.APIRouter": "FastAPI",
    "typer.Typer": "Typer",
}
_REBUILDERS = ("model_rebuild", "update_forward_refs", "rebuild_dataclass")


class Reader(NamedTuple):
    library: str
    is_strict: bool = True
    """Otherwise it also looks for a name among its callers, or puts the failure off."""


def reader_of(module: Module, node: ast.AST) -> Reader | None:
    """Return the library that evaluates the annotation which a node is part of."""
    source = module.source
    holder = annotated_by(source, node)
    match holder, holder and scope_of(source, holder):
        case ast.AnnAssign() as field, ast.ClassDef() as owner:
            return _of_field(Class(module, owner), field)
        case ast.arg(), ast.FunctionDef() | ast.AsyncFunctionDef() as function:
            return _of_parameters(module, function)
    return None


def _of_field(cls: Class, field: ast.AnnAssign) -> Reader | None:
    module = cls.module
    marker = qualifier(module, field.annotation)
    maker = (field.value and called_name(module, field.value)) or ""
    if marker == "Mapped":
        # The class that a relationship names is looked up in the registry instead.
        is_column = maker.startswith("sqlalchemy.") and maker.endswith(".mapped_column")
        return Reader("SQLAlchemy", is_strict=False) if is_column else None
    is_model = "pydantic.dataclasses.dataclass" in decorator_names(*cls) or any(
        base.partition(".")[0] in _MODEL_PACKAGES for base in cls.outside_bases
    )
    is_private = getattr(field.target, "id", "_").startswith("_")
    if not is_model or is_private or marker == "ClassVar" or maker == "sqlmodel.Relationship":
        return None
    is_rebuilt = any(module.project.index.files_with(word, cls.name) for word in _REBUILDERS)
    is_generic = any(module.project.index.has_match(x, r"\b[a-z_]+\.WORD\(") for x in _REBUILDERS)
    return None if is_rebuilt or is_generic else Reader("pydantic")


def _of_parameters(module: Module, function: Function) -> Reader | None:
    if any(name in _VALIDATORS for name in decorator_names(module, function)):
        return Reader("pydantic")
    commands = (
        x
        for x in function.decorator_list
        if isinstance(x, ast.Call) and getattr(x.func, "attr", "") in ("command", "callback")
    )
    for decorator in (*route_decorators(function), *commands):
        assert isinstance(decorator.func, ast.Attribute)
        for home, made in origins(module, decorator.func.value):
            if library := _APPLICATIONS.get(called_name(home, made) or ""):
                return Reader(library, is_strict=False)
    return None
