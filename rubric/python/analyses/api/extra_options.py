"""The options that a function reads from `**kwargs`, which its signature does not show."""

import ast
from collections.abc import Iterator

from rubric.facts.compatibility import changed_default
from rubric.facts.symbols import Difference, Parameter
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.members import Member, member_named
from rubric.python.analyses.api.results import value_of
from rubric.python.syntax.nodes import FUNCTIONS, Function, walk

Reads = dict[str, ast.expr | None]
"""Each key, with the value that stands in for it. None if there is none."""


def option_reads(function: Function) -> tuple[Reads, bool]:
    """Return what is read by a literal key, and whether the mapping is put to any other use."""
    name = function.args.kwarg.arg if function.args.kwarg else None
    reads: Reads = {}
    unexplained = 0
    for node in walk(function) if name else ():
        match node:
            case ast.Name(id=read) if read == name:
                unexplained += 1
            case ast.Call(
                ast.Attribute(ast.Name(read), "get" | "pop" | "setdefault" as method),
                [ast.Constant(str(key)), *given],
            ) if read == name:
                implied = None if method == "pop" else ast.Constant(None)
                reads[key] = given[0] if given else implied
                unexplained -= 1
            case ast.Subscript(ast.Name(read), ast.Constant(str(key)), ast.Load()) | ast.Compare(
                ast.Constant(str(key)), [ast.In() | ast.NotIn()], [ast.Name(read)]
            ) if read == name:
                reads.setdefault(key, None)
                unexplained -= 1
    return reads, unexplained > 0


def option_differences(old: Member, new: Member) -> Iterator[Difference]:
    before, after = _function_of(old), _function_of(new)
    if not before or not after or describe(old).wrappers != describe(new).wrappers:
        return
    (was, _), (now, is_passed_on) = _options(before), _options(after)
    named_before, named_now = (
        {x.name: x for x in describe(side).parameters or () if x.by_keyword} for side in (old, new)
    )
    takes_any = isinstance(after.node, FUNCTIONS) and after.node.args.kwarg
    # A lost position is told by the signature, and a parameter that was never read is no loss.
    read = {node.id for node in walk(before.node) if isinstance(node, ast.Name)}
    swallowed = {
        x for x in read & named_before.keys() if takes_any and not named_before[x].by_position
    }
    for name, option in (named_before | was).items():
        kept = named_now.get(name) or now.get(name)
        if kept and (name in was or name in now):
            yield from changed_default(option, kept)
        elif not kept and not is_passed_on and (name in was or name in swallowed):
            fate = "is ignored" if takes_any else "fails"
            says = f"no longer reads the option {name}, so `{name}=` {fate}"
            yield Difference("signature", "removed", says, f"Keep reading {name}.", name)


def _function_of(member: Member) -> Member | None:
    found = member_named(member, "__init__") if member.as_class else member
    return found if found and len(found.places) == 1 and isinstance(found.node, FUNCTIONS) else None


def _options(member: Member) -> tuple[dict[str, Parameter], bool]:
    assert isinstance(member.node, FUNCTIONS)
    reads, is_passed_on = option_reads(member.node)
    options = {
        key: Parameter(key, "keyword-only", True, value_of(member.module, default))
        for key, default in reads.items()
    }
    return options, is_passed_on
