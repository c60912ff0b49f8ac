"""Tells text that a caller is meant to write from a value that is spliced into text."""

import ast
import re
from collections.abc import Iterator

from rubric.facts.weaknesses import is_clause, names_program
from rubric.python.analyses.security.formatting import Slot, pieces
from rubric.python.analyses.security.reaches import Reach
from rubric.python.analyses.security.sources import UntrustedInput, function_of
from rubric.python.analyses.security.taint import Mark, Taint
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Module
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import (
    FUNCTIONS,
    Function,
    dotted,
    last_word,
    parameters,
    returned_values,
)

_COMMAND_DECORATORS = ("command", "group", "option", "argument", "callback")


def is_by_design(reach: Reach, source: UntrustedInput) -> bool:
    """Tell whether a reviewer would let this be, with no reason to distrust the caller."""
    sink, taint, _ = reach
    is_quoted = sink.kind == "sql" and any(any(name_quotes(*helper)) for helper in taint.through)
    if is_quoted or is_field_of_object(reach):
        return True
    if sink.kind == "sql":
        return (
            Mark.NAMING in taint.marks
            or is_meant_as_sql(taint, source)
            or _is_documented_as_sql(taint, source)
        )
    if Mark.COMPOSED in taint.marks:
        return False
    if sink.kind == "shell":
        return sink.name == "exec_command" or names_program(source.name)
    return sink.name == "exec" and _hosts_programs(reach)


def name_quotes(module: Module, function: ast.AST) -> Iterator[tuple[ast.AST, ast.expr, str]]:
    """Yield each result that is one value in a name's quotes, the value, and the last quote."""
    for value in returned_values(function) if isinstance(function, FUNCTIONS) else ():
        for made in (x.node for x in origins(module, value) if x.module is module):
            match [piece for piece in pieces(module, made) or () if piece != ""]:
                case [str(opening), Slot() as slot, str(closing)]:
                    if opening + closing in ('""', "``", "[]"):
                        yield made, slot.value, closing


def is_meant_as_sql(taint: Taint, source: UntrustedInput) -> bool:
    """A statement or a clause is the caller's to write, and it is judged there."""
    if Mark.COMPOSED not in taint.marks:
        return True
    lead = taint.site.lead if taint.site else ""
    return Mark.QUOTED not in taint.marks and is_clause(source.name, lead)


def is_field_of_object(reach: Reach) -> bool:
    """`model.table` and `config.root` are a program's own, unless they are pasted in as data."""
    sink, taint, _ = reach
    fields = [step for step in taint.part if step.startswith(".")]
    is_data = Mark.QUOTED in taint.marks or fields == [".filename"]
    is_data |= sink.kind == "shell" and Mark.FOLLOWS in taint.marks
    return len(fields) > is_data


def _is_documented_as_sql(taint: Taint, source: UntrustedInput) -> bool:
    function = function_of(taint)
    docstring = ast.get_docstring(function, clean=False) if function else None
    entry = rf"^\s*(?::param )?{re.escape(source.name)}(?: \(.*\))?:.*\bSQL\b"
    return Mark.QUOTED not in taint.marks and bool(re.search(entry, docstring or "", re.MULTILINE))


def _hosts_programs(reach: Reach) -> bool:
    """An interpreter fills another's namespace, and a command's user can run code anyway."""
    sink, taint, _ = reach
    function = function_of(taint)
    if function is None or not isinstance(sink.call, ast.Call):
        return False
    given = {parameter.arg for parameter in parameters(function)}
    is_handed = any(
        (dotted(x) or "").partition(".")[0] in given or getattr(x, "attr", "") == "__dict__"
        for x in sink.call.args[1:]
    )
    return is_handed or is_command(taint.origin.module, function)


def is_command(module: Module, function: Function) -> bool:
    """Tell whether argparse, click, Typer or Django fills the parameters from the command line."""
    if function.name == "handle" and "management/commands/" in module.path:
        return True
    if any(x.annotation and last_word(x.annotation) == "Namespace" for x in parameters(function)):
        return uses_library(module.source, "argparse")
    is_declared = any(last_word(x) in _COMMAND_DECORATORS for x in function.decorator_list)
    return is_declared and uses_library(module.source, "click", "typer", "cyclopts")
