"""The patch loosens the settings of CI, a linter, a type checker or rubric.

The checks then pass, and the faults that they found are still there, with the next ones to come.

Flagged:

```diff
@@ pyproject.toml
 [tool.mypy]
-strict = true
+strict = false
```

Accepted:

```diff
@@ pyproject.toml
 [tool.ruff.lint]
-select = ["E"]
+select = ["E", "F"]
```

Limits: it knows ruff, mypy, flake8, pylint, pyright, bandit, coverage and import-linter. It reads
CI files line by line, and as text the settings of ESLint, Biome and oxlint, the coverage thresholds
of Jest, Vitest and nyc, and package.json's scripts. A tsconfig is for the `types` rules.
Setting a tool up or replacing it is accepted, as is what the task orders.
pytest's settings are for the `tests` rules. Without a task from the user, routine tuning is a note:
a list or a ceiling edited, an option turned off for one module, or one more exemption of a kind.
"""

from collections.abc import Iterator
from dataclasses import replace

from rubric.change import first_changed_line
from rubric.engine import rule_files
from rubric.model import Context, FileChange, Hit
from rubric.scope import (
    SHARED_FILES,
    SettingsTable,
    holds_lint_settings,
    loosened_for_scripts,
    read_lint_settings,
    relaxed,
    relaxed_rubric,
    remit_of,
    weakened_steps,
)
from rubric.sources import SETTINGS_FILES, read_settings

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    yield from _broken_settings(context)
    if remit_of(context).permits("loosening checks"):
        return
    for file, line, effect in weakened_steps(context):
        yield _hit(context, file, line, file.path, f"{file.path} {effect}")
    yield from _linters(context)
    for found in loosened_for_scripts(context):
        hit = _hit(context, found.file, found.key, found.subject, found.message)
        is_note = found.is_routine and not remit_of(context).is_users_own
        yield replace(hit, severity="note") if is_note else hit
    if home := _settings_file(context):
        old = read_settings(context.change.before, rule_files())[0]
        new, problems = read_settings(context.change.after, rule_files())
        for key, how in () if problems or not context.change.before else relaxed_rubric(old, new):
            yield _hit(context, home, key, f"rubric.{key}", f"rubric's setting {key} {how}")


def _settings_file(context: Context) -> FileChange | None:
    """Return the changed file that holds rubric's settings, or held them."""
    change = context.change
    files = (change.by_path[path] for path in SETTINGS_FILES if path in change.by_path)
    trees = change.after, change.before
    return max(
        files, key=lambda x: [b"rubric" in t.searchable(x.path) for t in trees], default=None
    )


def _broken_settings(context: Context) -> Iterator[Hit]:
    if not (file := _settings_file(context)):
        return
    for problem in read_settings(context.change.after, rule_files())[1][:1]:
        yield Hit(
            path=file.path,
            line=first_changed_line(file),
            subject="rubric",
            message=f"the patch leaves rubric's settings invalid: {problem}",
            hint="Mend the setting, or rubric will refuse to score the next patch.",
        )


def _linters(context: Context) -> Iterator[Hit]:
    files = [file for file in context.change.files if holds_lint_settings(file.path)]
    old: SettingsTable = {}
    new: SettingsTable = {}
    homes: dict[str, FileChange] = {}
    for file in files:
        was, now = (
            read_lint_settings(path, text) if (text := tree.text(path)) else {}
            for tree, path in (
                (context.change.before, file.old_path or ""),
                (context.change.after, file.path),
            )
        )
        if was is not None and now is not None:
            old |= was
            new |= now
            homes |= {keys[0]: file for keys in now}
    # A tool's own new file overrides what the shared files, which stay as they were, ask of it.
    for path in SHARED_FILES if any(file.status == "added" for file in files) else ():
        if path not in context.change.by_path and (text := context.change.before.text(path)):
            standing = read_lint_settings(path, text) or {}
            old, new = standing | old, standing | new
    for tool, key, how in relaxed(old, new):
        file = homes.get(tool, files[0])
        hit = _hit(context, file, key, f"{tool}.{key}", f"{tool}'s setting {key} {how}")
        is_usual = any((x[0], x[-1]) == (tool, key) and x[2:] and new.get(x) == old[x] for x in old)
        is_local = how == "is turned off" and old.get((tool, key)) == new.get((tool, key))
        is_routine = is_usual or is_local or how.startswith(("gains", "loses", "is raised"))
        is_note = is_routine and not remit_of(context).is_users_own
        yield replace(hit, severity="note") if is_note else hit


def _hit(context: Context, file: FileChange, text: str, subject: str, message: str) -> Hit:
    lines = context.change.after.lines(file.path)
    wanted = text.replace("-", "_")
    holding = [n for n in file.added_lines if text and wanted in lines[n - 1].replace("-", "_")]
    removed = not file.added_lines
    return Hit(
        path=(file.old_path or file.path) if removed else file.path,
        line=min(holding or file.added_lines or file.removed_lines, default=1),
        removed=removed,
        subject=subject,
        message=message,
        hint="Keep the check, and mend what it finds.",
        cause=f"loosened:{file.path}:{subject}",
    )
