"""What a reviewer lets pass, because the project does it already or the user is at the keyboard."""

import ast
import re
from itertools import islice

from rubric.change.roles import is_test_path
from rubric.facts.weaknesses import Trust, names_program
from rubric.model.context import memoized
from rubric.python.analyses.security.access import guards_of
from rubric.python.analyses.security.focus import is_edited, serves_tests
from rubric.python.analyses.security.intent import is_command
from rubric.python.analyses.security.naming import name_of
from rubric.python.analyses.security.reaches import Reach
from rubric.python.analyses.security.safety import is_safe
from rubric.python.analyses.security.search import is_private
from rubric.python.analyses.security.sinks import SinkKind, sinks_in
from rubric.python.analyses.security.sources import UntrustedInput, function_of
from rubric.python.analyses.security.taint import Mark, Site, Taint
from rubric.python.analyses.security.tracing import traced
from rubric.python.semantic.calls import callee
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.project import Project, project_of
from rubric.python.syntax.nodes import last_word, walk

_ALL_AROUND = 5
_MOST_FILES_SAMPLED = 12


def is_accepted_practice(reach: Reach, source: UntrustedInput) -> bool:
    sink, taint, links = reach
    if source.trust > Trust.LOCAL:
        # A console, or a "test this address" button, for those who have the right to use it.
        is_console = Mark.COMPOSED not in taint.marks and names_program(source.name)
        module, node = links[0][:2]
        handler = module.source.enclosing_function(node)
        if handler is None or not (is_console or sink.kind == "url"):
            return False
        return any(guard.kind == "permission" for guard in guards_of(module, handler))
    # In markup, an object's fields are mostly a form's own names and labels.
    if sink.kind == "html" or (sink.kind != "code" and _is_typed_by_user(taint)):
        return True
    # A subcommand is the caller's to write, like a whole command.
    if sink.kind == "shell" and names_program(source.name) and Mark.JOINED not in taint.marks:
        return True
    if taint.site is None:
        return False
    if _was_exposed(taint.site):
        return True
    original = project_of(sink.module.project.context.before)
    lead = taint.site.lead + taint.site.quote if sink.kind == "sql" else ""
    is_usual = _is_usual(original, sink.kind, last_word(sink.call), lead)
    return is_usual and not _stands_out(sink.kind, taint.site)


def _is_typed_by_user(taint: Taint) -> bool:
    function = function_of(taint)
    is_typed = taint.outside in ("sys.argv", "builtins.input")
    return is_typed or bool(function and is_command(taint.origin.module, function))


def _was_exposed(site: Site) -> bool:
    """Tell whether the text is built by old code that was given its callers' values before."""
    module = site.module
    function = module.source.enclosing_function(site.value)
    if function is None or is_edited(module, function):
        return False
    if not is_private(module, function):
        return True
    # A connection is handed on too, so only the parameter that is pasted counts.
    pasted = [x.origin.node for x in traced(module, site.value) if function_of(x) is function]
    calls = module.source.named([function.name], ast.Call)
    old = (callee(module, call) for call in calls if not is_written(module, call))
    given = (x.arguments.get(name_of(each)) for x in old if x for each in pasted)
    return any(traced(*value) for value in given if value)


def _stands_out(kind: SinkKind, site: Site) -> bool:
    """A function that escapes its other values has forgotten this one."""
    function = site.module.source.enclosing_function(site.value)
    slots = (x.value for x in walk(function or site.value) if isinstance(x, ast.FormattedValue))
    escape = Mark.SQL_STRING if kind == "sql" else Mark.SHELL_WORD
    return any(escape in x.marks for slot in slots for x in traced(site.module, slot))


@memoized
def _is_usual(project: Project, kind: SinkKind, word: str, lead: str) -> bool:
    """Tell whether a project pastes unescaped values into such text in many places."""
    sites = set()
    pattern = r"(?s)\A(?=.*WORD(?<!\wWORD)\()" + (rf"(?=.*{_spelled(lead)})" if lead else "")
    paths = (x for x in project.index.each_matching(word, pattern) if not is_test_path(x))
    for module in project.included(islice(paths, _MOST_FILES_SAMPLED)):
        sinks = (x for x in sinks_in(module) if x.kind == kind and not serves_tests(module))
        for taint in (taint for sink in sinks for taint in traced(module, sink.value)):
            site = taint.site
            if site and not is_safe(kind, taint) and lead in ("", site.lead + site.quote):
                sites.add(site.value)
        if len(sites) >= _ALL_AROUND:
            return True
    return False


def _spelled(lead: str) -> str:
    """Return a pattern for source text in which this leads to a slot."""
    return "(?i:" + r"[\s\\]*".join(map(re.escape, lead)) + r")\s*[{%\"']"
