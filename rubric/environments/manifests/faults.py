"""What an installer would refuse in a project's file."""

import configparser
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import tomli

from rubric.environments.manifests.toml_files import table_at
from rubric.model.patterns import regex
from rubric.model.tree import Tree

_FOR_NODE = regex(r"package\.json|[tj]sconfig(?:\.[\w-]+)*\.json")
_STRING = r'("(?:\\.|[^"\\\n])*")'
_COMMENT = regex(rf"{_STRING}|//.*|/\*[\s\S]*?\*/")
_LAST_COMMA = regex(rf"{_STRING}|,(?=\s*[\]}}])")


class ManifestFault(NamedTuple):
    subject: str
    """The value at fault, or the file's name if it does not parse."""
    line: int
    problem: str


def faults_in(name: str, tree: Tree, path: str) -> list[ManifestFault]:
    """Read the file at a path as one of this name."""
    if _FOR_NODE.fullmatch(name):
        return _json_faults(name, tree.text(path) or "")
    text = tree.text(path) if name in ("pyproject.toml", "Pipfile", "setup.cfg") else None
    if text is None:
        return []
    try:
        if name == "setup.cfg":
            configparser.ConfigParser(interpolation=None).read_string(text, name)
            return []
        return list(_bad_values(tomli.loads(text), text))
    except (ValueError, RecursionError, configparser.Error) as error:
        place = re.search(r"\bline:? +(\d+)", str(error))
        line = int(place[1]) if place else text.rstrip().count("\n") + 1
        reason = re.sub(r"^While reading.*?\]: | \(at .*|: '.*", "", str(error).partition("\n")[0])
        return [ManifestFault(name, line, f"does not parse: {reason}")]


def _json_faults(name: str, text: str) -> list[ManifestFault]:
    """A tsconfig may be empty, and have comments and trailing commas. package.json may not."""
    text = text.removeprefix("\ufeff")
    if name != "package.json":
        for extra in _COMMENT, _LAST_COMMA:
            text = extra.sub(lambda x: x[1] or "\n" * x[0].count("\n"), text)
        text = text if text.strip() else "{}"
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return [ManifestFault(name, error.lineno, f"does not parse: {error.msg}")]
    except (ValueError, RecursionError):
        return [ManifestFault(name, 1, "does not parse")]
    return []


def _bad_values(data: dict[str, Any], text: str) -> Iterator[ManifestFault]:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    def fault(subject: str, problem: str) -> ManifestFault:
        return ManifestFault(subject, text.count("\n", 0, max(text.find(subject), 0)) + 1, problem)

    project = table_at(data, "project")
    lists = {
        **table_at(project, "optional-dependencies"),
        "dependencies": project.get("dependencies", []),
        "requires": table_at(data, "build-system").get("requires", []),
    }
    for key, requirements in lists.items():
        if not isinstance(requirements, list):
            yield fault(key, f"does not give {key} as a list of requirements")
            continue
        # Hatch and PDM fill in fields such as `{root:uri}`.
        for bad in (x for x in requirements if "{" not in str(x) and not _is(Requirement, x)):
            yield fault(str(bad), f"has {bad!r}, which is not a valid requirement")
    for key, kind in (("version", Version), ("requires-python", SpecifierSet)):
        if key in project and not _is(kind, project[key]):
            yield fault(str(project[key]), f"has {project[key]!r}, which is not a valid {key}")


def _is(kind: Callable[[str], object], value: object) -> bool:
    try:
        return isinstance(value, str) and kind(value) is not None
    except ValueError:
        return False
