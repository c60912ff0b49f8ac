"""New files that were of use while the patch was being made, and are of none after."""

import posixpath
import re
from collections.abc import Container

from rubric.change.languages import language_of
from rubric.change.lines import changed_lines, module_name, name_of
from rubric.change.roles import is_test_path, role
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.model.tree import has_typescript_suffix
from rubric.scope.analysis import Script, analyses_of, analysis_of, starts_from_nothing
from rubric.scope.request import Remit, remit_of

RUN_BY_TOOLS = re.compile(
    r"(?:^|/)(?:setup|manage|conf|conftest|noxfile|fabfile|tasks|wsgi|asgi|__main__|__init__"
    r"|sitecustomize|gunicorn\.conf|hatch_build|dodo)\.py$|(?:^|/)(?:migrations|alembic)/"
    r"|(?:^|/)(?:(?:pages|routes)/.*|app/(?:.*/)?(?:page|layout|route|loading|error|not-found)"
    r"|middleware|instrumentation|gulpfile|Gruntfile|.*\.d)\.[cm]?[jt]sx?$"
)
_SCRIPT_FOLDER = regex(
    r"(?:^|/)(?:scripts?|bin|tools?|examples?|samples?|demos?|docs?|bench\w*|\.?ci|\.github)/"
)
_FIXTURE_FOLDER = regex(r"(?:^|/)(?:fixtures?|(?:test_?)?data|cases|roots|resources)/")
_THROWAWAY_NAME = regex(
    r"(?:^|[/_-])(?:repro|reproduce|reproduction|reproducer|scratch|tmp|untitled|mre)[\d_./-]"
    r"|(?:^|/)(?:debug|temp|try|verify_fix|check_fix|test_fix|issue|bug)[\d_.-]"
)
_THROWAWAY_TALK = regex(
    r"reproduc|\b(?:the|this) (?:bug|issue|fix)\b|should (?:be|print|raise|return|work)|expected"
    r"|tests? passed|looks good|it works|no errors",
    re.IGNORECASE,
)
_LEFTOVER = regex(
    r"(?:\.(?:orig|rej|bak|backup|old|save|tmp|sw[op]|py[co]|log|prof)|~|\.py\.\w*(?:new|copy)\w*"
    r"|(?:^|/)(?:nohup\.out|\.DS_Store|\.coverage|db\.sqlite3))$"
    r"|^[^/]+\.(?:patch|diff)$|^(?:\w+_)?(?:out|output|debug)\.txt$"
)
_COPY_MARK = regex(r"[ _.-](?:old|bak|backup|orig|original|copy|fixed|new|v?\d)(?=\.\w+$)")
_NUMBER = regex(r"_?\d+(?=\.\w+$)")
_WORK_NOTES = regex(
    r"(?:\w+[_-])?(?:summary|explanation|analysis|fix|fixes|solution|changes_made|implementation)"
    r"(?:[_-]\w+)?\.(?:md|txt)",
    re.IGNORECASE,
)


def _added(context: Context) -> list[str]:
    """The new files, but for those that the task says to make."""
    request = remit_of(context)
    return [
        file.path
        for file in context.change.files
        if file.status == "added" and not _FIXTURE_FOLDER.search(file.path)
        if not _is_asked_for(request, name_of(file.path))
    ]


def _is_asked_for(request: Remit, name: str) -> bool:
    if not request.spells(name):
        return False
    return request.is_brief or request.permits("making", name)


@memoized
def leftover_files(context: Context) -> dict[str, str]:
    """Map each backup, log or note to what it is."""
    return {path: what for path in _added(context) if (what := _as_leftover(context, path))}


def _as_leftover(context: Context, path: str) -> str | None:
    if _LEFTOVER.search(path) and not (is_test_path(path) and path.endswith(".log")):
        return "a backup or a by-product"
    request = remit_of(context)
    if _WORK_NOTES.fullmatch(path) and request.exists and not request.is_about("a write-up"):
        return "an account of the work, which belongs in the commit message"
    twin = _COPY_MARK.sub("", path)
    if twin == path or not _mostly_same(context, twin, path):
        twin = _originals(context).get(context.change.after.read(path), "")
        # If little is left at the old path, the file was moved.
        twin = twin if twin and _mostly_same(context, twin, twin) else ""
    return f"a copy of {twin}" if twin and not _is_used(context, path, {path}) else None


@memoized
def _originals(context: Context) -> dict[bytes | None, str]:
    """Map the content of each edited file, as it was, to its path."""
    before = context.change.before
    edited = (file.path for file in context.change.files if file.status == "modified")
    return {content: path for path in edited if (content := before.read(path))}


def _mostly_same(context: Context, old_path: str, new_path: str) -> bool:
    old, new = set(context.change.before.lines(old_path)), set(context.change.after.lines(new_path))
    return 2 * len(old & new) >= max(len(old), len(new), 1)


