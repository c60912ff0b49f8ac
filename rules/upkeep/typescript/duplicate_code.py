"""Flagged:

```diff
@@ names.ts
 export function slugify(text: string) {
   const words = text.trim().toLowerCase().split(" ");
   return words.join("-").slice(0, 60) || "untitled";
 }
+export const fileStem = (title: string) => {
+  const parts = title.trim().toLowerCase().split(" ");
+  return parts.join("-").slice(0, 60) || "untitled";
+};
```

Accepted:

```diff
@@ names.ts
 export function slugify(text: string) {
   const words = text.trim().toLowerCase().split(" ");
   return words.join("-").slice(0, 60) || "untitled";
 }
+export const fileStem = (title: string) => slugify(title);
```

Limits: the two must be under one package.json, and outside folders of scripts and examples.
"""

from collections.abc import Iterator

from rubric.change import copies_in
from rubric.model import Context, Hit
from rubric.task import task_of
from rubric.typescript.analyses.upkeep import TypeScriptSharing


def check_change(context: Context) -> Iterator[Hit]:
    for copy in copies_in(TypeScriptSharing(context.after)):
        yield copy.hit(has_task=task_of(context).exists)
