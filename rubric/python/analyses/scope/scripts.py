"""What a new file does when it is run."""

import ast
import re

from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import dotted, is_main_guard, walk_body
from rubric.scope.analysis import Script

_TAKES_INPUT = regex(r"\b(?:argparse|click|typer|fire|optparse|docopt|stdin)\b|\binput\(|argv\[")
_SETUP_CALL = regex(
    r"(?:register|add)(?:_\w+)?|include_router|setdefault|filterwarnings|load_dotenv"
)


def script_at(context: Context, path: str) -> Script | None:
    if not (module := project_of(context.after).module(path)):
        return None
    (guarded, unguarded), text = _actions(module), module.source.text
    return Script(
        actions=[*guarded, *unguarded],
        acts_on_import=bool(unguarded),
        has_tests=any(x.name.startswith("test") for x in module.source.functions()),
        prints=bool(re.search(r"\bp?print\(", text)),
        asserts=bool(re.search(r"\bassert", text)),
        takes_input=bool(_TAKES_INPUT.search(text)),
        tries_edited_code=_imports_edited_code(context, module),
    )


def in_old_package(context: Context, path: str) -> bool:
    layout = project_of(context.before).layout
    return any(layout.is_package(path[: end.end()]) for end in re.finditer("/", path))


def _actions(module: Module) -> tuple[list[str], list[str]]:
    """Return what running a file does: under its `__main__` test, and on import."""
    guarded: list[str] = []
    unguarded: list[str] = []
    for statement in module.source.tree.body:
        actions = guarded if is_main_guard(statement) else unguarded
        for node in walk_body(statement):
            match node:
                case ast.Assert():
                    actions.append("assert")
                case ast.Expr(value=ast.Call(func=function)):
                    name = dotted(function) or "call"
                    actions += [] if _SETUP_CALL.fullmatch(name.rpartition(".")[2]) else [name]
                case ast.Raise() if actions is guarded:
                    actions.append("main")
    return guarded, unguarded


def _imports_edited_code(context: Context, module: Module) -> bool:
    """Tell whether it imports a package that the patch edits, and takes nothing from outside."""
    edited = (file.path for file in context.change.files if file.status == "modified")
    packages = (path.removeprefix("src/").partition("/")[0] for path in edited)
    names = "|".join(re.escape(name.removesuffix(".py")) for name in set(packages))
    imports = bool(
        names and re.search(rf"(?m)^\s*(?:from|import) (?:{names})\b", module.source.text)
    )
    return imports and not re.search(r"\b(?:open|environ|getenv|serve|run)\b", module.source.text)
