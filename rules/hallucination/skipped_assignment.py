"""Code always reads a variable that only some arms of the branch before it assign.

When the other arm is taken, the line raises `UnboundLocalError`. So does a handler or a `finally`
that reads what the failed call was to assign, and there it also hides the first error. So does code
after a loop of attempts that may all fail.

Flagged:

```python
def label(order):
    if order.urgent:
        prefix = "!"
    return prefix + order.name
```

Accepted:

```python
def label(order):
    prefix = ""
    if order.urgent:
        prefix = "!"
    return prefix + order.name
```

Limits: nothing is said in a loop, of a read under a condition of its own, or of a chain of `elif`s
that has no `else`. The first two are reported if the read was always safe in the original. The arm
may be one that no caller takes, so this is a warning.
"""

import ast
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import Module, affected_lines, is_guarded, last_word
from rubric.python.analyses.missing import (
    affected_reads,
    checked_modules,
    exhausted_loop,
    interrupted_binding,
    is_left_unbound,
    skipping_branch,
)

SEVERITY = "warning"


def check_state(side: Side) -> Iterator[Hit]:
    for module in checked_modules(side):
        source, lines = module.source, affected_lines(module)
        faults = {x: _fault(module, x) for x in affected_reads(module) if x.lineno in lines}
        # A read whose path can be named speaks for the variable's other reads.
        explained = {(source.definition_name(x), x.id) for x, fault in faults.items() if fault}
        for node, fault in faults.items():
            is_explained = (source.definition_name(node), node.id) in explained
            found = fault if is_explained else _regression(module, node)
            if found and not is_guarded(module, node, NameError, node.id):
                when, remedy = found
                yield module.hit(
                    node,
                    subject=node.id,
                    message=f"{node.id} has no value here {when}",
                    hint=f"Give {node.id} a value {remedy}.",
                    cause=f"unbound:{module.path}:{source.definition_name(node)}:{node.id}",
                )


def _fault(module: Module, read: ast.Name) -> tuple[str, str] | None:
    if branch := skipping_branch(module, read):
        line = module.source.place(branch)[0]
        when = f"unless the branch at line {line} takes an arm that assigns it"
        return when, "before the branch, or in every arm"
    # A test that gets there has failed already.
    if not module.is_test and (call := interrupted_binding(module, read)):
        when = f"if {last_word(call)}() at line {module.source.place(call)[0]} raises"
        return when, "before the `try`"
    if not module.is_test and (loop := exhausted_loop(module, read)):
        when = f"if every attempt of the loop at line {module.source.place(loop)[0]} fails"
        return when, "before the loop, or raise when it runs out"
    return None


def _regression(module: Module, read: ast.Name) -> tuple[str, str] | None:
    if not module.project.side.is_original and is_left_unbound(module, read):
        return "on some paths, though it had one on all before", "on every path"
    return None
