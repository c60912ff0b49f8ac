"""The rule reference, made from the rules' docstrings."""

from collections.abc import Sequence
from itertools import groupby

from rubric.engine.catalog import family_of, is_listed, load_part, part_files
from rubric.model.rule import Rule


def listing(rules: Sequence[Rule]) -> str:
    width = max(len(rule.id) for rule in rules)
    return "\n".join(f"{rule.id:<{width}}  {rule.severity:<7}  {rule.summary}" for rule in rules)


def explanation(rule: Rule) -> str:
    category = family_of(rule.id).category.replace("_", " ")
    return f"{rule.id} ({rule.severity}, counts against {category})\n\n{_entry(rule)}"


def reference(rules: Sequence[Rule]) -> str:
    """Return docs/rules.md."""
    parts = [
        "# Rules",
        "Made from the rules' docstrings by `make docs`. `rubric explain RULE` shows one entry. "
        "The severity is the usual one; an entry says when a finding gets another. "
        "Every rule reads Python. Those marked for TypeScript read JavaScript too.",
        "| Rule | Severity | TypeScript | Finds |\n|---|---|---|---|\n"
        + "\n".join(
            f"| [{rule.id}](#{rule.id.replace('.', '')}) | {rule.severity} "
            f"| {'yes' if _reads_typescript(rule) else ''} | {rule.summary} |"
            for rule in rules
        ),
    ]
    for family, members in groupby(rules, key=lambda rule: rule.family):
        parts.append(f"## {family}")
        parts += [f"### {rule.id}\n\n{_entry(rule)}" for rule in members]
    return "\n\n".join(parts)


def _entry(rule: Rule) -> str:
    if rule.id not in part_files("typescript"):
        return rule.doc
    return f"{rule.doc}\n\n**In TypeScript**\n\n{load_part(rule.id, 'typescript').doc}"


def _reads_typescript(rule: Rule) -> bool:
    is_neutral = is_listed(rule.id, family_of(rule.id).for_any_language)
    return is_neutral or rule.id in part_files("typescript")
