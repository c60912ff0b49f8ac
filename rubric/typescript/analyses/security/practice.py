"""What a reviewer lets pass, because the project does it already or the user is at the keyboard."""

from rubric.change.roles import is_test_path
from rubric.facts.weaknesses import Trust
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.focus import is_edited, was_called
from rubric.typescript.analyses.security.search import Reach, is_private, reaches_into
from rubric.typescript.analyses.security.sinks import SinkKind, sinks_at
from rubric.typescript.analyses.security.sources import UntrustedInput
from rubric.typescript.analyses.security.taint import Mark
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.resolution import imported_name
from rubric.typescript.syntax.bindings import binding, uses
from rubric.typescript.syntax.nodes import FUNCTIONS, Node

_TOOLING = regex(
    r"(?:^|/)(?:\.?[\w-]*scripts?|bin|tools|cli|commands|examples?|\.github|bench\w*)[/.]"
)
_COMMAND_LINES = regex(r"(?:commander|cac|yargs|citty|sade|@oclif/core|clipanion)\b")
_ALL_AROUND = 5
_MOST_FILES_SAMPLED = 12


def is_accepted_practice(reach: Reach, source: UntrustedInput) -> bool:
    sink, taint, calls = reach
    if source.trust > Trust.LOCAL:
        # Old code that the file called already has had such values before.
        is_exposed = calls and not sink.node.source.is_written(sink.node) and was_called(calls[0])
        return sink.kind == "path" and bool(is_exposed or Mark.PREFIXED in taint.marks)
    if sink.kind == "html" or _TOOLING.search(sink.node.path):
        return True
    if sink.kind != "code" and _is_command(taint.origin.holder):
        return True
    if taint.site and _was_exposed(taint.site, calls):
        return True
    return _is_usual(sink.node.source.side.context.before, sink.kind, sink.name)


def _is_command(function: Node) -> bool:
    """Tell whether a parser of command lines fills the parameters."""
    name = function.name or function.holder.name
    declared = binding(name) if name else None
    given = (function, *(uses(declared) if declared else ()))
    calls = (x.enclosing("CallExpression") for x in given if x.holder.expression is not x)
    return any(_COMMAND_LINES.match(imported_name(x.expression) or "") for x in calls if x)


def _was_exposed(site: Node, calls: tuple[Node, ...]) -> bool:
    """Tell whether the text is built by old code that was given its callers' values before."""
    function = site.enclosing(*FUNCTIONS)
    if function is None or is_edited(function):
        return False
    return not is_private(function) or any(map(was_called, calls[-1:]))


@memoized
def _is_usual(side: Side, kind: SinkKind, word: str) -> bool:
    """Tell whether a project pastes unescaped parameters into such text in many places."""
    project, sites = project_of(side), set()
    paths = project.index.files_with("child_process" if kind == "shell" else word)
    for source in project.sources([x for x in paths if not is_test_path(x)][:_MOST_FILES_SAMPLED]):
        sinks = (x for call in source.nodes("CallExpression") for x in sinks_at(call))
        reaches = (x for sink in sinks if sink.kind == kind for x in reaches_into(sink))
        for sink, taint, _ in reaches:
            # Most SQL templates paste only names and clauses, but not between quotes.
            if taint.site and (kind != "sql" or taint.lead.count("'") % 2) and sink.is_real:
                sites.add(taint.site)
        if len(sites) >= _ALL_AROUND:
            return True
    return False
