"""The call that an error is about, and whether plain JavaScript loses by it."""

import re

from rubric.typescript.semantic.diagnostics import Diagnostic
from rubric.typescript.semantic.resolution import called_name, callee
from rubric.typescript.syntax.nodes import CALLS, Node

OPTION_CODES = (2353, 2561)


def is_in_an_argument(node: Node) -> bool:
    parts = ("ObjectLiteralExpression", "PropertyAssignment", "ShorthandPropertyAssignment")
    return next((x for x in node.ancestors() if x.kind not in parts), node).kind in CALLS


def call_of(error: Diagnostic) -> Node | None:
    """The error is on the function's name, on the surplus arguments, or on an option."""
    node, given = error.node, re.findall(r"got (\d+)|expects (\d+)", error.text)
    is_whole = node.kind in CALLS and given and str(len(node.arguments)) in given[0]
    return node if is_whole else node.enclosing(*CALLS)


def is_ignored_argument(error: Diagnostic) -> bool:
    """JavaScript drops an argument or an option that the function does not read."""
    if not (call := call_of(error)) or call.source.is_test:
        return False
    if error.code in OPTION_CODES:
        return (called_name(call) or "").startswith(("fs.", "child_process.", "fetch"))
    # A method may be overridden, and a function with no parameters is often a placeholder.
    function = callee(call)
    if not function or function.kind == "MethodDeclaration" or "arguments" in function.code:
        return False
    return 0 < len(function.parameters) < len(call.arguments)
