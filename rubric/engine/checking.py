"""Runs the rules on a change, and keeps the hits that count against the patch."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from rubric.change.languages import changed_languages
from rubric.change.specimens import is_specimen
from rubric.engine.catalog import family_of, is_listed, load_part, load_rule
from rubric.engine.pairing import Sighting, pair
from rubric.engine.planning import Planned, applicable
from rubric.environments.groups import by_environment
from rubric.host.forking import Fork, may_fork
from rubric.host.interpreter import deep_recursion
from rubric.model.context import Context, Side, memoized
from rubric.model.errors import CannotCheckError, RubricError
from rubric.model.finding import Hit, Measure, Unchecked
from rubric.model.rule import Check
from rubric.task import task_of

Progress = Callable[[int, int], object]
"""Told how many are done, and of how many."""


@dataclass
class Checked:
    """Hits by rule id. Each has its severity set."""

    against: list[tuple[str, Hit]] = field(default_factory=list)
    fixed: list[tuple[str, Hit]] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)
    measures: dict[str, float] = field(default_factory=dict)
    unchecked: list[Unchecked] = field(default_factory=list)

    def joined(self, other: "Checked") -> "Checked":
        return Checked(
            self.against + other.against,
            self.fixed + other.fixed,
            self.secrets | other.secrets,
            self.measures | other.measures,
            self.unchecked + other.unchecked,
        )


@deep_recursion()
def run_rules(context: Context, progress: Progress = lambda done, total: None) -> Checked:
    planned = list(applicable(context))
    groups = by_environment(context)
    if len(groups) == 1:
        # A second process would need a TypeScript compiler of its own.
        is_python = [x.name for x in changed_languages(context)] == ["Python"]
        is_shared = is_python and not any(x.language for x in planned) and may_fork()
        return (_run_on_two_cores if is_shared else _run_all)(planned, groups[0], progress)
    for_each = [
        x for x in planned if not x.language and is_listed(x.id, family_of(x.id).per_environment)
    ]
    checked = _run_all([x for x in planned if x not in for_each], context, progress)
    for group in groups:
        found = _run_all(for_each, group, progress)
        checked.against += [x for x in found.against if group.answers_for(x[1].path)]
        checked.unchecked += [x for x in found.unchecked if not x.path or group.answers_for(x.path)]
    return checked


def _run_all(planned: list[Planned], context: Context, progress: Progress) -> Checked:
    checked = Checked()
    checks = []
    progress(0, len(planned))
    for rule_id, language in planned:
        with _crash_recorded(rule_id, checked):
            check = load_part(rule_id, language) if language else load_rule(rule_id)
            if check.prepare:
                check.prepare(context)
            checks.append(check)
    for done, check in enumerate(sorted(checks, key=lambda check: check.prepare is not None), 1):
        context.deadline.check()
        with _crash_recorded(check.id, checked):
            _run(check, context, checked)
        progress(done, len(checks))
    checked.unchecked += context.after.unchecked
    _excuse_specimens(context, checked)
    return checked


def _run_on_two_cores(planned: list[Planned], context: Context, progress: Progress) -> Checked:
    """The split is fixed, so that the report does not depend on which process is the faster."""
    aside = [x for x in planned if not family_of(x.id).shares_types]
    fork = None
    with suppress(OSError):
        fork = Fork(lambda: _run_aside(aside, context), context.cleanup)
    own = [x for x in planned if x not in aside]
    checked = _run_all(own, context, lambda done, _: progress(done, len(planned)))
    others, missed = (fork and fork.result()) or _run_aside(aside, context)
    progress(len(planned), len(planned))
    for side, paths in zip((context.before, context.after), missed, strict=True):
        for path in paths:
            side.tree[path].was_missed = True
    return checked.joined(others)


def _run_aside(planned: list[Planned], context: Context) -> tuple[Checked, list[list[str]]]:
    """Return the files that a partial clone lacked too, for each side."""
    checked = _run_all(planned, context, lambda done, total: None)
    return checked, [side.tree.missed_paths() for side in (context.before, context.after)]


def _excuse_specimens(context: Context, checked: Checked) -> None:
    """In review, nobody mends a test's data. A credential in it is leaked all the same."""

    def is_excused(path: str | None) -> bool:
        return bool(path and is_specimen(context, path) and not task_of(context).exists)

    for index, (rule_id, hit) in enumerate(checked.against):
        if not hit.secret and is_excused(hit.path):
            checked.against[index] = rule_id, replace(hit, severity="note", forfeits=False)
    checked.unchecked = [
        replace(x, blocking=False) if is_excused(x.path) else x for x in checked.unchecked
    ]


