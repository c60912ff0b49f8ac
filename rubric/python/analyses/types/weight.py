"""Weighs a type error by what the project checks, and by whether any checker would agree."""

import ast
import re

from rubric.change.edits import edits_of
from rubric.change.roles import is_test_path
from rubric.model.finding import Severity
from rubric.model.patterns import regex
from rubric.python.semantic.edits import diff_lines, edits_in, functions_of
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.project import Module
from rubric.python.semantic.type_ignores import inherited_suppressions
from rubric.python.syntax.nodes import FUNCTIONS, Function, last_word, walk, walk_body
from rubric.python.tools.focus import is_annotated
from rubric.python.tools.practice import practice_for
from rubric.python.tools.typecheck import Complaint

_MISMATCH = regex(
    r'(?:got|has (?:incompatible )?type|[Ii]ndex type) "([^"]+)".*'
    r'(?:expected(?: type)?|has type) "([^"]+)"'
)
_ARGUMENTS = regex(r"\[[^\[\]]*\]")
# Code that is written for one of a kind mostly works with the others.
_KINDS = {
    **dict.fromkeys(("int", "float", "bool"), "number"),
    **dict.fromkeys(("list", "tuple", "set", "frozenset"), "collection"),
    **{name: name for name in ("str", "bytes", "dict", "Coroutine", "None")},
}
_FAIL_BY_THEMSELVES = (
    *("attr-defined", "operator", "index", "str-format", "await-not-async", "unused-coroutine"),
    *("typeddict-item", "misc"),
)
_FAILURE = regex(
    r"has no attribute|Unsupported (?:left )?operand|not callable|not indexable|not iterable"
    r'|values to unpack|in "await"|has no key|Exception must be|format string|never awaited'
    r"|must be used|outside coroutine"
)
_LACKING = regex(r'"(\w+)[^"]*" has no attribute')
_NONE = regex(r'"None"|\| None"')


def weight_of(error: Complaint, *, is_ignored: bool) -> Severity | None:
    """`is_ignored` says that the patch adds a comment which names the error."""
    checker, turned_off = practice_for(error.module)
    is_about_none = bool(_NONE.search(error.message))
    if checker == "rubric":
        return "warning"
    if error.code in turned_off or (is_about_none and "None" in turned_off):
        return None
    if checker != "mypy" and _is_beyond_protocol(error):
        return "note"
    is_old = _is_only_revealed(error) or (is_about_none and _was_none_before(error))
    if (is_old or error.module.is_test) and not _is_certain(error):
        return "note"
    if checker == "mypy" or _is_certain(error):
        return "note" if is_ignored else "warning"
    if not (is_about_none and _FAILURE.search(error.message)):
        return None
    # A line that the patch left alone is a victim: it was safe, and now meets a None.
    is_victim = error.line not in diff_lines(error.module)
    return "warning" if is_victim and not is_ignored else "note"


def _is_beyond_protocol(error: Complaint) -> bool:
    """A protocol lists only a part of what the object behind it has."""
    found = _LACKING.match(error.message) if error.code == "attr-defined" else None
    declared = r"\bclass WORD(?:\[[^\]]*\])?\([^()]*\bProtocol\b"
    return bool(found and error.module.project.index.has_match(found[1], declared))


def _is_only_revealed(error: Complaint) -> bool:
    """Tell whether old code fails to fit the annotations that the patch has given its function."""
    module, unit = error.module, error.unit
    if not isinstance(unit, FUNCTIONS) or error.line in diff_lines(module):
        return False
    edits = (edit for edit in edits_in(module) if unit in functions_of(edit.new))
    return any(not is_annotated(old) for edit in edits for old in functions_of(edit.old))


def _was_none_before(error: Complaint) -> bool:
    """Tell whether an old line meets a None that the patch only admits in a signature."""
    module = error.module
    if error.line in diff_lines(module):
        return False
    parts = walk(error.node)
    values = [
        x.value for part in parts if isinstance(part, ast.Name) for x in reaching(module, part)
    ]
    plain = (x.value if isinstance(x, ast.Await) else x for x in (*parts, *values))
    called = {last_word(x) for x in plain if isinstance(x, ast.Call)}
    return any(
        edit.name in called and any(map(_returns_none, functions_of(edit.old)))
        for edit in edits_of(module.project.context)
    )


def _returns_none(function: Function) -> bool:
    returns = (x.value for x in walk_body(*function.body) if isinstance(x, ast.Return))
    return any(x is None or (isinstance(x, ast.Constant) and x.value is None) for x in returns)


def weight_of_evasion(module: Module) -> Severity:
    """Weigh a cast or a looser annotation, which a project that checks nothing cannot mind."""
    return "warning" if practice_for(module).checker == "rubric" else "note"


def weight_of_blanket(module: Module) -> Severity:
    checker = practice_for(module).checker
    kept = inherited_suppressions(module.project.context, module)
    is_usual = checker == "none" or any(x.is_blanket for x in kept)
    return "note" if checker != "rubric" and is_usual else "warning"


def _is_certain(error: Complaint) -> bool:
    """Tell whether no value that the expression may have would fit."""
    if found := _MISMATCH.search(error.message):
        given, wanted = map(_kinds, found.groups())
        is_placeholder = given == {"None"} and error.code != "return-value"
        return not is_placeholder and None not in given | wanted and given.isdisjoint(wanted)
    is_partial = error.is_one_of_several or " | " in _outermost(error.message)
    fails = error.code in _FAIL_BY_THEMSELVES and _FAILURE.search(error.message)
    return bool(fails) and not is_partial and '"object"' not in error.message


def _kinds(spelled: str) -> set[str | None]:
    return {_KINDS.get(name) for name in _outermost(spelled).split(" | ")}


def _outermost(spelled: str) -> str:
    while (shorter := _ARGUMENTS.sub("", spelled)) != spelled:
        spelled = shorter
    return spelled


def is_about_stand_in(error: Complaint) -> bool:
    """Tests put doubles and None where product code may not, and know what their fixtures hold."""
    if not error.module.is_test or _is_certain(error):
        return False
    found = _MISMATCH.search(error.message)
    names = set(re.findall(r"\w+", found[1] if found else ""))
    source = error.module.source
    own = {x.name for x in source.nodes(ast.ClassDef)} | {
        alias.asname or alias.name
        for x in source.nodes(ast.ImportFrom)
        if x.level or is_test_path((x.module or "").replace(".", "/") + ".py")
        for alias in x.names
    }
    doubles = {*own, "SimpleNamespace", "Callable", "def", "object"}
    return bool(_NONE.search(error.message)) or error.code == "union-attr" or bool(names & doubles)
