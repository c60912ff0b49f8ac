"""The patch leaves a debugging print or a breakpoint in the code.

A print pollutes the output of whatever calls the code, and a breakpoint hangs it.

Flagged:

```diff
 def total(prices):
+    print("prices:", prices)
     return sum(prices)
```

Accepted:

```diff
 def show_total(prices):
     print("Your order")
+    print("Total:", sum(prices))
```

Limits: a print is reported if it reads like debugging, or if its module printed nothing before
and it shows values in a function that returns a result, or always runs in the one being fixed.
"""

import ast
from collections.abc import Iterator

from rubric.change import Edit, edits_of, role
from rubric.model import Context, Hit, regex
from rubric.python import (
    called_name,
    dotted,
    is_main_guard,
    node_of,
    project_of,
    syntax_of,
    walk_body,
)
from rubric.scope import SPEAKERS, SWITCHES, reads_like_debugging, remit_of, scratch_scripts
from rubric.task import has_word

SEVERITY = "warning"
_BREAKPOINTS = (
    *("builtins.breakpoint", "icecream.ic", "pytest.set_trace"),
    *(f"{debugger}.set_trace" for debugger in ("pdb", "ipdb", "pudb", "web_pdb")),
)
_PRINTS = (
    "builtins.print",
    "pprint.pprint",
    "pprint.pp",
    "rich.print",
    "sys.stderr.write",
    "sys.stdout.write",
)
_SELF_NAMING = regex(r"\{[^{}]+=(?:![rs])?\}")


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    wants_output = request.is_about("output")
    is_plain_fix = request.is_brief and request.task.kind in ("fix", None)
    for edit in edits_of(context):
        for statement in edit.written if context.after.tree.is_python(edit.path) else ():
            if not (
                isinstance(node := node_of(statement), ast.Expr)
                and isinstance(node.value, ast.Call)
            ):
                continue
            module, spelled = project_of(context.after).module(edit.path), dotted(node.value.func)
            name = called_name(module, node.value) if module else None
            stops = name in _BREAKPOINTS and not request.is_about("debuggers")
            prints = (
                name in _PRINTS and not wants_output and role(context.change, edit.path) == "code"
            )
            if not (module and (stops or prints)) or edit.path in scratch_scripts(context):
                continue
            debugs = stops or _is_debugging(edit, node.value, is_plain_fix and request.names(edit))
            if debugs and not _is_deliberate(edit, node):
                yield module.hit(
                    node,
                    subject=edit.label,
                    message=f"a debugging call of {spelled} is left in {edit.label}",
                    hint="Remove it, or use the logging module.",
                    cause=f"debug:{edit.path}:{edit.label}",
                )


def _is_deliberate(edit: Edit, node: ast.AST) -> bool:
    source = syntax_of(edit.sides[0]).source
    return has_word(edit.label, "debug") or any(
        is_main_guard(outer) or has_word(ast.unparse(outer.test), SWITCHES)
        for outer in source.ancestors(node)
        if isinstance(outer, ast.If)
    )


def _is_debugging(edit: Edit, call: ast.Call, is_being_fixed: bool) -> bool:
    source = syntax_of(edit.sides[0]).source
    text = " ".join(source.lines[call.lineno - 1 : call.end_lineno])
    if reads_like_debugging(text, "\"'"):
        return True
    function = source.enclosing_function(call)
    if not (function and edit.old) or has_word(function.name, SPEAKERS):
        return False
    if _SELF_NAMING.search(text):
        return True
    in_handler = any(isinstance(outer, ast.ExceptHandler) for outer in source.ancestors(call))
    old = syntax_of(edit.old).source.text
    if in_handler or call.keywords or "print(" in old or f"{dotted(call.func)}(" in old:
        return False
    if is_being_fixed and source.parent(source.parent(call) or call) is function:
        return True
    shows_values = any(not isinstance(argument, ast.Constant) for argument in call.args)
    returns = any(isinstance(n, ast.Return) and n.value for n in walk_body(*function.body))
    return shows_values and (returns or all(isinstance(x, ast.Name) for x in call.args[-1:]))