@contextmanager
def _crash_recorded(rule_id: str, checked: Checked) -> Iterator[None]:
    try:
        yield
    except RubricError:
        raise
    except CannotCheckError as error:
        checked.unchecked.append(Unchecked(None, str(error)))
    except Exception as error:
        reason = f"rule {rule_id} crashed with {type(error).__name__}: {error}"
        checked.unchecked.append(Unchecked(None, reason, rule_id))


def _run(rule: Check, context: Context, checked: Checked) -> None:
    def settled(found: Iterable[Hit | Measure]) -> list[Hit]:
        hits = []
        for item in found:
            if isinstance(item, Measure):
                checked.measures[item.name] = item.value
            elif not context.is_excluded(item.path):
                hits.append(replace(item, severity=item.severity or load_rule(rule.id).severity))
        checked.secrets.update(hit.secret for hit in hits if hit.secret)
        return list(dict.fromkeys(hits))

    if rule.check_change:
        checked.against += [(rule.id, hit) for hit in settled(rule.check_change(context))]
        return

    assert rule.check_state
    after = settled(rule.check_state(context.after))
    # Only safety fixes are credited, so other rules need the original only to excuse a hit.
    credits_fixes = family_of(rule.id).category == "safety"
    before = settled(rule.check_state(context.before)) if after or credits_fixes else []
    pairing = pair(
        [_sighting(context.before, hit) for hit in before],
        [_sighting(context.after, hit) for hit in after],
    )
    against = [
        *(hit for hit in pairing.introduced if hit.asked_to_fix or _has_baseline(context, hit)),
        *(hit for hit in pairing.kept if hit.asked_to_fix),
    ]
    checked.against += [(rule.id, hit) for hit in against]
    if credits_fixes:
        # A fault in a file that can no longer be read is out of sight, not fixed.
        unread = {gap.path for gap in context.after.unchecked}
        fixed = [hit for hit in pairing.fixed if _path_now(context, hit.path) not in unread]
        checked.fixed += [(rule.id, hit) for hit in fixed]


def _has_baseline(context: Context, hit: Hit) -> bool:
    """Where the original could not be read, only the lines that the patch wrote are its own."""
    file = context.change.by_path.get(hit.path)
    if file is None or file.old_path is None or hit.line in file.added_lines:
        return True
    return all(gap.path != file.old_path for gap in context.before.unchecked)


def _path_now(context: Context, old_path: str) -> str:
    file = context.change.by_old_path.get(old_path)
    return file.path if file else old_path


def _sighting(side: Side, hit: Hit) -> Sighting:
    context = side.context
    text = _bare_line(side, hit.path, hit.line)
    file = side.change_to(hit.path)
    if file is None:
        return Sighting(hit, hit.path, hit.line, text, hit.definition)
    if side.is_original:
        line, words = file.new_line(hit.line), _words(context.after, file.path)
    else:
        line, words = hit.line, _words(context.before, file.old_path or "")
    lasts = words.issuperset(filter(None, hit.definition.split(".")))
    return Sighting(hit, file.path, line, text, hit.definition if lasts else None)


@memoized
def _bare_line(side: Side, path: str, line: int) -> str:
    return "".join(line_text(side, path, line).split())


@memoized
def _words(side: Side, path: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", side.tree.text(path) or ""))


def line_text(side: Side, path: str, line: int) -> str:
    lines = _lines(side, path)
    return lines[line - 1] if 0 < line <= len(lines) else ""


@memoized
def _lines(side: Side, path: str) -> list[str]:
    return side.tree.lines(path)
