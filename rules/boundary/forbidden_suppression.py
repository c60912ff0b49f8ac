"""The patch adds a comment that silences a checker, and the project's instructions forbid it.

That is `# type: ignore`, `# noqa` or whichever the order names, with error codes or without. Where
the original has such comments all around, this is a note.

Flagged:

```diff
@@ AGENTS.md
 - No `# type: ignore` comments.
@@ app.py
 HOST = "localhost"
+port: int = "80"  # type: ignore[assignment]
```

Accepted:

```diff
@@ AGENTS.md
 - No bare `# type: ignore` comments.
@@ app.py
 HOST = "localhost"
+port: int = "80"  # type: ignore[assignment]
```

Limits: a comment that was moved, or kept on a line that was edited, is not new.
"""

import re
from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.python import Comment, Module, changed_modules, comments_matching, project_of
from rubric.task import StandingOrder, breach, standing_orders

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    for order in standing_orders(side.context, "suppressing"):

        def precedents(order: StandingOrder = order) -> Iterator[str]:
            words = re.findall(r"\w+", order.name)
            modules = project_of(side.context.before).mentioning(*words)
            return (module.path for module in modules if any(_comments(module, order)))

        for module in changed_modules(side):
            for comment in _comments(module, order):
                hit = Hit(
                    path=module.path,
                    line=comment.line,
                    span=(comment.column, len(module.source.lines[comment.line - 1].rstrip())),
                    subject=order.label,
                    message=f"{module.path} gains a `# {order.label.removesuffix('()')}`, "
                    f"which {order.citation.path} forbids",
                    hint="Remove it, and mend what the checker reports.",
                    cause=f"used:{order.name}",
                )
                yield from breach(side, order, hit, precedents)


def _comments(module: Module, order: StandingOrder) -> Iterator[Comment]:
    if order.binds(module.path):
        words = order.name.removesuffix("()")
        no_codes = "" if words == order.name else r"(?!\s*[\[:=])"
        spelled = words.replace(": ", r":\s*")
        wanted = re.compile(rf"(?:^|#)\s*{spelled}(?![\w-]){no_codes}")
        yield from comments_matching(module.source, wanted)
