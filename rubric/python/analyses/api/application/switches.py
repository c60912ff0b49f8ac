"""The command-line options and subcommands that a patch takes away."""

import re
from collections.abc import Iterator

from rubric.change.roles import is_test_path
from rubric.model.context import Context, memoized
from rubric.model.finding import Hit
from rubric.python.analyses.api.application.losses import (
    InterfaceLoss,
    hits_of,
    is_a_string_in,
    is_chore,
    is_spelled_anew,
    product_modules,
    product_pairs,
)
from rubric.python.analyses.api.application.users import User, users_of
from rubric.python.semantic.command_line import ANY_OPTION, Switch, switches_in
from rubric.python.semantic.edits import diff_lines
from rubric.python.semantic.project import Module, project_of
from rubric.python.semantic.project_type import commands_of


def lost_switches(context: Context) -> Iterator[Hit]:
    shrunk = (old for old, _ in product_pairs(context) if old and diff_lines(old))
    candidates = [switch for module in shrunk for switch in switches_in(module)]
    if not candidates:
        return iter(())
    old, new = (
        [switch for module in product_modules(side) for switch in switches_in(module)]
        for side in (context.before, context.after)
    )
    known = set(map(_key, old))
    # Another program's option of the same name is no stand-in, but one that moved there is.
    near = {
        path: [x for x in new if x.place.path == path or _key(x) not in known]
        for path in {switch.place.path for switch in candidates}
    }
    declarations = {switch.place.node for switch in new}
    lost = [
        switch
        for switch in candidates
        if switch.spelling != ANY_OPTION and not _is_kept(switch, near[switch.place.path])
        if not is_spelled_anew(context, switch.spelling, declarations)
        if not _may_be_generated(context, switch)
    ]
    # The options of a subcommand go with it.
    gone = {switch.spelling for switch in lost if not switch.is_option}
    by_spelling: dict[str, list[Switch]] = {}
    # So does the short form of an option with its long one.
    whole = {switch.place for switch in lost if switch.spelling.startswith("--")}
    lost = [x for x in lost if x.spelling.startswith("--") or x.place not in whole]
    for switch in (x for x in lost if x.command not in gone):
        by_spelling.setdefault(switch.spelling, []).append(switch)
    return hits_of(context, [_loss(context, each, old, new) for each in by_spelling.values()])


def _may_be_generated(context: Context, switch: Switch) -> bool:
    """Some programs make their options from a model, whose field the patch gives this alias."""
    as_field = re.escape(switch.spelling.lstrip("-")).replace(r"\-", "[-_]")
    alias = re.compile(rf"alias[\"']? ?[=:] ?[\"']{as_field}[\"']")
    modules = product_modules(context.after)
    return any(alias.search(x.source.lines[line - 1]) for x in modules for line in diff_lines(x))


def _is_kept(switch: Switch, near: list[Switch]) -> bool:
    is_open = any((x.spelling, x.command) == (ANY_OPTION, switch.command) for x in near)
    if is_open and any(x.spelling == switch.spelling for x in near):
        return True
    commands = {name for x in near for name in (x.command, x.spelling)}
    if switch.command and switch.command in commands:
        is_argparse = "add_argument" in switch.place.module.source.text
        near = [x for x in near if x.command == switch.command or (is_argparse and not x.command)]
    if any(x.spelling == switch.spelling for x in near):
        return True
    longer = {x.spelling: x.place.module for x in near if x.spelling.startswith(switch.spelling)}
    return switch.spelling[:2] == "--" and [*map(_abbreviates, longer.values())] == [True]


def _key(switch: Switch) -> tuple[str, str, str]:
    return switch.place.path, switch.command, switch.spelling


def _abbreviates(module: Module) -> bool:
    """argparse takes the start of an option for it, if no other option starts so."""
    return "add_argument" in module.source.text and "allow_abbrev" not in module.source.text


def _loss(
    context: Context, lost: list[Switch], old: list[Switch], new: list[Switch]
) -> InterfaceLoss:
    first, known = lost[0], {_key(x) for x in old}
    file = context.change.by_old_path[first.place.path]
    hunk = next((x for x in file.hunks if first.place.line in x.removed), None)
    fresh = (
        x
        for x in new
        if _key(x) not in known
        and hunk
        and x.place.path == file.path
        and x.place.line in hunk.added
        if (x.command, x.spelling.count("-", 0, 2))
        == (first.command, first.spelling.count("-", 0, 2))
    )
    heirs = {x.spelling: x for x in fresh}
    heir = next(iter(heirs.values())) if len(heirs) == 1 else None
    is_elsewhere = is_a_string_in(project_of(context.after), first.spelling)
    is_elsewhere = is_elsewhere or any(x.spelling == first.spelling for x in new)
    commands = sorted({x.command for x in lost} - {""}) if is_elsewhere else []
    users = list(_users(context, first, commands, is_shared=is_elsewhere))
    takers = {x.command for x in new if x.spelling == first.spelling} - {"", *commands}
    users = [x for x in users if not x.place_now or takers.isdisjoint(x.text.split())]
    name = first.spelling if first.is_option else f"the subcommand {first.spelling}"
    takers_lost = ", ".join(commands) if len(commands) <= 3 else f"{len(commands)} subcommands"
    return InterfaceLoss(
        name=f"{name} of {takers_lost}" if commands else name,
        spoken=(first.command, first.spelling),
        heir=heir.spelling if heir else "",
        novelty=heir.spelling if heir else "",
        old=[x.place for x in lost],
        new=[heir.place] if heir else (),
        users=users,
        outcome="command lines that have it fail",
        hint="Keep accepting the old spelling, as an alias if there is a new one.",
        group=first.place if heir else (first.place.path, first.command),
        is_deliberate=True,
        is_obscure=is_chore(first.place.module) and not users,
    )


def _users(
    context: Context, switch: Switch, commands: list[str], *, is_shared: bool
) -> Iterator[User]:
    """Other programs have options of the same name, so a line must show whose it is."""
    spelled = rf"(?<![\w/.-]){re.escape(switch.spelling)}(?![\w/-]|\.\w)"
    program = "|".join(map(re.escape, _programs(switch.place.module)))
    inner = rf"(?:{'|'.join(map(re.escape, commands))})\b[^|;&]*" if commands else ""
    between = "[^|;&`]*" if switch.is_option else r"[\s\"',]+(?:[\w-]+[\s\"',]+)?"
    run = re.compile(rf"(?<![\w.-])(?:{program})(?![\w/.-]){between}{inner}{spelled}")
    is_telling = switch.spelling.startswith("--") and not (
        is_shared or is_chore(switch.place.module)
    )
    for user in users_of(context, switch.spelling, spelled):
        is_code = context.change.before.is_python(user.path)
        is_quoted = f"`{switch.spelling}" in user.text and user.does == "describes"
        is_passed = is_code and is_test_path(user.path) and f'"{switch.spelling}"' in user.text
        if run.search(user.text):
            yield user._replace(breaks=user.does == "uses" and not is_code and switch.is_option)
        elif is_telling and (is_quoted or is_passed):
            yield user


@memoized
def _programs(module: Module) -> list[str]:
    """Return the names by which a module's program may be started."""
    named = re.findall(r"\bprog=[\"']([\w.-]+)", module.source.text)
    top, file = module.name.partition(".")[0], module.path.rpartition("/")[2]
    installed = [] if is_chore(module) else [*commands_of(module), top, top.replace("_", "-")]
    return [*named, *installed, module.name, file]
