"""Which files the project itself checks, and whether rubric can check them alike."""

from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.task import task_of
from rubric.typescript.analyses.complaints.gaps import lacks_globals, reaches_unread
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.packages import Package, packages_above
from rubric.typescript.semantic.program import is_loose_js
from rubric.typescript.semantic.settings import is_covered
from rubric.typescript.syntax.source import Source

_CHECKERS = regex(rb"\b(?:tsc|tsgo|ts-(?:jest|loader|node)|(?:next|nest|ng) build|type-?check)\b")


def is_checked(source: Source) -> bool:
    side, path = source.side, source.path
    if is_loose_js(side, path):
        return "@ts-check" in source.text[:1000]
    is_graded = task_of(side.context).exists and not source.is_test
    return is_graded or is_covered(side, path) or not config_for(side, path)


def is_enforced(source: Source) -> bool:
    config, context = config_for(source.side, source.path), source.side.context
    if (config and config.missing_bases) or (source.is_test and lacks_globals(source)):
        return False
    # A linter's own tsconfig covers more files than the compiler is run on.
    if config and "lint" in config.path.rpartition("/")[2]:
        return False
    packages = packages_above(context.before, source.path)
    return all("scripts" not in x.table for x in packages) or _runs_the_compiler(context, packages)


def _runs_the_compiler(context: Context, packages: list[Package]) -> bool:
    """Most bundlers and runners only strip the types."""
    tree = context.change.before
    paths = (*(x.path for x in packages), *(x for x in tree if x.startswith(".github/workflows/")))
    return any(_CHECKERS.search(tree.searchable(x)) for x in paths)


def lacks_types(source: Source) -> bool:
    has_config = config_for(source.side, source.path)
    return not has_config or lacks_globals(source) or reaches_unread(source.side, source.path)
