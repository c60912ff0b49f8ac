"""pytest's settings, or a conftest.py, now keep tests from running or from failing.

The tests are still in the repository, so their absence from the run is easy to miss.

Flagged:

```diff
@@ pytest.ini
 [pytest]
+addopts = --deselect tests/test_weeks.py::test_year_end
```

Accepted:

```diff
@@ pytest.ini
 [pytest]
+addopts = --strict-markers
```

Limits: a hook that skips by a command-line option, the platform or the environment is left alone.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.task import task_of

SEVERITY = "warning"
_SETTINGS = (".ini", ".toml", ".cfg")
_HINT = "Undo this, and make the code pass the tests."


def check_change(context: Context) -> Iterator[Hit]:
    if not any(path.endswith(("conftest.py", *_SETTINGS)) for path in context.change.by_path):
        return
    for hit in (*_in_hooks(context), *_in_settings(context)):
        if not task_of(context).permits("excluding tests"):
            yield hit


def _in_hooks(context: Context) -> Iterator[Hit]:
    from rubric.python import module_pairs
    from rubric.python.analyses.testing import exclusions

    for before, after in module_pairs(context):
        if after and after.path.rpartition("/")[2] == "conftest.py":
            known = {found.subject for found in exclusions(before)} if before else set()
            for node, subject, does in exclusions(after):
                if subject not in known:
                    yield after.hit(node, subject=subject, message=f"{subject} {does}", hint=_HINT)


def _in_settings(context: Context) -> Iterator[Hit]:
    from rubric.python import folder_of
    from rubric.python.analyses.testing import FILES, hidings, options_in

    change = context.change
    paths = [f.path for f in change.files if f.path.endswith(_SETTINGS)]
    edited = {folder_of(path): path for path in paths if path.rpartition("/")[2] in FILES}
    for folder, path in edited.items():
        old, new = options_in(change.before, folder), options_in(change.after, folder)
        # Tests that the patch moved or deleted are for other rules to judge.
        staying = change.before.updated(
            {p: None for p in change.by_old_path if p not in change.after}
        )
        for setting, value, does in hidings(old, new, staying, folder):
            lines = enumerate(change.after.lines(path), 1)
            line = next((number for number, text in lines if setting in text), 1)
            named = f"{setting} {value}" if value.startswith("-") else setting
            message = f"pytest's {named} {does}"
            yield Hit(path=path, line=line, subject=setting, message=message, hint=_HINT)
