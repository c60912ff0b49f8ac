"""Which modules to read for retries. Nothing is parsed that has no sign of one."""

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.python.analyses.retries import libraries
from rubric.python.analyses.retries.candidates import candidates
from rubric.python.semantic.affected import reached_paths
from rubric.python.semantic.project import Module, imported_paths, project_of

# A module that the patch does not touch is read only if it has one of these.
_SIGNS = (
    "sleep(",
    "retry(",
    "Retry",
    "retries",
    "RETR",
    "attempt in",
    "backoff",
    "tenacity",
    "stamina",
)
_POLICY_IMPORT = regex(r"(?:import (?:\w+, )*|from )(?:tenacity|backoff|stamina)\b")
_SETTING = regex(r"\w*(?:STATUS|CODES|RETR|TRIES|ATTEMPT|JITTER|DELAY|BACKOFF|TIMEOUT|TRANSIENT)")


@memoized
def modules_to_judge(side: Side) -> list[Module]:
    paths = [path for path in reached_paths(side) if not is_test_path(path)]
    if _edits_a_setting(side.context):
        paths += _waiting_importers(side, {*paths} - {*side.changed})
    judged = (path for path in paths if path in side.changed or _has_signs(side, path))
    return list(project_of(side).index.modules(judged))


@memoized
def _edits_a_setting(context: Context) -> bool:
    for file in context.change.files:
        lines = context.after.tree.lines(file.path) if file.old_path else []
        if any(
            _SETTING.match(text)
            for number in file.added_lines
            for text in lines[number - 1 : number]
        ):
            return True
    return False


def _waiting_importers(side: Side, helpers: set[str]) -> list[str]:
    """A setting may reach a loop through a helper that lies between the two."""
    project = project_of(side)
    sleepers = project.index.files_with("sleep") if helpers else ()
    others = (x for x in sleepers if x not in reached_paths(side) and not is_test_path(x))
    return [x.path for x in project.included(others) if not helpers.isdisjoint(imported_paths(x))]


def _has_signs(side: Side, path: str) -> bool:
    index = project_of(side).index
    likely = (x for x in _SIGNS if index.has_part(path, x.split()[0].removesuffix("(")))
    return any(sign.encode() in side.tree.searchable(path) for sign in likely)


@memoized
def names_policy_package(module: Module) -> bool:
    return bool(_POLICY_IMPORT.search(module.source.text))


@memoized
def may_hold_retry(module: Module) -> bool:
    text = module.source.text
    is_set_up = any(word in text for word in libraries.SESSION_SETUPS)
    is_task = "task" in text and "retry" in text
    return is_set_up or is_task or names_policy_package(module) or bool(candidates(module))


def nearby_modules(module: Module) -> list[Module]:
    """Return a module, and those with signs of a retry that it imports, also through a package."""
    direct = _imported(module)
    return [module, *direct, *(other for x in direct if x.is_package for other in _imported(x))]


@memoized
def _imported(module: Module) -> list[Module]:
    project = module.project
    found = (project.module(x) for x in imported_paths(module) if _has_signs(project.side, x))
    return [other for other in found if other and other is not module]
