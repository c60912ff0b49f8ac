"""What pydantic demands of a model and of its callers while the program runs."""

import ast
from collections.abc import Iterator

from rubric.model.patterns import regex
from rubric.python.semantic.annotations import ANY, NONE, annotation, qualifier
from rubric.python.semantic.classes import Class
from rubric.python.semantic.fields import Field, fields
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.signatures import Signature
from rubric.python.syntax.nodes import argument, last_word, walk

# With any of these, a field may get its value under another name, or from code.
_FILLERS = regex(r"alias|(?:model|root)_validator|__(?:init|new|init_subclass)__")
_VALIDATORS = ("field_validator", "field_serializer", "validator")


def model_signature(cls: Class) -> Signature | None:
    """Return what a call of a plain model must give. It ignores keywords that it does not know."""
    if not (found := _model_fields(cls)):
        return None
    classes = cls.project_mro
    words = (x for base in classes for node in walk(base.node) for x in _spelled(node))
    is_configured = any(
        isinstance(x.value, ast.Name | ast.Attribute)
        for base in classes
        for x in base.body.get("model_config", ())
    )
    if is_configured or any(map(_FILLERS.search, words)):
        return None
    required = [x.name for x in found if not x.optional and _has_no_hidden_default(x)]
    return Signature(cls.name, [], [x.name for x in found], required, takes_any_keyword=True)


def _model_fields(cls: Class) -> list[Field] | None:
    if not cls.in_project or {*cls.outside_bases} - {"typing.Generic"} != {"pydantic.BaseModel"}:
        return None
    is_plain = not any(x.node.decorator_list or x.node.keywords for x in cls.project_mro)
    return fields(cls) if is_plain else None


def _spelled(node: ast.AST) -> list[str]:
    is_key = isinstance(node, ast.Dict)
    keys = [getattr(x, "value", "") for x in getattr(node, "keys", ())] if is_key else []
    names = (getattr(node, part, None) for part in ("id", "attr", "arg", "name"))
    return [x for x in (*names, *keys) if isinstance(x, str)]


def _has_no_hidden_default(field: Field) -> bool:
    """`Annotated` can carry one, also behind an alias, and pydantic 1 gives None by itself."""
    if not field.annotation or qualifier(field.module, field.annotation) == "Annotated":
        return False
    forms = annotation(field.module, field.annotation)
    is_spelled_here = all(x.head and x.head.node in walk(field.annotation) for x in forms)
    return is_spelled_here and not any(x.name in (ANY, NONE, "") for x in forms)


def unknown_fields(module: Module) -> Iterator[tuple[Class, ast.Constant]]:
    """Yield the names that a validator is for, and that are no fields. The class then fails."""
    if not any(word in module.source.text for word in ("validator(", "field_serializer(")):
        return
    for cls in (Class(module, node) for node in module.source.nodes(ast.ClassDef)):
        marks = (x for method in cls.methods for x in method.decorator_list)
        for call in (x for x in marks if isinstance(x, ast.Call)):
            name = called_name(module, call) or ""
            is_validator = name.startswith("pydantic.") and last_word(call) in _VALIDATORS
            if is_validator and not argument(call, None, "check_fields") and _model_fields(cls):
                known = {"*", *(x for base in cls.project_mro for x in base.body)}
                named = (x for x in call.args if isinstance(x, ast.Constant))
                yield from ((cls, x) for x in named if x.value not in known)
