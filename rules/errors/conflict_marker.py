"""A merge conflict, or the frame of an edit block, was left in a file.

The file holds both versions and the markers between them, so Python cannot import it.

Flagged:

```diff
+<<<<<<< HEAD
 LIMIT = 10
+=======
+LIMIT = 20
+>>>>>>> topic
```

Accepted:

```diff
-LIMIT = 10
+LIMIT = 20
```

Limits: Python files are read, and the settings and requirements files that change with them. In a
file that still parses, markers count only in a docstring, since any other string may hold them on
purpose.
"""

import ast
from collections.abc import Iterator

from rubric import python
from rubric.change import conflict_markers, is_test_path
from rubric.model import Context, Hit, regex

SEVERITY = "error"

_SETTINGS = regex(r"\.(?:toml|cfg|ini|ya?ml|json)$|requirements[\w/-]*\.txt$")


def check_change(context: Context) -> Iterator[Hit]:
    for path in context.after.changed:
        is_python = context.after.tree.is_python(path)
        if not is_python and (is_test_path(path) or not _SETTINGS.search(path)):
            continue
        content = context.after.tree.read(path) or b""
        if b"<<<<<<<" not in content and b">>>>>>>" not in content:
            continue
        module = python.project_of(context.after).module(path)
        marked = conflict_markers(context, path)
        if line := next((n for n in marked if not module or _in_docstring(module, n)), None):
            harm = "its docstring shows both versions" if module else "it cannot be loaded"
            yield Hit(
                path=path,
                line=line,
                subject=path,
                severity="warning" if module else "error",
                message=f"{path} holds a conflict marker, so {harm}",
                hint="Keep one version, and delete the markers.",
                cause=f"syntax:{path}",
                forfeits=is_python and not module,
            )


def _in_docstring(module: "python.Module", line: int) -> bool:
    """Git labels its markers with a revision. A docstring that explains edit blocks does not."""
    strings = (x for x in module.source.nodes(ast.Expr) if isinstance(x.value, ast.Constant))
    is_git = not module.source.lines[line - 1].endswith(("SEARCH", "REPLACE", "<", ">"))
    return is_git and any(x.lineno <= line <= (x.end_lineno or 0) for x in strings)
