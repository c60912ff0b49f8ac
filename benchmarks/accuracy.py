"""Measures rubric on released code: what it says of a sound package, and of one broken by script.

    python benchmarks/accuracy.py quiet requests click --families hallucination,types
    python benchmarks/accuracy.py breakages requests --python path/to/venv

docs/accuracy.md gives the method and the figures.
"""

import argparse
import ast
import json
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from rubric import Report, score
from rubric.engine.catalog import rule_files
from rubric.environments.environment import Environment, read_environment
from rubric.environments.manifests.manifest import normal_name
from rubric.model.file import MemoryFile

PACKAGES = (
    *("attrs", "click", "django", "flask", "httpx", "jinja2", "pydantic", "pytest", "requests"),
    *("rich", "sqlalchemy", "tornado", "urllib3", "werkzeug"),
)
FAMILIES = "hallucination,boundary,types"


@dataclass(frozen=True)
class Release:
    """An installed distribution, laid out as the project that it was built from."""

    name: str
    sources: Mapping[str, str]
    manifest: Mapping[str, str]
    python: Path

    @cached_property
    def trees(self) -> dict[str, ast.Module]:
        return {path: ast.parse(text) for path, text in self.sources.items() if path[-1] == "y"}

    @cached_property
    def functions(self) -> dict[str, list[ast.FunctionDef | ast.AsyncFunctionDef]]:
        found: dict[str, list[ast.FunctionDef | ast.AsyncFunctionDef]] = {}
        for _, node in self.nodes():
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                found.setdefault(node.name, []).append(node)
        return found

    def nodes(self) -> Iterator[tuple[str, ast.AST]]:
        return ((path, node) for path, tree in self.trees.items() for node in ast.walk(tree))

    def score(self, before: Mapping[str, str], after: Mapping[str, str]) -> Report:
        return score({**self.manifest, **before}, {**self.manifest, **after}, python=self.python)


def read_release(environment: Environment, name: str, families: Sequence[str]) -> Release:
    installed = distributions(path=list(map(str, environment.search_path)))
    found = next((x for x in installed if normal_name(x.name) == normal_name(name)), None)
    if found is None:
        sys.exit(f"{name} is not installed in {environment.prefix}")
    files = [x for x in found.files or () if not {"..", "tests"}.intersection(x.parts)]
    sources = {
        file.as_posix(): MemoryFile(file.read_binary()).python_text()
        if file.suffix in (".py", ".pyi")
        # Of a compiled module, only the name matters.
        else ""
        for file in files
        if file.suffix in (".py", ".pyi", ".so", ".pyd")
    }
    requirements = [Requirement(line) for line in found.requires or ()]
    extras = [x.name for x in requirements if "extra" in str(x.marker)]
    needed = [str(x) for x in requirements if "extra" not in str(x.marker)]
    manifest = [
        "[project]",
        f"name = {json.dumps(found.name)}",
        f"requires-python = {json.dumps(found.metadata['Requires-Python'] or '')}",
        f"dependencies = {json.dumps(needed)}",
        f"optional-dependencies.all = {json.dumps(extras)}",
        "[tool.rubric.severity]",
        *(f'"{rule}" = "off"' for rule in rule_files() if not rule.startswith(tuple(families))),
    ]
    label = f"{found.name} {found.version}"
    return Release(label, sources, {"pyproject.toml": "\n".join(manifest)}, environment.prefix)


def quiet(releases: Sequence[Release], arguments: argparse.Namespace) -> None:
    """Score each package as if all of it were new, and print what is said of it."""
    rows = []
    for release in releases:
        start = time.perf_counter()
        report = release.score({}, release.sources)
        shown = ("error", "warning") if arguments.warnings else ("error",)
        for finding in (x for x in report.findings if x.severity in shown):
            place = f"{finding.path}:{finding.line}"
            print(f"{finding.severity} {finding.rule} {place}: {finding.message}", flush=True)
        for gap in (x for x in report.unchecked if x.blocking):
            print(f"unchecked {gap.path}: {gap.reason}")
        counts = Counter(finding.severity for finding in report.findings)
        lines = sum(text.count("\n") for text in release.sources.values())
        seconds = round(time.perf_counter() - start)
        rows.append((release.name, lines, counts["error"], counts["warning"], seconds))
    print_table(("Package", "Lines", "Errors", "Warnings", "Seconds"), rows)


class Breakage(NamedTuple):
    """Text put in place of a span of a file. A finding must mention `name` to count."""

    path: str
    start: tuple[int, int]
    end: tuple[int, int]
    text: str
    name: str

    def applied(self, source: str) -> str:
        lines = source.encode().split(b"\n")
        start, end = (sum(len(x) + 1 for x in lines[: n - 1]) + at for n, at in self[1:3])
        whole = source.encode()
        return (whole[:start] + self.text.encode() + whole[end:]).decode()


def end_of(node: ast.stmt | ast.expr | ast.keyword, back: int = 0) -> tuple[int, int]:
    return node.end_lineno or 0, (node.end_col_offset or 0) - back


