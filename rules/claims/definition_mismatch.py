"""The reply says that a function or class was added, changed, renamed or removed, and it was not.

Flagged, with the reply "Removed the unused `legacy_total` function.":

```diff
 def legacy_total(prices):
-    return sum(prices[:])
+    return sum(prices)
```

Accepted, with the reply "Removed the unused `legacy_total` function.":

```diff
-def legacy_total(prices):
-    return sum(prices[:])
 DIGITS = 2
```

Limits: a bare name may mean a call, a parameter or a key, so any changed line that has it bears the
claim out. A name that the original does not define is held only to a claim that it was added.
"""

import re
from collections.abc import Iterator

from rubric.change import changed_lines, edits_of, first_changed_line
from rubric.facts import Place
from rubric.model import Context, Hit, Side
from rubric.scope import analyses_of
from rubric.task import Claim, claims_about

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    files = context.change.files
    for claim in claims_about(context, "definition"):
        name = claim.name.rpartition(".")[2]
        if not (fault := _fault(context, claim, name)):
            continue
        said = {
            "subject": claim.name,
            "message": f"the reply says that {claim.name} was {claim.done}, but {fault}",
            "hint": "Make the patch do what the reply says, or correct the reply.",
        }
        if places := _definitions(context.after, name):
            yield places[0].hit(**said, details=(claim.quoted,))
        else:
            yield Hit(
                path=files[0].path if files else ".",
                line=first_changed_line(files[0]) if files else 1,
                subject=claim.name,
                message=said["message"],
                hint=said["hint"],
                details=(claim.quoted,),
            )


def _fault(context: Context, claim: Claim, name: str) -> str:
    if claim.done == "added":
        is_there = _is_spelled(context, name, is_added=True) or _definitions(context.after, name)
        return "" if is_there or not claim.is_labelled else "the patch does not have that name"
    was_spelled = _is_spelled(context, name, is_added=False)
    if claim.done == "changed":
        inside = (x for edit in edits_of(context) for x in (*edit.label.split("."), *edit.words))
        is_touched = was_spelled or name in inside or _is_spelled(context, name, is_added=True)
        homes = [] if is_touched else _definitions(context.after, name)
        # What it calls may have changed instead.
        is_remote = homes and not any(x.path in context.change.by_path for x in homes)
        return "the patch does not change its file" if is_remote else ""
    if claim.done == "renamed" and _is_spelled(context, claim.new_name.split(".")[-1], True):
        return ""
    if was_spelled and not claim.is_labelled and claim.done == "removed":
        return ""
    old, new = (_definitions(side, name) for side in (context.before, context.after))
    is_kept = old and [x.path for x in old] == [x.path for x in new]
    return "it is still there" if is_kept else ""


def _is_spelled(context: Context, name: str, is_added: bool) -> bool:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = (x for file in context.change.files for x in changed_lines(context, file)[is_added])
    return any(map(word.search, (*lines, *context.change.by_path)))


def _definitions(side: Side, name: str) -> list[Place]:
    return [place for x in analyses_of(side.context) for place in x.places_of(side, name)]
