"""Flagged:

```diff
@@ app.ts
 export function total(prices: number[]) {
   const subtotal = prices.reduce((sum, price) => sum + price, 0);
-  return subtotal * 1.2;
-}
-
-export const count = (prices: number[]) => prices.length;
+  ret
```

Accepted:

```diff
@@ app.ts
 export function total(prices: number[]) {
   return prices.reduce((sum, price) => sum + price, 0);
 }
-
-export const count = (prices: number[]) => prices.length;
```

Limits: the file must end with a bracket, a string or a comment left open.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.typescript import Unparsed, changed_paths, project_of


def check_change(context: Context) -> Iterator[Hit]:
    for path in changed_paths(context.after):
        file, failure = context.change.by_path[path], project_of(context.after).parsed(path)
        if not (isinstance(failure, Unparsed) and file.hunks):
            continue
        if isinstance(project_of(context.before).parsed(file.old_path or ""), Unparsed):
            continue
        text, last = context.after.tree.text(path) or "", file.hunks[-1]
        line = text.rstrip().count("\n") + 1
        is_at_end = failure.line >= line or "closing tag" in failure.reason
        # A file that ends on a closing line only lacks a bracket, which is a plain syntax error.
        is_closed = text.rstrip().rpartition("\n")[2].startswith("}")
        is_tail_lost = len(last.removed) > len(last.added) + 1 or not text.endswith("\n")
        if is_at_end and last.added.stop > line and is_tail_lost and not is_closed:
            yield Hit(
                path=path,
                line=line,
                subject=path,
                message=f"{path} stops in the middle, so nothing can import it",
                hint="Write the rest of the file, or send a diff in place of the whole file.",
                cause=f"syntax:{path}",
                forfeits=True,
            )
