"""The child process that runs mypy. It reads a question, and prints the answer as one line.

The project's modules are given as text, under paths that do not exist. So mypy reads no settings
and no plugin from the tree, and only libraries enter its cache, which every project can share.
"""

# ruff: noqa: E402

import json
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any

# rubric holds interrupts while it starts a child, and the child inherits that.
if sys.platform != "win32":
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
# rubric may have found mypy through a variable that an isolated interpreter ignores.
sys.path += sys.argv[1:]
# mypy does without it, and it is a tenth of the time that a small check takes.
sys.modules["psutil"] = None  # type: ignore[assignment]

import mypy.pyinfo
from mypy import build, nodes, types
from mypy.errors import CompileError
from mypy.fscache import FileSystemCache
from mypy.meet import is_overlapping_types
from mypy.modulefinder import BuildSource
from mypy.options import Options
from mypy.server.subexpr import get_subexpressions
from mypy.subtypes import is_subtype

Json = dict[str, Any]
NOWHERE = "(project)/"
ANYTHING = "def __getattr__(name): ...\n"


class ExactTimes(FileSystemCache):
    """mypy rounds times to seconds, and so misses a quick edit that keeps a file's size."""

    def stat_or_none(self, path: str) -> os.stat_result | None:
        status = super().stat_or_none(path)
        if status is None:
            return None
        return os.stat_result((*status[:8], status.st_mtime_ns + status.st_ctime_ns, status[9]))


def options_for(question: Json, skipped: list[str]) -> Options:
    options = Options()
    options.python_version = (question["version"][0], question["version"][1])
    options.cache_dir = question["cache"] or os.devnull
    options.incremental = bool(question["cache"])
    # Its files are replaced whole, so processes can share them with no lock.
    options.sqlite_cache = False
    options.ignore_missing_imports = options.implicit_optional = options.allow_redefinition = True
    options.export_types = options.preserve_asts = True
    options.strict_bytes = options.disable_bytearray_promotion = False
    options.disable_memoryview_promotion = False
    options.output = "json"
    options.many_errors_threshold = -1
    skip = {"follow_imports": "skip", "follow_imports_for_stubs": True}
    # No tree is freed, but bodies are read only in the modules whose errors are wanted.
    options.per_module_options = {"*.*": {"preserve_asts": False}}
    for module in question["modules"]:
        options.per_module_options[module["name"]] = {"ignore_errors": not module["asked"]}
    for name in skipped:
        options.per_module_options.setdefault(name, {}).update(skip)
    return options


def check(question: Json) -> Json:
    # Left alone, mypy would start the project's interpreter to learn this.
    mypy.pyinfo.getsearchdirs = lambda: ([], question["search_path"])
    modules = {module["name"]: module for module in question["modules"]}
    skipped = [f"{package}.*" for package in question["hidden"]]
    refused = {}
    while True:
        sources = [BuildSource(NOWHERE + x["path"], name, x["text"]) for name, x in modules.items()]
        try:
            result = build.build(
                sources, options_for(question, skipped), NOWHERE, None, ExactTimes()
            )
        except CompileError as error:
            # One file that mypy cannot read would stop it from checking any other.
            name = error.module_with_blocker
            if name in modules and modules[name]["text"] != ANYTHING:
                modules[name]["text"] = ANYTHING
                refused[modules[name]["path"]] = json.loads(error.messages[-1])["message"]
            elif name and name not in skipped:
                skipped.append(name)
            else:
                sys.exit(error.messages[-1])
        else:
            return answer(question, result) | {"refused": refused}


def answer(question: Json, result: build.BuildResult) -> Json:
    errors = [json.loads(line) for line in result.errors if line.startswith("{")]
    errors = [x for x in errors if x["severity"] == "error" and x["file"].startswith(NOWHERE)]
    for error in errors:
        error["file"] = error["file"].removeprefix(NOWHERE)
    # Packages that were not found may be installed later, which changes their folder.
    files = (state.path or "" for state in result.graph.values())
    installed = [path for path in files if path.startswith(tuple(question["search_path"]))]
    read = {*question["search_path"], *installed, *map(os.path.dirname, installed)}
    stamps = ((path, os.stat(path)) for path in sorted(read))
    return {
        "errors": errors,
        # As in rubric.host.stamps, which this process cannot import.
        "read": [(path, x.st_mtime_ns, x.st_ctime_ns, x.st_size) for path, x in stamps],
        **expressions(question, result),
    }


def expressions(question: Json, result: build.BuildResult) -> Json:
    """Describe the receivers of attributes, and the casts, in the modules that are asked about."""
    receivers, casts = [], []
    found = result.types
    for module in question["modules"]:
        for node in get_subexpressions(result.files[module["name"]]) if module["asked"] else ():
            place = [module["path"], node.end_line, node.end_column]
            if isinstance(node, nodes.MemberExpr) and node.expr in found:
                receivers.append([*place, list(class_names(found[node.expr]))])
            cast = node.analyzed if isinstance(node, nodes.CallExpr) else None
            if isinstance(cast, nodes.CastExpr) and cast.expr in found:
                casts.append([*place, cast_fault(found[cast.expr], cast.type)])
    return {"receivers": receivers, "casts": casts}


def alternatives(kind: types.Type) -> list[types.ProperType]:
    return types.get_proper_types(types.flatten_nested_unions([kind]))


def class_names(kind: types.Type) -> Iterator[tuple[str, str] | None]:
    """Yield the module and the name of each class that a value may be of. None is unknown."""
    for item in alternatives(kind):
        if isinstance(item, types.LiteralType | types.TypedDictType):
            item = item.fallback
        elif isinstance(item, types.TupleType):
            item = item.partial_fallback
        if isinstance(item, types.Instance):
            home = item.type.module_name
            yield home, item.type.fullname.removeprefix(f"{home}.")
        elif not isinstance(item, types.NoneType):
            yield None


def cast_fault(given: types.Type, claimed: types.Type) -> str:
    have, want = alternatives(given), alternatives(claimed)
    vague = (types.AnyType, types.TypeVarType, types.FunctionLike)
    if any(isinstance(item, vague) for item in have):
        return ""
    if any(isinstance(item, types.AnyType) for item in want):
        return "any" if len(want) == 1 else ""
    had_none, keeps_none = (any(isinstance(x, types.NoneType) for x in xs) for xs in (have, want))
    # Choosing one member of a wider union is what a cast is for.
    rest = [item for item in have if not isinstance(item, types.NoneType)]
    if had_none and not keeps_none and (len(rest) < 2 or all(is_subtype(x, claimed) for x in rest)):
        return "none"
    ours, theirs = ([x.type for x in xs if isinstance(x, types.Instance)] for xs in (have, want))
    classes = [*ours, *theirs]
    if len(classes) < len(have) + len(want) or any(x.module_name != "builtins" for x in classes):
        return ""
    related = any(a in b.mro or b in a.mro for a in ours for b in theirs)
    return "" if related or is_overlapping_types(given, claimed) else "unrelated"


if __name__ == "__main__":
    print(json.dumps(check(json.load(sys.stdin))), flush=True)
    # Freeing mypy's trees one by one would take a tenth of the whole run.
    os._exit(0)
