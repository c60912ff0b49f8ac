"""Holds the modified code to a stored snapshot."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from rubric.facts.compatibility import differences
from rubric.facts.snapshot_file import SCRIPTS, load
from rubric.facts.symbols import Difference, Symbol
from rubric.facts.wording import worded
from rubric.model.context import Context
from rubric.model.finding import Hit
from rubric.python.analyses.api.annotations import cannot_pass
from rubric.python.analyses.api.breaks import UNLISTED, is_missing, removal
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.members import Member, definition_of, descend, member_named, whole
from rubric.python.analyses.api.wording import hit_at
from rubric.python.semantic.project import Project, project_of
from rubric.python.semantic.resolution import exports
from rubric.task import ASKED, Weighing, task_of


def broken_promises(context: Context, path: Path) -> dict[tuple[str, str], Hit]:
    """Return hits by dotted name and topic. They count even if the original had the break too."""
    project = project_of(context.after)
    found: dict[tuple[str, str], Hit] = {}
    seen = set()
    for key, old in load(path).items():
        if key.startswith(SCRIPTS):
            continue
        name = key.replace(":", ".")
        for place, new, changes in _compared(project, key, old):
            for topic in dict.fromkeys(change.topic for change in changes):
                about = [change for change in changes if change.topic == topic]
                # One definition has many names when it is re-exported or inherited.
                if new and (new, about[0]) in seen:
                    continue
                seen.add((new, about[0]))
                asked = all(task_of(context).permits_break(name, change) for change in about)
                hit = worded(
                    replace(place, subject=name), about, old, describe(new) if new else None
                )
                severity, intent = ASKED if asked else Weighing("error")
                found[name, topic] = replace(hit, severity=severity, intent=intent)
    return found


def _compared(
    project: Project, key: str, old: Symbol
) -> Iterator[tuple[Hit, Member | None, list[Difference]]]:
    module_name, _, inner = key.partition(":")
    path = project.layout.find(module_name)
    module = project.module(path) if path else None
    if path is None and not inner:
        was = project_of(project.context.before).layout.find(module_name)
        place = Hit(path=was or f"{module_name.replace('.', '/')}.py", subject="", message="")
        yield place, None, [removal(module_name)]
    if path and not module and not inner and not path.endswith("/"):
        project.side.cannot_check(path, "it cannot be read, so it is not held to the API snapshot")
    *outer, name = inner.split(".")
    owner = descend(whole(module), outer) if module and inner else None
    if owner is None or not (owner.is_module or owner.as_class):
        return
    bound = member_named(owner, name)
    new = definition_of(bound) if bound else None
    if new is None:
        if bound or is_missing(owner, name, was_method=old.kind == "function"):
            place = hit_at(owner, "") if owner.as_class else replace(hit_at(owner, ""), span=None)
            yield place, None, [removal(name)]
        return
    changes = list(differences(partial(cannot_pass, project), old, describe(new)))
    listed = exports(owner.module)
    if "exported" in old.traits and listed is not None and name not in listed:
        changes.append(UNLISTED)
    yield hit_at(new, ""), new, changes
