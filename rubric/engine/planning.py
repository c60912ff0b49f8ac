"""Chooses the rules that a change calls for, without loading any."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.change.languages import changed_languages, is_typescript_settings
from rubric.engine.catalog import family_of, is_listed, part_files, rule_files
from rubric.environments.manifests.reading import is_manifest
from rubric.model.context import Context, memoized


class Planned(NamedTuple):
    id: str
    language: str | None = None
    """Of the rule's part that is to run, unless its own file is."""


def concerns_code(context: Context) -> bool:
    return bool(changed_languages(context)) or context.api_snapshot is not None


def configured_severity(context: Context, rule_id: str) -> str | None:
    chosen = context.settings.severity
    return chosen.get(rule_id) or chosen.get(rule_id.partition(".")[0])


def applicable(context: Context) -> Iterator[Planned]:
    languages = {language.name.lower() for language in changed_languages(context)}
    has_python = "python" in languages or context.api_snapshot is not None
    has_manifest = any(map(is_manifest, context.change.by_path))
    has_settings = "typescript" in context.settings.languages and any(
        map(is_typescript_settings, context.change.by_path)
    )
    for rule_id in rule_files():
        if configured_severity(context, rule_id) == "off":
            continue
        family = family_of(rule_id)
        anyway = (
            *family.for_any_file,
            *(family.for_any_language if languages else ()),
            *(family.for_manifests if has_manifest else ()),
        )
        if has_python or is_listed(rule_id, anyway):
            yield Planned(rule_id)
        is_woken = has_settings and is_listed(rule_id, family.for_typescript_settings)
        is_woken = is_woken or (rule_id.startswith("api.") and _promises_typescript(context))
        parts = sorted(languages | {"typescript"} if is_woken else languages)
        yield from (Planned(rule_id, x) for x in parts if rule_id in part_files(x))


@memoized
def _promises_typescript(context: Context) -> bool:
    if context.api_snapshot is None or "typescript" not in context.settings.languages:
        return False
    from rubric.facts.snapshot_file import SCRIPTS, load

    return any(name.startswith(SCRIPTS) for name in load(context.api_snapshot))
