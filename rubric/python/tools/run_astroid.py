"""The child process that runs astroid. It reads a question, and prints the answer as one line.

astroid sees the modules that it is given, and the builtins. Its own search for a module is
replaced, since that imports some of what it finds.
"""

import json
import signal
import sys
from typing import Any

# rubric holds interrupts while it starts a child, and the child inherits that.
if sys.platform != "win32":
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
# rubric may have found astroid through a variable that an isolated interpreter ignores.
sys.path += sys.argv[1:]

import astroid
from astroid import nodes
from astroid.builder import AstroidBuilder
from astroid.manager import AstroidManager

Json = dict[str, Any]


def check(question: Json) -> Json:
    given = {module["name"]: module for module in question["modules"]}

    def find(manager: Any, name: str, *_: object, **__: object) -> Any:
        if name in manager.astroid_cache:
            return manager.astroid_cache[name]
        if name not in given:
            raise astroid.AstroidImportError(modname=name)
        path = f"(project)/{given[name]['path']}"
        return AstroidBuilder(manager).string_build(given[name]["text"], name, path)

    AstroidManager.ast_from_module_name = find
    receivers, refused = [], {}
    for name, module in given.items():
        wanted = {(line, end) for path, line, end in question["places"] if path == module["path"]}
        if not wanted:
            continue
        try:
            for node in find(astroid.MANAGER, name).nodes_of_class(nodes.Attribute):
                if (place := (node.end_lineno, node.end_col_offset)) in wanted:
                    receivers.append([module["path"], *place, class_names(node.expr)])
        except Exception as error:
            refused[module["path"]] = type(error).__name__
    return {"receivers": receivers, "refused": refused, "read": []}


def class_names(node: Any) -> list[tuple[str, str] | None]:
    """Return the module and the name of each class that a value may be of. None is unknown."""
    try:
        values = node.inferred()
    except (astroid.AstroidError, RecursionError):
        return [None]
    return [
        (value.root().name, value.pytype().removeprefix(f"{value.root().name}."))
        if isinstance(value, astroid.Instance) and not isinstance(value, nodes.NodeNG)
        else ("builtins", value.pytype().removeprefix("builtins."))
        if isinstance(value, astroid.Instance)
        else None
        for value in values
        if not (isinstance(value, nodes.Const) and value.value is None)
    ]


if __name__ == "__main__":
    sys.setrecursionlimit(8000)
    print(json.dumps(check(json.load(sys.stdin))))