def misspelt_attributes(release: Release) -> Iterator[Breakage]:
    for path, node in release.nodes():
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            name = node.attr
            if len(name) > 4 and not name.startswith("__") and name[-2] != name[-3]:
                wrong = name[:-3] + name[-2] + name[-3] + name[-1]
                yield Breakage(path, end_of(node, len(name)), end_of(node), wrong, wrong)


def dropped_imports(release: Release) -> Iterator[Breakage]:
    """Only imports that are the sole source of a name through which something is called."""
    for path, tree in release.trees.items():
        nodes = list(ast.walk(tree))
        bound = Counter(x.asname or x.name.split(".")[0] for x in nodes if isinstance(x, ast.alias))
        heads = [x.func for x in nodes if isinstance(x, ast.Call)]
        used = {x.id for head in heads for x in ast.walk(head) if isinstance(x, ast.Name)}
        for node in tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) == 1:
                name = node.names[0].asname or node.names[0].name
                if name in used and bound[name] == 1:
                    yield Breakage(path, (node.lineno, 0), end_of(node), "", name)


def deleted_methods(release: Release) -> Iterator[Breakage]:
    """Only methods that are called in the package, and are its one function of that name."""
    calls = (node.func for _, node in release.nodes() if isinstance(node, ast.Call))
    called = {func.attr for func in calls if isinstance(func, ast.Attribute)}
    for path, node in release.nodes():
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            if not isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            if method.name in called and len(release.functions[method.name]) == 1:
                line = min(x.lineno for x in (method, *method.decorator_list))
                yield Breakage(path, (line, method.col_offset), end_of(method), "pass", method.name)


def added_keywords(release: Release) -> Iterator[Breakage]:
    """Only calls by the name of a function of the package, where none so named takes `**`."""
    for path, node in release.nodes():
        if isinstance(node, ast.Call) and (node.args or node.keywords):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            functions = release.functions.get(name, [])
            if functions and not any(function.args.kwarg for function in functions):
                last = max((*map(end_of, node.args), *map(end_of, node.keywords)))
                tail = release.sources[path].split("\n")[last[0] - 1].encode()[last[1] :]
                if last == end_of(node, 1) or tail.startswith(b","):
                    yield Breakage(path, last, last, ", made_up=True", "made_up")


BREAKAGES: dict[str, Callable[[Release], Iterator[Breakage]]] = {
    "Misspelt attribute": misspelt_attributes,
    "Dropped import": dropped_imports,
    "Deleted method": deleted_methods,
    "Added keyword": added_keywords,
}


def breakages(releases: Sequence[Release], arguments: argparse.Namespace) -> None:
    """Break each package in one place at a time, and count the breakages that are named."""
    rows = []
    for kind, sites in BREAKAGES.items():
        if arguments.only.lower() not in kind.lower():
            continue
        outcomes: Counter[str] = Counter()
        for release in releases:
            every = list(sites(release))
            for site in random.Random(kind).sample(every, min(arguments.each, len(every))):
                outcome = outcome_of(release, site)
                outcomes[outcome] += 1
                if outcome == "missed":
                    print(f"missed: {kind} {site.path}:{site.start[0]} {site.name}", flush=True)
        rows.append(
            (kind, outcomes.total(), outcomes["error"], outcomes["warning"], outcomes["missed"])
        )
    print_table(("Breakage", "Tried", "Error", "Warning only", "Missed"), rows)


def outcome_of(release: Release, site: Breakage) -> str:
    broken = {**release.sources, site.path: site.applied(release.sources[site.path])}
    findings = release.score(release.sources, broken).findings
    named = {x.severity for x in findings if re.search(rf"\b{site.name}\b", x.message)}
    return next((severity for severity in ("error", "warning") if severity in named), "missed")


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    totals = [sum(int(row[column]) for row in rows) for column in range(1, len(heads))]
    print(f"\n| {' | '.join(heads)} |\n|---|{'---:|' * len(totals)}")
    for label, *counts in (*rows, ["All", *totals]):
        print(f"| {label} | {' | '.join(f'{count:,}' for count in counts)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=("quiet", "breakages"))
    parser.add_argument("packages", nargs="*", default=PACKAGES, help="distribution names")
    parser.add_argument("--python", type=Path, default=sys.prefix, help="where they are installed")
    parser.add_argument("--families", default=FAMILIES, help="the families, or rules, to run")
    parser.add_argument("--warnings", action="store_true", help="quiet: print warnings too")
    parser.add_argument("--each", type=int, default=10, help="breakages: how many in a package")
    parser.add_argument("--only", default="", help="breakages: a word of the kinds to try")
    arguments = parser.parse_args()
    environment = read_environment(arguments.python)
    if environment is None:
        parser.error(f"{arguments.python} is not a Python environment")
    families = arguments.families.split(",")
    releases = [read_release(environment, name, families) for name in arguments.packages]
    (quiet if arguments.measure == "quiet" else breakages)(releases, arguments)


if __name__ == "__main__":
    main()
