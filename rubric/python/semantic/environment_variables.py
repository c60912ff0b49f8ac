"""The environment variables that a module reads, by hand or through a class of settings."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.calls import callee
from rubric.python.semantic.classes import Class
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import argument, dotted, last_word, walk

_GETTERS = ("os.getenv", "os.environ.get", "os.environ.pop", "decouple.config")
_READER_CLASSES = ("environ.Env", "environs.Env", "starlette.config.Config")
_MAY_READ = regex(r"env|config|\(\s*[\"'][A-Z]")
_USUAL_NAME = regex(r"[A-Z][A-Z\d_]+")


class Variable(NamedTuple):
    name: str
    """With `*` for each part that is computed."""
    place: Located


@memoized
def variables_read(module: Module) -> list[Variable]:
    source = module.source
    found = [
        Variable(name, Located(module, node))
        for node in source.nodes_near(ast.Call, ast.Subscript, ast.Compare, sign=_MAY_READ)
        if (key := _key_read(module, node) or _key_handed_on(module, node))
        for name in _spellings(module, key)
    ]
    classes = (Class(module, node) for node in source.nodes(ast.ClassDef) if node.bases)
    if "Settings" in source.text or "env_prefix" in source.text:
        found += (x for cls in classes if is_settings(cls) for x in _of_settings(cls))
    return found


def is_settings(cls: Class) -> bool:
    bases = (base for base in cls.outside_bases if base.startswith("pydantic"))
    return any(base.endswith(".BaseSettings") for base in bases)


def _key_read(module: Module, node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Subscript(table, key, ast.Load()) | ast.Compare(
            key, [ast.In() | ast.NotIn()], [table]
        ) if last_word(table) == "environ":
            return key if external_name(module, table) == "os.environ" else None
        case ast.Call() if given := argument(node, None, "envvar"):
            return given
        case ast.Call(args=[key, *_]) if re.search("env|config", dotted(node.func) or ""):
            reader = node.func.value if isinstance(node.func, ast.Attribute) else node.func
            makers = (called_name(*origin) for origin in origins(module, reader))
            is_read = called_name(module, node) in _GETTERS
            return key if is_read or any(maker in _READER_CLASSES for maker in makers) else None
    return None


def _key_handed_on(module: Module, node: ast.AST) -> ast.expr | None:
    """Recognise a call of the project's own helper, as in `flag_from_env("DEBUG")`."""
    match node:
        case ast.Call(args=[ast.Constant(str(name)) as key, *_]) if _USUAL_NAME.fullmatch(name):
            if called := callee(module, node):
                reads = (_key_read(called.module, x) for x in walk(called.function))
                names = (read.id for read in reads if isinstance(read, ast.Name))
                if any(called.arguments.get(name) == (module, key) for name in names):
                    return key
    return None


def _spellings(module: Module, key: ast.expr) -> list[str]:
    value = constant(module, key)
    if isinstance(value, str | tuple):
        return [x for x in (value if isinstance(value, tuple) else [value]) if isinstance(x, str)]
    if not isinstance(key, ast.JoinedStr):
        return []
    parts = (constant(module, part) for part in key.values)
    return ["".join(part if isinstance(part, str) else "*" for part in parts)]


def _of_settings(cls: Class) -> Iterator[Variable]:
    prefix = next((x for each in cls.project_mro for x in _own_prefix(each)), "")
    for owner in cls.project_mro:
        for name, (binding, *_) in owner.body.items():
            declared = getattr(binding.origin, "annotation", None)
            if not declared or name.startswith(("_", "model_config")):
                continue
            place = Located(owner.module, binding.node)
            aliases = [
                x.value
                for keyword in walk(binding.origin)
                if getattr(keyword, "arg", "") in ("alias", "validation_alias", "env")
                for x in walk(keyword)
                if isinstance(x, ast.Constant) and isinstance(x.value, str)
            ]
            if "ClassVar" not in ast.unparse(declared):
                yield from (Variable(x.upper(), place) for x in aliases or [prefix + name])


def _own_prefix(cls: Class) -> Iterator[str]:
    configs = (x.origin for name in ("model_config", "Config") for x in cls.body.get(name, ()))
    for node in (x for holder in (*cls.node.keywords, *configs) for x in walk(holder)):
        match node:
            case (
                ast.keyword("env_prefix", value)
                | ast.Assign([ast.Name("env_prefix")], value)
                | ast.AnnAssign(ast.Name("env_prefix"), _, ast.expr() as value)
            ):
                given = [value]
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                given = [x for key, x in pairs if getattr(key, "value", "") == "env_prefix"]
            case _:
                continue
        yield from ("".join(_spellings(cls.module, value)) or "*" for value in given)
