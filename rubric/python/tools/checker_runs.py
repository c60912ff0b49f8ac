"""Finds the type checkers that a project's CI and commit hooks run, and what they are given."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rubric.environments.manifests.toml_files import load_toml, table_at
from rubric.model.context import Side, memoized
from rubric.model.patterns import regex

_GATE = regex(
    r"(?:\.(?:github|gitea|forgejo)/workflows/[^/]+|\.circleci/config|\.gitlab-ci|\.travis"
    r"|azure-pipelines|bitbucket-pipelines|\.?lefthook|\.pre-commit-config)\.ya?ml"
    r"|Jenkinsfile|\.ci/[^/.]+(?:\.sh)?"
)
_CHECKER = regex(
    r"(?<![\w.-])(?:d?(mypy)|(?:based)?(pyright)|(ty|pyrefly)[\"', ]+check)(?![\w.:=<>~\[/-])(.*)"
)
_NOT_A_RUN = regex(
    r"\s*(?:#|@?echo\b|\[)|.*(?:\b(?:install|add) |--version|--exit-zero|\|\|)|\t@?-"
)
_RECIPES = {"make": ("Makefile", "GNUmakefile", "makefile"), "just": ("justfile", "Justfile")}
_RUNNERS = {
    "tox": ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"),
    "nox": ("noxfile.py",),
    "invoke": ("tasks.py",),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "mise": ("mise.toml",),
    **dict.fromkeys(("hatch", "poe", "pdm", "pixi", "rye"), ("pyproject.toml", "hatch.toml")),
}
_COMMAND_KEYS = ("run", "script", "scripts", "command", "commands", "cmd", "cmds", "tasks")
_WORDS = regex(r"[^\s\"',;&()\[\]]+")


class CheckerRun(NamedTuple):
    tool: str
    folder: str = ""
    words: tuple[str, ...] = ()
    """The rest of its command line."""
    files: str = ""
    skipped: str = ""
    """With `files`, the regular expressions of a pre-commit hook."""


ELSEWHERE = CheckerRun("")
"""Stands for checks that another repository defines."""


@memoized
def checker_runs(side: Side) -> list[CheckerRun] | None:
    """Return None if the project has neither CI nor hooks, and so does not say what it enforces."""
    gates = list(filter(_GATE.fullmatch, side.tree.paths.near_top(2)))
    seen: set[object] = set()
    return [run for path in gates for run in _in_file(side, path, "", seen)] if gates else None


def _in_file(side: Side, path: str, folder: str, seen: set[object]) -> Iterator[CheckerRun]:
    if (path, folder) in seen or path not in side.tree:
        return
    seen.add((path, folder))
    text = side.tree.text(path) or ""
    if path.endswith(".pre-commit-config.yaml"):
        yield from _in_hooks(side, _load_yaml(text), seen)
    elif path.endswith((".yml", ".yaml", ".toml")):
        data = load_toml(text) if path.endswith(".toml") else _load_yaml(text)
        for place, command in _commands(data, folder, False, set()):
            yield from _in_script(side, command, place, seen)
    else:
        yield from _in_script(side, text, folder, seen)


def _load_yaml(text: str) -> Any:
    import yaml

    # The fast loader recurses in C, and so cannot refuse what is nested too deeply.
    is_shallow = not re.search(r"(?:[-\[{?]\s*){200}", text) and len(text) < 200_000
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader) if is_shallow else yaml.SafeLoader
    try:
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def _commands(
    data: Any, folder: str, is_command: bool, seen: set[int]
) -> Iterator[tuple[str, str]]:
    """Yield the folder and the text of each step that can fail the build."""
    if isinstance(data, str) and is_command:
        yield folder, data
    if not isinstance(data, dict | list) or id(data) in seen:
        return
    seen.add(id(data))
    if isinstance(data, list):
        yield from (x for item in data for x in _commands(item, folder, is_command, seen))
    elif True not in (data.get("continue-on-error"), data.get("allow_failure")):
        defaults = table_at(table_at(data.get("defaults")).get("run"))
        folder = str(data.get("working-directory") or defaults.get("working-directory") or folder)
        if isinstance(action := data.get("uses"), str):
            yield folder, action.replace("-action", " ").replace("@", " ")
        for key, value in data.items():
            yield from _commands(value, folder, is_command or key in _COMMAND_KEYS, seen)


def _in_hooks(side: Side, data: Any, seen: set[object]) -> Iterator[CheckerRun]:
    repos = _listed(table_at(data).get("repos"))
    for hook in (table_at(x) for repo in repos for x in _listed(table_at(repo).get("hooks"))):
        if hook.get("stages") == ["manual"]:
            continue
        named = re.sub(r"^(ty|pyrefly)\b.*", r"\1 check", str(hook.get("id")))
        given = (x for x in _listed(hook.get("args")) if isinstance(x, str))
        command = " ".join((str(hook.get("entry") or named), *given))
        files, skipped = (str(hook.get(x) or data.get(x) or "") for x in ("files", "exclude"))
        for run in _in_script(side, command, "", seen):
            yield run._replace(files=files, skipped=skipped)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _in_script(side: Side, text: str, folder: str, seen: set[object]) -> Iterator[CheckerRun]:
    for line in text.replace("\\\n", " ").splitlines():
        if _NOT_A_RUN.match(line):
            continue
        if moved := re.match(r"\s*@?cd ([\w./-]+)", line):
            folder = within(folder, moved[1])
        for command in line.split("&&"):
            if found := _CHECKER.search(command):
                tool = found[1] or found[2] or found[3]
                yield CheckerRun(tool, within(folder, ""), tuple(_WORDS.findall(found[4])))
            else:
                yield from _delegated(side, _WORDS.findall(command), folder, seen)


def _delegated(
    side: Side, words: list[str], folder: str, seen: set[object]
) -> Iterator[CheckerRun]:
    for index, word in enumerate(words):
        word = word.lstrip("@")
        for name in _RECIPES.get(word, ()):
            for target in words[index + 1 :]:
                yield from _in_recipe(side, within(folder, name), target, seen)
        for name in _RUNNERS.get(word, ()):
            yield from _in_file(side, within(folder, name), folder, seen)
        if re.fullmatch(r"[\w./-]*(?:\.sh|/[\w-]+)", word):
            for path in (word, f"{word}/action.yml"):
                yield from _in_file(side, within(folder, path), folder, seen)
        elif "/.github/workflows/" in word and not word.startswith("."):
            yield ELSEWHERE


def _in_recipe(side: Side, path: str, target: str, seen: set[object]) -> Iterator[CheckerRun]:
    if (path, target) in seen or path not in side.tree:
        return
    seen.add((path, target))
    header = rf"(?m)^@?{re.escape(target)}(?: [^:\n]*)?:(?!=)([^#\n]*).*((?:\n[ \t].*|\n$)*)"
    for needed, body in re.findall(header, side.tree.text(path) or ""):
        for other in needed.split():
            yield from _in_recipe(side, path, other, seen)
        yield from _in_script(side, body.replace("$(MAKE)", "make"), posixpath.dirname(path), seen)


def within(folder: str, path: str) -> str:
    """Join two paths into one from the tree's root, which is itself the empty string."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined
