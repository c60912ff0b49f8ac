"""The arguments of a subprocess that a shell or an interpreter reads as a program."""

import ast
import posixpath
from collections.abc import Iterator
from typing import Literal

from rubric.facts.weaknesses import vocabulary
from rubric.model.patterns import regex
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import UNKNOWN, constant, origins
from rubric.python.syntax.nodes import argument

Interpreted = tuple[Literal["shell", "code"], ast.expr]

_SHELLS = vocabulary(
    "sh bash zsh dash ksh fish cmd cmd.exe powershell powershell.exe pwsh su runuser"
)
_SHELL_OPTION = regex(r"-[a-z]*c|/[cCkK]|-Command|--command")
_INTERPRETERS = {"python": "-c", "python3": "-c"} | dict.fromkeys(
    ("node", "perl", "ruby", "osascript"), "-e"
)
_SSH_OPTION_WITH_VALUE = regex(r"-[BbcDEeFIiJLlmOoPpQRSWw]")


def interpreted_arguments(module: Module, call: ast.Call) -> Iterator[Interpreted]:
    command, shell = argument(call, 0, "args"), argument(call, None, "shell")
    if command and shell and (wanted := constant(module, shell)) is not UNKNOWN and wanted:
        yield "shell", command
    elif command:
        choices = (
            x for home, x in origins(module, command) if home is module and isinstance(x, ast.expr)
        )
        for row in (call.args, *(_items(module, choice) for choice in choices)):
            yield from (x for x in _in_row(module, row) if not isinstance(x[1], ast.Starred))


def _items(module: Module, command: ast.expr, depth: int = 3) -> list[ast.expr]:
    """Return a command's words, through `+` and `*`. A part that cannot be read stays starred."""
    for value in (x.node for x in origins(module, command) if x.module is module and depth):
        match value:
            case ast.BinOp(left, ast.Add(), right):
                return [*_items(module, left, depth - 1), *_items(module, right, depth - 1)]
            case ast.List(items) | ast.Tuple(items):
                parts = (
                    _items(module, x.value, depth - 1) if isinstance(x, ast.Starred) else [x]
                    for x in items
                )
                return [item for part in parts for item in part]
    return [ast.Starred(command)]


def _in_row(module: Module, row: list[ast.expr]) -> Iterator[Interpreted]:
    words = [_word(module, item) for item in row]
    for start, program in enumerate(map(posixpath.basename, words)):
        rest = list(zip(words[start + 1 :], row[start + 2 :], strict=False))
        if program in _SHELLS:
            yield from [("shell", text) for word, text in rest if _SHELL_OPTION.fullmatch(word)][:1]
        elif program in _INTERPRETERS:
            yield from (("code", text) for word, text in rest[:1] if word == _INTERPRETERS[program])
        elif program == "ssh":
            # ssh joins what follows the host, and gives it to the shell at the other end.
            host = start + 1
            while host < len(row) and (
                words[host][:1] == "-" or isinstance(row[host], ast.Starred)
            ):
                host += 2 if _SSH_OPTION_WITH_VALUE.fullmatch(words[host]) else 1
            yield from (("shell", text) for text in row[host + 1 :])


def _word(module: Module, item: ast.expr) -> str:
    if isinstance(item, ast.Starred):
        return ""
    if external_name(module, item) == "sys.executable":
        return "python"
    return text if isinstance(text := constant(module, item), str) else ""
