"""Flagged:

```diff
@@ cart.ts
 export function total(prices: number[]) {
+  console.log("prices:", prices);
   return prices.reduce((sum, price) => sum + price, 0);
 }
```

Accepted:

```diff
@@ cart.ts
 export function showTotal(total: number) {
   console.log("Your order");
+  console.log("Total:", total);
 }
```

Limits: `debugger` is always reported. `console.warn`, `console.error` and `console.info` are taken
for logging, unless they read like debugging. So are such calls in a file that had three.
"""

from collections.abc import Iterator

from rubric.change import Edit, edits_of, role
from rubric.model import Context, Hit, regex
from rubric.scope import SPEAKERS, SWITCHES, reads_like_debugging, remit_of, scratch_scripts
from rubric.task import has_word
from rubric.typescript import (
    FUNCTIONS,
    STRINGS,
    Node,
    conditions,
    library_name,
    node_of,
    returned,
    syntax_of,
)

_PRINTS = ("log", "debug", "dir", "table", "trace")
_SPEAKERS = f"{SPEAKERS} logger"
_SWITCHES = f"{SWITCHES} silent dev development"
_A_HABIT = 3
_QUOTES = "\"'`"
_RUNS_AS_MAIN = regex(r"require\.main|import\.meta\.(?:main|url)")


def check_change(context: Context) -> Iterator[Hit]:
    request = remit_of(context)
    is_plain_fix = request.is_brief and request.task.kind in ("fix", None)
    for edit in (edit for edit in edits_of(context) if syntax_of(edit.new)):
        for node in map(node_of, edit.written):
            if node.kind == "DebuggerStatement":
                what, debugs = "a debugger statement", not request.is_about("debuggers")
            elif (call := _console_call(node)) and role(context.change, edit.path) == "code":
                what = f"a debugging call of {call.expression.code}"
                debugs = not request.is_about("output") and _is_debugging(
                    edit, call, is_plain_fix and request.names(edit)
                )
            else:
                continue
            if debugs and not (_is_deliberate(edit, node) or edit.path in scratch_scripts(context)):
                yield node.hit(
                    subject=edit.label,
                    message=f"{what} is left in {edit.label}",
                    hint="Remove it, or use the project's logger.",
                    cause=f"debug:{edit.path}:{edit.label}",
                )


def _console_call(statement: Node) -> Node | None:
    call: Node = statement.expression if statement.kind == "ExpressionStatement" else statement
    owner = call.expression.expression if call.kind == "CallExpression" else None
    is_console = owner and owner.label == "console" and library_name(owner) == "console"
    return call if is_console else None


def _is_deliberate(edit: Edit, node: Node) -> bool:
    tests = (condition.test.code for condition in conditions(node))
    is_switched = any(has_word(x, _SWITCHES) or _RUNS_AS_MAIN.search(x) for x in tests)
    return is_switched or has_word(edit.label, "debug")


def _is_debugging(edit: Edit, call: Node, is_being_fixed: bool) -> bool:
    if reads_like_debugging(call.code, _QUOTES):
        original = call.source.side.context.change.before.lines(edit.file.old_path or edit.path)
        alike = (x for x in original if call.expression.code in x)
        return sum(reads_like_debugging(x, _QUOTES) for x in alike) < _A_HABIT
    function, old = call.enclosing(*FUNCTIONS), syntax_of(edit.old)
    if not (function and old) or call.expression.label not in _PRINTS:
        return False
    if has_word(call.definition_name, _SPEAKERS) or call.enclosing("CatchClause"):
        return False
    given = [x.bare for x in call.arguments]
    if given and given[0].properties and all(not x.initializer for x in given[0].properties):
        return True
    if any(f"console.{name}(" in old.source.text for name in (*_PRINTS, "info")):
        return False
    if is_being_fixed and call.holder.parent is function.body:
        return True
    shows_values = any(x.kind not in STRINGS for x in given)
    return shows_values and (bool(returned(function)) or given[-1].kind == "Identifier")
