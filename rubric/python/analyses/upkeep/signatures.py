"""Whether a function's parameters are its author's choice."""

import ast

from rubric.model.context import memoized
from rubric.python.analyses.upkeep.readers import looks_up_by_computed_name, readers_of
from rubric.python.semantic.checking_only import annotated_by
from rubric.python.semantic.classes import Class
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import qualified_name
from rubric.python.semantic.search import FEW_FILES, subclasses
from rubric.python.syntax.nodes import Function, last_word, parameters

_COMMAND_LIBRARIES = ("click", "rich_click", "asyncclick", "cloup", "typer", "cyclopts", "invoke")
_TOOL_LIBRARIES = ("mcp", "fastmcp", "langchain", "langchain_core", "agents")
_WRAPPERS = (
    *("contextlib.contextmanager", "contextlib.asynccontextmanager", "tenacity.retry"),
    *("backoff.on_exception", "stamina.retry"),
)
_ROOTS = ("builtins.object", "abc.ABC", "typing.Generic")


def is_command(module: Module, function: Function) -> bool:
    """Tell whether a library turns each parameter into something that a user can set."""
    for decorator in function.decorator_list:
        tops = {path.partition(".")[0] for path in library_paths(module, decorator)}
        if not tops.isdisjoint(_COMMAND_LIBRARIES) and last_word(decorator) != "result_callback":
            return True
        if last_word(decorator) == "command" and tops == {""} and _imports_commands(module):
            return True
        if last_word(decorator) == "tool" and not tops.isdisjoint(_TOOL_LIBRARIES):
            return True
    return False


def is_dictated(module: Module, function: Function, parameter: str) -> bool:
    """Tell whether a base class, a protocol, a registry or a caller of callbacks may require it."""
    if function.name.startswith("__") and function.name != "__init__":
        return True
    if any(qualified_name(module, x) not in _WRAPPERS for x in altering(module, function)):
        return True
    owner = module.source.parent(function)
    if isinstance(owner, ast.ClassDef) and _is_shared(Class(module, owner), function, parameter):
        return True
    named = owner if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function
    is_dispatched = named is function and looks_up_by_computed_name(module)
    return _is_handed_on(module, named) or (is_dispatched and _has_siblings(module, function))


def _imports_commands(module: Module) -> bool:
    tops = {x.name for x in module.source.nodes(ast.alias)}
    tops |= {x.module or "" for x in module.source.nodes(ast.ImportFrom)}
    return not tops.isdisjoint(_COMMAND_LIBRARIES)


def _is_shared(cls: Class, method: Function, parameter: str) -> bool:
    name, is_constructor = method.name, method.name == "__init__"
    unread = [x for x in cls.outside_bases if x not in _ROOTS]
    if unread and not cls.is_complete and not name.startswith("_"):
        return True
    relatives = [*cls.mro[1:], *subclasses(cls, having=name)]
    if not is_constructor and any(name in x.body for x in relatives):
        return True
    project = cls.module.project
    namesakes = [] if is_constructor else project.index.files_defining(name)
    homes = [x for x in project.index.modules(namesakes[:FEW_FILES]) if not x.is_test]
    others = [x for home in homes for x in home.source.functions()]
    others += [x for relative in relatives for x in relative.methods]
    return len(namesakes) > FEW_FILES or any(
        other is not method and other.name == name and parameter in _names(other)
        for other in others
    )


@memoized
def _is_handed_on(module: Module, definition: Function | ast.ClassDef) -> bool:
    """Tell whether the product uses it other than by calling it."""
    for user, node in readers_of(module, definition.name):
        parent = user.source.parent(node)
        is_called = isinstance(parent, ast.Call) and parent.func is node
        is_listed = isinstance(node, ast.Constant) and "__all__" in user.globals
        if user.is_test or is_called or is_listed or isinstance(node, ast.alias):
            continue
        is_label = (
            isinstance(definition, ast.ClassDef)
            and isinstance(node, ast.Constant)
            and "." not in str(node.value)
        )
        if is_label or annotated_by(user.source, node):
            continue
        if isinstance(definition, Function) or isinstance(parent, ast.Dict | ast.List):
            return True
    return False


def _has_siblings(module: Module, function: Function) -> bool:
    return sum(_names(x) == _names(function) for x in module.source.functions()) > 1


def _names(function: Function) -> list[str]:
    return [parameter.arg for parameter in parameters(function)]
