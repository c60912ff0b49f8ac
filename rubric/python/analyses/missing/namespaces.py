"""Reads, on what argparse has parsed, of an attribute that no option fills."""

import ast
import re
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.python.semantic.command_line import destination_of
from rubric.python.semantic.edits import affected_lines, changed_words
from rubric.python.semantic.guards import is_guarded
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.project import Module
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import argument, last_word

_PARSER = re.compile(
    r"argparse\.ArgumentParser"
    r"(?:\.add_(?:subparsers|parser|argument_group|mutually_exclusive_group))*"
)
_SETS_BY_NAME = r"(?:setattr|vars)\(\s*WORD\b|\bWORD\.__dict__"


def unfilled_options(module: Module) -> Iterator[tuple[ast.Attribute, set[str]]]:
    """Yield each such read, with the attributes that there are."""
    text = module.source.text
    if "parse_args" not in text or "ArgumentParser" not in text:
        return
    filled, lines = _filled(module), affected_lines(module)
    is_redeclared = "add_argument" in changed_words(module.project.context)
    for read in module.source.nodes(ast.Attribute) if filled else ():
        if (
            (is_redeclared or read.lineno in lines)
            and isinstance(read.value, ast.Name)
            and not (read.attr in filled or read.attr.startswith("_"))
            and _is_parsed(module, read.value)
            and not re.search(_SETS_BY_NAME.replace("WORD", read.value.id), text)
            and not _lends_a_parser(module)
            and not module.project.index.has_match(read.attr, r"\.WORD\s*(?::[^=\n]*)?=(?!=)")
            and not is_guarded(module, read, AttributeError, read.attr)
        ):
            yield read, filled


def _is_parsed(module: Module, name: ast.Name) -> bool:
    if library_paths(module, name) != ["argparse.ArgumentParser.parse_args"]:
        return False
    found = origins(module, name)
    return all(home is module and len(getattr(x, "args", ())) < 2 for home, x in found)


def _filled(module: Module) -> set[str]:
    """Return the attributes that all of a module's parsers fill, or none if some are unknown."""
    stores = (x for x in module.source.nodes(ast.Attribute) if isinstance(x.ctx, ast.Store))
    names = {x.attr for x in stores}
    for call in module.source.nodes(ast.Call):
        match last_word(call):
            case "add_argument":
                action = argument(call, None, "action") or ast.Constant("store")
                is_own = isinstance(action, ast.Constant) or last_word(action).startswith("Boolean")
                names.add(destination_of(call)[1] if is_own else "")
            case "add_subparsers" if dest := argument(call, None, "dest"):
                names.add(str(dest.value) if isinstance(dest, ast.Constant) else "")
            case "ArgumentParser" | "add_parser" | "parse_args":
                is_open = any(x.arg in ("parents", "namespace", None) for x in call.keywords)
                names |= {""} if is_open else set()
            case "set_defaults":
                names |= {keyword.arg or "" for keyword in call.keywords}
    return set() if "" in names else names


@memoized
def _lends_a_parser(module: Module) -> bool:
    """Code that is handed a parser, or that made it, may add options of its own."""
    source = module.source
    for node in (*source.nodes(ast.Name), *source.nodes(ast.Attribute), *source.nodes(ast.Call)):
        user = source.parent(node)
        is_parser = isinstance(user, ast.Attribute) and user.attr == "parse_args"
        if is_parser and any(home is not module for home, _ in origins(module, node)):
            return True
        is_kept = isinstance(
            user, ast.Attribute | ast.Assign | ast.Return | ast.Expr | ast.AnnAssign
        )
        is_type = isinstance(user, ast.arg | ast.FunctionDef) or getattr(user, "func", None) is node
        if not (is_kept or is_type) and any(map(_PARSER.fullmatch, library_paths(module, node))):
            return True
    return False
