"""`rubric init`."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from rubric.cli import _shared as shared
from rubric.integrations.agents.protocols import AGENTS
from rubric.model.errors import RubricError

if TYPE_CHECKING:
    from rubric.integrations.setup.files import SetupResult
    from rubric.model.context import Context

_HOOKS = ("pre-commit", *AGENTS)


class _Row(NamedTuple):
    title: str
    text: str
    step: str = ""
    """What is left to the user."""


@click.command("init")
@click.argument("hooks", nargs=-1, type=click.Choice(_HOOKS), metavar="[HOOK]...")
def command(hooks: tuple[str, ...]) -> None:
    """Set up the commit hook, and the hooks of the coding agents that this project uses.

    To choose, name them: pre-commit, claude, codex, copilot, cursor or gemini. Existing files are
    added to, and a second run changes nothing. Where there is TypeScript or JavaScript, this also
    runs `rubric install typescript`. The exit status is 2 if a file could not be edited.
    """
    from rubric.integrations.setup.agent_hooks import agents_in_use, set_up_agent
    from rubric.integrations.setup.commit_hook import set_up_commit_hook
    from rubric.render.wording import printable
    from rubric.sources.git import Repository

    with Repository(Path()) as repository:
        if (root := repository.work_tree) is None:
            raise RubricError("run this in a project's working tree")
        chosen = hooks or ("pre-commit", *(agent.name for agent in agents_in_use(root)))
        results = [set_up_commit_hook(repository, root)] if "pre-commit" in chosen else []
        results += [set_up_agent(root, AGENTS[name]) for name in AGENTS if name in chosen]

    rows = [(result.title, _described(result, root)) for result in results]
    steps = [*(step for result in results for step in result.steps), *_path_steps()]
    for title, text, step in _languages(root):
        rows.append((title, text))
        steps += [step] if step else []
    if not hooks and len(chosen) == 1:
        steps.append(f"No coding agent was found. To add one: rubric init {'|'.join(AGENTS)}")
    lines = [f"{title:<13}{text}" for title, text in rows]
    lines += ["", "Left to you:", *(f"- {step}" for step in steps)] if steps else []
    shared.echo("\n".join(map(printable, lines)))
    sys.exit(2 if any(result.state == "failed" for result in results) else 0)


def _described(result: "SetupResult", root: Path) -> str:
    place = _shown(result.path, root)
    if (target := Path(os.path.realpath(result.path))) != result.path:
        place += f" (a link to {_shown(target, root)})"
    return {
        "added": f"added to {place}",
        "present": f"already in {place}",
        "left": f"not added to {place}: see below",
        "failed": f"not added to {place}: {result.problem}",
    }[result.state]


def _shown(path: Path, root: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _languages(root: Path) -> Iterator[_Row]:
    from contextlib import ExitStack

    from rubric.engine.catalog import rule_files
    from rubric.model.change import Change, WorkingTree
    from rubric.model.context import Context
    from rubric.sources.inputs import load
    from rubric.sources.settings import read_settings

    with ExitStack() as cleanup:
        tree = load(WorkingTree(root), cleanup).tree
        chosen = read_settings(tree, rule_files())[0].languages
        has_typescript = "typescript" in chosen and any(map(tree.is_typescript, tree))
        if not has_typescript or any(map(tree.is_python, tree)):
            yield from _environments(Context(change=Change(tree, tree, (), root)), root)
    if has_typescript:
        yield _typescript(root)


def _environments(context: "Context", root: Path) -> Iterator[_Row]:
    """Describe the environment of the top folder, and those of the projects below it."""
    from rubric.environments.environment import environment_for
    from rubric.environments.manifests.reading import is_manifest
    from rubric.render.wording import counted

    manifests = filter(is_manifest, context.change.after)
    folders = sorted({"", *(path.rpartition("/")[0] for path in manifests)})
    found = dict.fromkeys(filter(None, (environment_for(context, x) for x in folders)))
    for environment in found:
        version = "Python {}.{}, ".format(*environment.version) if environment.version else ""
        packages = counted(len(environment.distributions), "package")
        yield _Row("Environment", f"{_shown(environment.prefix, root)} ({version}{packages})")
    if not found:
        step = "Install the project's packages, say in .venv, so that their use is checked."
        yield _Row("Environment", "none found", step)


def _typescript(root: Path) -> _Row:
    from rubric.integrations.setup.typescript import install

    try:
        text = install()
    except RubricError as error:
        step = 'Run `rubric install typescript`, or set languages = ["python"] in [tool.rubric].'
        return _Row("TypeScript", f"not installed: {' '.join(str(error).split())}", step)
    lacks_packages = (root / "package.json").is_file() and not (root / "node_modules").is_dir()
    step = "Install the packages in package.json, so that their use is checked."
    return _Row("TypeScript", text, step if lacks_packages else "")


def _path_steps() -> Iterator[str]:
    """Files that a team shares call `rubric` by name."""
    program = shutil.which("rubric")
    active = os.environ.get("VIRTUAL_ENV")
    if not program:
        yield "Put `rubric` on PATH, where agents and hook managers look for it."
    elif active and Path(program).is_relative_to(active):
        yield f"Start agents with {active} active: that is where they will find `rubric`."
