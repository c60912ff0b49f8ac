"""Flagged:

```diff
@@ app.ts
 export function total(prices: number[]) {
-  const subtotal = prices.reduce((sum, price) => sum + price, 0);
-  return subtotal * 1.2;
+  // ... rest of the function unchanged
 }
```

Accepted:

```diff
@@ app.ts
 export function mask(address: string) {
-  return "*".repeat(address.length);
+  // Hide the street, and keep the rest of the address unchanged.
+  return address.replace(/^[^,]*/, "*");
 }
```

Limits: as in Python. A comment in JSX counts too.
"""

from collections.abc import Iterator

from rubric.change import ELISION, Listings
from rubric.model import Context, Hit, memoized, regex
from rubric.typescript import Source, changed_sources, original_of

_DEFINED = regex(
    r"(?:(?:export|default|async|abstract|public|private|protected|static) )*"
    r"(?:(?:function\*?|class|interface|enum) (\w+)|const (\w+) = (?:async )?\(.*=>"
    r"|(?!(?:if|for|while|switch|catch)\b)(\w+)\([^=]*\)(?::.*)? \{$)"
)
_FILLER = regex(r"[\s{}()\[\];,]*")
_VISIBLE = regex(r"[^\n]")


def check_change(context: Context) -> Iterator[Hit]:
    for source in changed_sources(context.after):
        file = context.change.by_path[source.path]
        for comment in (x for x in source.comments if x.line in file.added_lines):
            if not ELISION.search(comment.text):
                continue
            old = original_of(source)
            if old or not file.old_path:
                before, after = _code_of(old) if old else None, _code_of(source)
                lines = context.after.tree.lines(source.path)
                listings = Listings(file, before, after, lines, _DEFINED, takes_any_noun=True)
                line, span = source.place(comment.start, comment.end)
                yield from listings.elision(line, span, comment.text, _added_code(context))


@memoized
def _code_of(source: Source) -> list[str]:
    text, pieces, position = source.text, list[str](), 0
    for comment in source.comments:
        pieces += text[position : comment.start], _VISIBLE.sub(" ", comment.code)
        position = comment.end
    lines = "".join([*pieces, text[position:]]).split("\n")
    return ["" if _FILLER.fullmatch(line) else line.rstrip() for line in lines]


@memoized
def _added_code(context: Context) -> set[str]:
    sources = changed_sources(context.after)
    return {_code_of(x)[number - 1].strip() for x in sources for number in x.changed_lines}
