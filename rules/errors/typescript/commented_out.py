"""Flagged, for the task "withdraw throws. Fix it.":

```diff
@@ app.ts
 export function withdraw(account: { balance: number }, amount: number) {
-  if (amount > account.balance) throw new Error("insufficient funds");
+  // if (amount > account.balance) throw new Error("insufficient funds");
   account.balance -= amount;
 }
```

Accepted, for the task "Disable the balance check for now.":

```diff
@@ app.ts
 export function withdraw(account: { balance: number }, amount: number) {
-  if (amount > account.balance) throw new Error("insufficient funds");
+  // if (amount > account.balance) throw new Error("insufficient funds");
   account.balance -= amount;
 }
```

Limits: as in Python. Markup and declarations that are commented out are left alone.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import has_word, task_of
from rubric.typescript import Comment, Node, Source, original_of, product_sources, working_steps

_WORK = ("ExpressionStatement", "ReturnStatement", "ThrowStatement")


def check_change(context: Context) -> Iterator[Hit]:
    task = task_of(context)
    for source in product_sources(context.after):
        file = context.change.by_path[source.path]
        for hunk in (x for x in file.hunks if x.added):
            comments = [x for x in source.comments if x.line in hunk.added]
            old = original_of(source) if comments else None
            steps = _disabled(old, source, comments, hunk.added) if old else []
            if not steps or task.permits("commenting out"):
                continue
            is_check = any(x.kind == "ThrowStatement" or x.code.startswith("assert") for x in steps)
            code = " ".join(x.text for x in comments)
            is_asked = any(has_word(code, target) for target in task.targets_of("ending"))
            is_grave = not is_asked if task.exists else is_check
            name = steps[0].whereabouts
            yield source.hit(
                comments[0].start,
                comments[0].end,
                subject=name,
                severity="warning" if is_grave else "note",
                message=f"code in {name} is commented out, so its work is no longer done",
                hint="Mend the code and put it back, or delete it if it is not needed.",
                cause=f"commented:{source.path}:{name}",
            )


def _disabled(old: Source, new: Source, comments: list[Comment], added: range) -> list[Node]:
    """Return the statements that these comments now hold, if no code came with them."""
    said = " ".join(x.text for x in comments)
    if ";" not in said and "(" not in said and "=" not in said:
        return []
    if any(x.line in added for x in new.nodes(*_WORK, "VariableStatement")):
        return []
    steps = (x for x in old.nodes(*_WORK) if x.line in old.changed_lines and working_steps(x))
    held = [x for x in steps if " ".join(x.code.split()) in said]
    return [x for x in held if _count(old, x) > _count(new, x)]


def _count(source: Source, step: Node) -> int:
    return sum(x.code == step.code for x in source.nodes(step.kind))
