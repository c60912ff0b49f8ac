"""What a patch takes out of the project's own type check."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.languages import is_typescript_settings
from rubric.change.roles import is_test_path
from rubric.model.context import Context
from rubric.model.tree import has_javascript_suffix
from rubric.typescript.semantic.configs import Config, config_at, config_for
from rubric.typescript.semantic.project import changed_sources, project_of
from rubric.typescript.semantic.settings import checks_of


class Loosening(NamedTuple):
    path: str
    line: int
    subject: str
    effect: str
    is_of_files: bool = False


def loosened_settings(context: Context) -> Iterator[Loosening]:
    before, after = context.before, context.after
    for path in filter(is_typescript_settings, after.changed):
        if path.endswith("package.json"):
            continue
        file, new = context.change.by_path[path], config_at(after, path)
        old = config_at(before, file.old_path) if file.old_path else _outranked(context, new)
        if old is None or (new.references and new.lists.get("files") == []):
            continue
        lost = checks_of(before, old) - checks_of(after, new)
        for name in ["strict"] if "strict" in lost else sorted(lost):
            yield Loosening(path, _line(context, path, name), name, f"turns {name} off")
        if new.options.get("noCheck") and not old.options.get("noCheck"):
            yield Loosening(path, _line(context, path, "noCheck"), "noCheck", "turns checking off")
        if file.old_path and (left := _left_out(context, old, new)):
            more = f" and {len(left) - 1} more" if left[1:] else ""
            effect = f"no longer checks {left[0]}{more}"
            yield Loosening(path, _line(context, path, ""), left[0], effect, is_of_files=True)
    for source in changed_sources(after):
        for name in (x.name for x in source.nodes("ModuleDeclaration")):
            if name.text == "*" and source.is_written(name):
                yield Loosening(source.path, name.line, "*", "makes any import pass, as any")


def _outranked(context: Context, new: Config) -> Config | None:
    """Return the config that had the files which a new one takes over."""
    paths = (x for x in project_of(context.before).paths if new.covers(x) and not is_test_path(x))
    taken = (x for x in paths if config_for(context.after, x) is new)
    configs = ((x, config_for(context.before, x)) for x in taken)
    return next((config for x, config in configs if config and config.covers(x)), None)


def _left_out(context: Context, old: Config, new: Config) -> list[str]:
    paths = (x for x in project_of(context.before).paths if x in context.after.tree)
    lost = (x for x in paths if old.covers(x) and not new.covers(x) and not is_test_path(x))
    configs = ((x, config_for(context.after, x)) for x in lost if not has_javascript_suffix(x))
    return [x for x, config in configs if not (config and config.covers(x))]


def _line(context: Context, path: str, name: str) -> int:
    lines = enumerate(context.after.tree.lines(path), 1)
    hunks = context.change.by_path[path].hunks
    own = (number for number, text in lines if re.search(rf'"{name}"\s*:', text))
    return next(own, hunks[0].added.start if hunks else 1)
