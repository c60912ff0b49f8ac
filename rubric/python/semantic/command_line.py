"""The options and subcommands that a module declares with argparse, click or typer."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant, origins
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    argument,
    defaults,
    last_word,
    parameters,
    walk,
    without_call,
)

ANY_OPTION = "-*"
"""The spelling of the options that a command passes on unread."""

_CLICKS = ("click", "rich_click", "asyncclick", "cloup")
_OPTION_MAKERS = ("option", "Option")
_COMMAND_MAKERS = ("command", "group", "callback")
_DEEPEST = 3


class Switch(NamedTuple):
    """An option such as `--out`, or a subcommand's name."""

    spelling: str
    place: Located
    command: str = ""
    """The subcommand that takes the option. Empty for the program itself, or if that is unknown."""

    @property
    def is_option(self) -> bool:
        return self.spelling.startswith("-")


@memoized
def switches_in(module: Module) -> list[Switch]:
    source = module.source
    found = list(_of_argparse(module))
    if not uses_library(source, *_CLICKS, "typer"):
        return found
    makers = {
        function: maker
        for function in source.functions()
        for maker in function.decorator_list
        if last_word(maker) in _COMMAND_MAKERS
    }
    for function, maker in makers.items():
        name = _command_name(module, function, maker)
        # The only command of a program is run without its name.
        is_attached = not external_name(module, without_call(maker))
        if is_attached and last_word(maker) != "callback" and len(makers) > 1:
            found.append(Switch(name, Located(module, maker)))
        if isinstance(maker, ast.Call) and _takes_any_option(maker):
            found.append(Switch(ANY_OPTION, Located(module, maker), name))
        for decorator in function.decorator_list:
            given = _decorated_with(module, decorator, _DEEPEST)
            found += (Switch(x, Located(module, decorator), name) for x in given)
        if uses_library(source, "typer"):
            found += _of_typer(module, function, name)
    placed = {switch.place.node for switch in found}
    shared = (x for x in source.named(_OPTION_MAKERS, ast.Call) if x not in placed)
    return found + [Switch(x, Located(module, c)) for c in shared for x in _of_click(module, c)]


def _takes_any_option(maker: ast.Call) -> bool:
    """A group with a class of its own may hand its arguments to a default subcommand."""
    is_custom = last_word(maker) == "group" and argument(maker, None, "cls")
    return bool(is_custom) or "ignore_unknown_options" in ast.dump(maker)


def _texts(module: Module, nodes: list[ast.expr]) -> list[str]:
    return [text for node in nodes if isinstance(text := constant(module, node), str)]


def _of_argparse(module: Module) -> Iterator[Switch]:
    for call in module.source.named(("add_parser", "add_argument"), ast.Call):
        here = Located(module, call)
        if last_word(call) == "add_parser":
            aliases = getattr(argument(call, None, "aliases"), "elts", [])
            yield from (Switch(name, here) for name in _texts(module, [*call.args[:1], *aliases]))
        elif isinstance(call.func, ast.Attribute):
            flags = [text for text in _texts(module, call.args) if text.startswith("-")]
            if last_word(argument(call, None, "action") or call) == "BooleanOptionalAction":
                flags += [f"--no-{flag[2:]}" for flag in flags if flag.startswith("--")]
            home, maker = origins(module, call.func.value)[0]
            # Selenium's options have a method of this name, which takes a browser's flags.
            if not (called_name(home, maker) or "argparse.").startswith("argparse."):
                continue
            is_inner = isinstance(maker, ast.Call) and last_word(maker) == "add_parser"
            command = "".join(_texts(home, getattr(maker, "args", [])[:1])) if is_inner else ""
            yield from (Switch(flag, here, command) for flag in flags)


def destination_of(call: ast.Call) -> tuple[str, str]:
    """Return how an `add_argument` is spelled and the attribute that it fills, if known."""
    flags = [str(x.value) for x in call.args if isinstance(x, ast.Constant)]
    if not flags or len(flags) < len(call.args) or not all(x.arg for x in call.keywords):
        return "", ""
    dest = argument(call, None, "dest")
    flag = next((x for x in flags if x.startswith("--")), flags[0])
    name = getattr(dest, "value", "") if dest else flag.lstrip("-").replace("-", "_")
    return flag, name if isinstance(name, str) else ""


def _command_name(module: Module, function: Function, maker: ast.expr) -> str:
    given = argument(maker, 0, "name") if isinstance(maker, ast.Call) else None
    derived = function.name.lower().replace("_", "-")
    return "".join(_texts(module, [given])) if given else derived


def _flags(module: Module, call: ast.Call) -> list[str]:
    halves = (half.strip() for text in _texts(module, call.args) for half in text.split("/"))
    return [half for half in halves if re.fullmatch(r"--?\w[\w-]*", half)]


def _of_click(module: Module, call: ast.Call) -> list[str]:
    name = called_name(module, call) if last_word(call) in _OPTION_MAKERS else None
    return _flags(module, call) if name and name.partition(".")[0] in (*_CLICKS, "typer") else []


def _decorated_with(module: Module, node: ast.AST, depth: int) -> list[str]:
    """Follow the project's own decorators, which bundle options for several commands."""
    if isinstance(node, ast.Call) and (flags := _of_click(module, node)):
        return flags
    found = resolve(module, without_call(node)) if depth else None
    return _bundled_in(*found, depth - 1) if isinstance(found, Located) else []


@memoized
def _bundled_in(module: Module, definition: ast.AST, depth: int) -> list[str]:
    nodes = walk(definition) if isinstance(definition, (*FUNCTIONS, ast.expr)) else ()
    named = (x for x in nodes if isinstance(x, ast.Call | ast.Name))
    used = (x for x in named if last_word(x) not in _COMMAND_MAKERS)
    return [flag for inner in used for flag in _decorated_with(module, inner, depth)]


def _of_typer(module: Module, function: Function, command: str) -> Iterator[Switch]:
    """A parameter with a default is an option, named after it unless it is given other names."""
    given = defaults(function)
    for parameter in parameters(function):
        parts = filter(None, (parameter.annotation, given.get(parameter.arg)))
        declared = {
            called_name(home, node): (home, node)
            for part in parts
            for home, origin in origins(module, part)
            for node in walk(origin)
            if isinstance(node, ast.Call)
        }
        option = declared.get("typer.Option")
        if option or (parameter.arg in given and "typer.Argument" not in declared):
            flags = (_flags(*option) if option else []) or [f"--{parameter.arg.replace('_', '-')}"]
            yield from (Switch(flag, Located(module, parameter), command) for flag in flags)