@memoized
def scratch_scripts(context: Context) -> dict[str, str]:
    """Map each scratch file to why it is one."""
    added = [path for path in _added(context) if _may_run(context, path)]
    if not added or context.change.single_file or starts_from_nothing(context):
        return {}
    if asks_for_program(context):
        return {}
    added = [path for path in added if path not in leftover_files(context)]
    suspects = {path: why for path in added if (why := _why_scratch(context, path))}
    series = {_NUMBER.sub("", path): path for path in suspects}
    for path in added:
        if path not in suspects and (first := series.get(_NUMBER.sub("", path))):
            suspects[path] = f"it is another round of {first}"
    found = {path: why for path, why in suspects.items() if not _is_used(context, path, suspects)}
    scripts = "\n".join(context.change.after.text(path) or "" for path in found)
    for path in added if found and _is_fix(context) else ():
        loose = path not in found and not _in_old_package(context, path)
        if loose and _referred_to(scripts, path) and not _is_used(context, path, added):
            found[path] = "only a scratch script uses it"
    return found


def _may_run(context: Context, path: str) -> bool:
    is_script = has_typescript_suffix(path) and language_of(context.after, path)
    return bool(is_script) or path.endswith((".py", ".sh"))


def asks_for_program(context: Context) -> bool:
    return remit_of(context).permits("a new program")


def _is_fix(context: Context) -> bool:
    kind = context.stated_task.kind
    return kind == "fix" or (kind is None and not remit_of(context).is_brief)


def _why_scratch(context: Context, path: str) -> str | None:
    is_settings = has_typescript_suffix(path) and role(context.change, path) == "other"
    if is_settings or RUN_BY_TOOLS.search(path) or role(context.change, path) == "generated":
        return None
    named = bool(_THROWAWAY_NAME.search(path))
    analysis = analysis_of(context, path)
    if not (script := analysis.script_at(context, path) if analysis else None):
        return "nothing runs it" if named and not _SCRIPT_FOLDER.search(path) else None
    if is_test_path(path) and script.has_tests:
        by_hand = any(not name.endswith("main") for name in script.actions)
        scratch = script.prints and (by_hand or not script.asserts)
        stray = scratch and not _has_test_neighbours(context, path)
        return "it is run by hand, outside the test suite" if stray else None
    if not named and _is_like_the_tests_beside(context, path):
        return None
    if script.actions:
        scratch = _is_trial_run(context, path, script, named=named)
        return "it runs code on fixed values, and nothing uses it" if scratch else None
    tries = _is_fix(context) and script.tries_edited_code
    return "nothing uses it" if "/" not in path and (named or tries) else None


def _is_trial_run(context: Context, path: str, script: Script, *, named: bool) -> bool:
    """Tell a script that tries something out from a program that someone will run again."""
    if script.takes_input and not named:
        return False
    reports = script.prints or script.asserts
    talks = bool(_THROWAWAY_TALK.search(context.change.after.text(path) or ""))
    if _SCRIPT_FOLDER.search(path):
        return reports and (named or (talks and _is_fix(context)))
    loose = not (_in_old_package(context, path) or is_test_path(path))
    if named or _is_fix(context):
        return reports or loose
    described = remit_of(context).share_of(name_of(path)) > 0.6 and remit_of(context).is_brief
    probes = talks or script.tries_edited_code
    return reports and probes and (script.acts_on_import or loose) and not described


def _has_test_neighbours(context: Context, path: str) -> bool:
    folder = posixpath.dirname(path)
    beside = (other for other in context.change.before if posixpath.dirname(other) == folder)
    return is_test_path(posixpath.join(folder, "module.py")) or any(map(is_test_path, beside))


def _is_like_the_tests_beside(context: Context, path: str) -> bool:
    """A suite of JavaScript may be plain scripts, which its runner finds by their names."""
    kind = re.match(r"(?:.*/)?tests?/(?:.*/)?test[-_]", path)
    alike = (x for x in context.change.before if kind and x.startswith(kind[0]))
    return has_typescript_suffix(path) and sum(map(has_typescript_suffix, alike)) > 1


def _in_old_package(context: Context, path: str) -> bool:
    own = analysis_of(context, path)
    return any(x.in_old_package(context, path) for x in ([own] if own else analyses_of(context)))


def _referred_to(text: str, path: str) -> bool:
    if has_typescript_suffix(path):
        stem = re.escape(module_name(path))
        return bool(re.search(rf"/{stem}(?:/index)?['\"`]|\b{stem}(?:/index)?\.[cm]?[jt]s", text))
    name = name_of(path.removesuffix("/__init__.py"))
    if name.partition(".")[0] not in text:
        return False
    stem = re.escape(name.partition(".")[0])
    imported = rf"^[ \t]*(?:from|import) [^#\n]*\b{stem}\b|^[ \t]+{stem},$"
    spelled = rf"\b{re.escape(name)}\b|['\".]{stem}(?:[.:][\w.]+)?['\"]|-m [\w.]*\b{stem}\b"
    return bool(re.search(f"{imported}|{spelled}", text, re.MULTILINE))


def _is_used(context: Context, path: str, besides: Container[str]) -> bool:
    """Tell whether the patch wires a new file in, from a file other than these."""
    texts = _added_text(context)
    return any(_referred_to(texts[user], path) for user in texts if user not in besides)


@memoized
def _added_text(context: Context) -> dict[str, str]:
    files = (file for file in context.change.files if name_of(file.path) != ".gitignore")
    return {file.path: "\n".join(changed_lines(context, file)[1]) for file in files}
