"""Calls that the project itself knows to block, since it runs them on another thread."""

import ast

from rubric.model.context import memoized
from rubric.python.analyses.coroutines.libraries import OFFLOADERS, known_call
from rubric.python.semantic.bindings import owner_of
from rubric.python.semantic.calls import callees
from rubric.python.semantic.edits import is_written, module_edits
from rubric.python.semantic.library import is_standard_name
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import FUNCTIONS, dotted, last_word

_WORDS = ("to_thread", "run_in_executor", "run_in_threadpool", "run_sync", "sync_to_async")
_ON_FILES = (
    *("read", "write", "read_text", "read_bytes", "write_text", "write_bytes", "exists"),
    *("is_file", "is_dir", "mkdir", "stat", "unlink", "resolve", "close"),
)


def was_offloaded(module: Module, call: ast.Call) -> bool:
    """Tell whether the original of a file gave a thread what a new call runs on the loop."""
    pairs, name = module_edits(module.project.context), dotted(call.func)
    before = next((x.before for x in pairs if x.after is module), None)
    if not (before and name and (givers := _offloaded(before).get(name))):
        return False
    here = module.source.definition_name(call)
    # A function that does both chooses between them.
    if here in _offloaded(module).get(name, ()) or not is_written(module, call):
        return False
    root = name.partition(".")[0]
    is_local = root != "self" and isinstance(owner_of(module.source, root, call), FUNCTIONS)
    if is_local and here not in givers:
        return False
    tops = (path.partition(".")[0] for path in library_paths(module, call.func))
    is_rewritten = any(is_written(x.module, x.function) for x in callees(module, call))
    return not (is_rewritten or last_word(call) in _ON_FILES or any(map(is_standard_name, tops)))


@memoized
def _offloaded(module: Module) -> dict[str, set[str]]:
    """Map each function that a module hands to a thread to the definitions that do so."""
    found: dict[str, set[str]] = {}
    for call in module.source.named(_WORDS, ast.Call):
        is_of_loop = last_word(call) == "run_in_executor"
        given = call.args[is_of_loop:] if is_of_loop or known_call(module, call, OFFLOADERS) else []
        match given:
            case [ast.Lambda(body=ast.Call(work)) | ast.Call(args=[work, *_]) | work, *_]:
                found.setdefault(dotted(work) or "", set()).add(module.source.definition_name(call))
    return found
