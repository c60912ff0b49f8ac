"""Overrides that were left behind when their base class began to call a method in a new way."""

import ast
from collections.abc import Iterator

from rubric.model.finding import Hit, Related
from rubric.python.analyses.api.breaks import ApiComparison
from rubric.python.analyses.api.callers import mismatch
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.members import Member, heirs_of, member_named, own_member
from rubric.python.semantic.edits import diff_lines
from rubric.python.syntax.nodes import FUNCTIONS, Function, dotted, unpacks_arguments


def stale_overrides(found: ApiComparison) -> Iterator[Hit]:
    owner, name = found.owner, found.old.name
    if not (owner and owner.as_class and found.new and isinstance(found.new.node, FUNCTIONS)):
        return
    if describe(found.old).parameters == describe(found.new).parameters:
        return
    calls = [
        (method, call)
        for method, call in _sure_calls(owner, name)
        if _refusal(found.old, call) and not _refusal(found.new, call)
    ]
    for heir in heirs_of(owner) if calls else ():
        override = own_member(heir.module, heir.node, name)
        for method, call in calls if override else ():
            inherited = member_named(heir, method.name) == member_named(owner, method.name)
            if override and inherited and (fault := _refusal(override, call)):
                subject, caller = f"{heir.name}.{name}", f"{owner.name}.{method.name}"
                yield heir.module.hit(
                    override.node,
                    subject=subject,
                    message=f"{subject} does not take the arguments that {caller} now passes to it",
                    hint=f"Give this override the new parameters of {owner.name}.{name}.",
                    related=(
                        Related(owner.module.path, call.lineno, fault.removeprefix("still ")),
                    ),
                )
                break


def _sure_calls(owner: Member, name: str) -> Iterator[tuple[Function, ast.Call]]:
    """Yield the patch's calls of `self.name`. One under a condition may spare old overrides."""
    source = owner.module.source
    for call in source.nodes_on(diff_lines(owner.module), ast.Call):
        if dotted(call.func) != f"self.{name}":
            continue
        method = source.enclosing_function(call)
        branches = any(isinstance(x, ast.If | ast.IfExp | ast.Try) for x in source.ancestors(call))
        is_own = method and source.parent(method) is owner.node
        if method and is_own and not branches:
            yield method, call


def _refusal(method: Member, call: ast.Call) -> str:
    symbol = describe(method)
    if symbol.parameters is None or symbol.wrappers or unpacks_arguments(call):
        return ""
    return mismatch(symbol.parameters, len(call.args), [k.arg or "" for k in call.keywords])
