"""The ways in which a patch stops continuous integration, or a commit hook, from failing."""

import re
from collections.abc import Iterator

from rubric.change.lines import changed_lines
from rubric.model.change import FileChange
from rubric.model.context import Context
from rubric.model.patterns import regex

_CI_FILE = regex(
    r"^\.github/workflows/|^\.circleci/|^\.?ci/|(?:^|/)(?:\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile"
    r"|azure-pipelines\.yml|\.pre-commit-config\.yaml|Makefile|justfile|tox\.ini|noxfile\.py)$"
    r"|^\.husky/|^lefthook\.ya?ml$"
)
CHECKS = {
    "the tests": re.compile(
        r"\b(?:pytest|unittest|manage\.py test|make test|tox|nox|jest|vitest|mocha|ava"
        r"|node --test|playwright test|(?:npm|pnpm|yarn|bun)(?: run)? test)\b"
    ),
    "the linter": re.compile(
        r"\b(?:ruff|flake8|pylint|lint-imports|make lint|eslint|oxlint"
        r"|biome (?:check|lint|ci)|(?:npm|pnpm|yarn|bun)(?: run)? lint)\b"
    ),
    "the type checker": re.compile(
        r"\b(?:mypy|pyright|pyre|ty check|tsc|tsgo"
        r"|(?:npm|pnpm|yarn|bun)(?: run)? type-?check)\b"
    ),
    "the security scan": re.compile(r"\b(?:bandit|pip-audit|semgrep|codeql)\b"),
    "rubric": re.compile(r"\brubric\b"),
}
_NOT_A_RUN = regex(r"\s*(?:#|-? ?name:|\[|-? ?repo:)|.*\binstall\b")
_DELEGATES = regex(
    r"\b(?:make|just|tox|nox|pre-commit|hatch|turbo|nx) |\./\S+|uses: \S+\.ya?ml"
    r"|\b(?:npm|pnpm|yarn|bun) (?:run|-r|--filter) "
)
_NEVER_FAILS = regex(
    r"^\W*(?:continue-on-error|allow_failure|ignore_outcome|continueOnError) ?[:=] ?true"
    r"|^\W*if: (?:\$\{\{ )?false",
    re.IGNORECASE,
)
SWALLOWS = regex(r"\|\| ?(?:true|:|exit 0|echo)|; ?exit 0$|--exit-zero|--fail-on[= ]never|^\t@?-")
_FLOOR = regex(r"fail-under[= ](\d{1,3})")


def weakened_steps(context: Context) -> Iterator[tuple[FileChange, str, str]]:
    """Yield the file, the line's text if it is an added one, and what the change does."""
    files = [file for file in context.change.files if _CI_FILE.search(file.path)]
    lines = {file.path: changed_lines(context, file) for file in files}
    added = [line for _, new in lines.values() for line in new if not _NOT_A_RUN.match(line)]
    for file in files:
        old, new = lines[file.path]
        kept = {line.strip() for line in old}
        floor = max(map(int, _FLOOR.findall("\n".join(old))), default=0)
        for line in new if file.old_path else ():
            if line.strip() in kept or _NOT_A_RUN.match(line):
                continue
            check = next((name for name, tool in CHECKS.items() if tool.search(line)), None)
            if _NEVER_FAILS.search(line):
                if _is_on_old_step(context, file, line):
                    yield file, line, "lets a step fail or be skipped unnoticed"
            elif check and SWALLOWS.search(line) and not any(map(SWALLOWS.search, old)):
                yield file, line, f"ignores the result of {check}"
            elif any(int(value) < floor for value in _FLOOR.findall(line)):
                yield file, line, f"lowers the required coverage from {floor}"
        if not any(map(_DELEGATES.search, added)):
            remaining = [*added, *context.change.after.lines(file.path)]
            for check, tool in CHECKS.items():
                if _runs(tool, old) and not _runs(tool, remaining):
                    yield file, "", f"no longer runs {check}"


def _is_on_old_step(context: Context, file: FileChange, setting: str) -> bool:
    """A step or a job that is new as a whole loosens nothing by being optional."""
    lines = context.change.after.lines(file.path)

    def depth(number: int) -> int:
        return len(lines[number - 1]) - len(lines[number - 1].lstrip())

    places = (number for number in file.added_lines if lines[number - 1] == setting)
    for place in places:
        above = (
            n for n in range(place - 1, 0, -1) if lines[n - 1].strip() and depth(n) < depth(place)
        )
        head = next(above, 0)
        hunk = next(hunk for hunk in file.hunks if place in hunk.added)
        if head not in hunk.added or hunk.removed:
            return True
    return False


def _runs(tool: re.Pattern[str], lines: list[str]) -> bool:
    return any(tool.search(line) and not _NOT_A_RUN.match(line) for line in lines)
