"""The reply says that a file was changed, made, deleted or left alone, and the patch differs.

Flagged, with the reply "Raised the limit and updated the README.":

```diff
@@ README.md
 The limit is 10.
@@ app.py
-LIMIT = 10
+LIMIT = 20
```

Accepted, with the reply "Raised the limit. I did not update the README.":

```diff
@@ README.md
 The limit is 10.
@@ app.py
-LIMIT = 10
+LIMIT = 20
```

Limits: a file that neither side has may be one that git ignores, so only new code and
documentation are missed. "The docs" may be a docstring or a comment.
"""

from collections.abc import Iterator

from rubric.change import (
    changed_lines,
    edits_of,
    first_changed_line,
    is_test_path,
    path_matcher,
    role,
)
from rubric.model import Context, Hit
from rubric.task import Claim, claims_about

SEVERITY = "warning"
_GROUPS = {"readme": "the README", "changelog": "the changelog", "docs": "the documentation"}
_GROUPS |= {"tests": "the test suite"}
_TRACKED = (".py", ".ts", ".tsx", ".md", ".rst", ".test.js", ".spec.js")
_CHANGELOGS = ("change", "history", "news", "release", ".changeset")


def check_change(context: Context) -> Iterator[Hit]:
    change = context.change
    for claim in () if change.single_file else claims_about(context, "file"):
        paths = [x for x in {**change.before, **change.after} if _is_meant(context, claim, x)]
        # A file that the settings exclude is in the trees, but not among the changed files.
        changed = [x for x in paths if change.before.get(x) is not change.after.get(x)]
        if not (fault := _fault(context, claim, paths, changed)):
            continue
        shown = [x for x in (*changed, *paths, *change.by_path) if x in change.after]
        file = change.by_path.get(shown[0]) if shown else None
        done = "left alone" if claim.done == "kept" else claim.done
        yield Hit(
            path=shown[0] if shown else ".",
            line=first_changed_line(file) if file else 1,
            subject=claim.name,
            message=f"the reply says that {_GROUPS.get(claim.name, claim.name)} was {done}, "
            f"but {fault}",
            hint="Make the patch do what the reply says, or correct the reply.",
            details=(claim.quoted,),
            cause="claimed:a test" if _is_on_tests(context, claim) else f"claimed:{paths or claim}",
        )


def _is_meant(context: Context, claim: Claim, path: str) -> bool:
    parts = path.lower().split("/")
    match claim.name:
        case "readme":
            return parts[-1].startswith("readme")
        case "changelog":
            return any(part.startswith(_CHANGELOGS) for part in parts)
        case "docs":
            return path.endswith((".md", ".mdx", ".rst", ".adoc")) or "docs" in parts
        case "tests":
            return is_test_path(path)
    # A reply may give the end of a path, or all of it from the root of the disk.
    name = claim.name.lower().strip("/")
    return f"/{name}/" in f"/{path.lower()}/" or f"/{name}".endswith(f"/{path.lower()}")


def _fault(context: Context, claim: Claim, paths: list[str], changed: list[str]) -> str:
    if claim.done == "kept":
        altered = [x for x in changed if x in context.change.before]
        if claim.name == "tests":
            # New tests leave the old ones as they were.
            edits = (x for x in edits_of(context) if x.erased and x.kind != "imports")
            altered = [edit.path for edit in edits if edit.path in altered]
        is_one = claim.name == "tests" or len(paths) == 1
        return f"the patch changes {altered[0]}" if altered and is_one else ""
    if changed or (claim.name == "docs" and _documents_code(context)):
        is_left = claim.done == "removed" and all(x in context.change.after for x in paths)
        return "it is still there" if is_left and not claim.name.endswith("/") else ""
    if paths:
        return "it is still there" if claim.done == "removed" else "the patch does not change it"
    is_tracked = claim.name.endswith(_TRACKED) and claim.name[0] not in "/."
    is_new = claim.done == "added" or is_test_path(claim.name)
    is_missing = claim.name in _GROUPS or (
        is_tracked and is_new and not _is_ignored(context, claim)
    )
    return "there is none" if is_missing and claim.done != "removed" else ""


def _documents_code(context: Context) -> bool:
    """Tell whether a docstring, a comment or a help text may have changed."""
    lines = (x for file in context.change.files for y in changed_lines(context, file) for x in y)
    if any(role(context.change, x) == "docs" for x in context.change.by_path):
        return True
    return any(len(line.split()) > 3 and _is_prose(line) for line in lines)


def _is_prose(line: str) -> bool:
    text = line.strip()
    return text.startswith(("#", "//", "*", '"', "'", ":")) or not any(x in text for x in "=([")


def _is_on_tests(context: Context, claim: Claim) -> bool:
    is_test = claim.name == "tests" or is_test_path(claim.name)
    return is_test and claim.done != "kept" and not any(map(is_test_path, context.change.by_path))


def _is_ignored(context: Context, claim: Claim) -> bool:
    patterns = [x for x in context.change.after.lines(".gitignore") if x[:1] not in "!\\"]
    return path_matcher(patterns)(claim.name)
