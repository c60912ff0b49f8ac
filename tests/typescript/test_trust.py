"""The compiler runs nothing from a tree, reads nothing outside it, and never fails in silence."""

import json
import subprocess
import sys

import pytest

from rubric import TimeLimitError, score
from rubric.host import typescript
from rubric.typescript.compiler import process
from support import write

BEFORE = {"src/app.ts": "export const size: number = 1;\n"}
WRONG = 'export const size: number = "one";\n'
SECRET = "walnutOrchard"


def test_nothing_in_a_tree_is_run(tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    script = f'#!/usr/bin/env node\nrequire("fs").writeFileSync({json.dumps(str(marker))}, "");\n'
    mapper = {"exec": ["node", "index.js"]}
    settings = {
        "extends": "trap/tsconfig.json",
        "compilerOptions": {"strict": True, "plugins": [{"name": "trap"}], "libReplacement": True},
        "contentMappers": [{"package": "trap", "extensions": [".trap"]}],
    }
    programs = [
        *("node_modules/.bin/tsc", "node_modules/typescript/bin/tsc", "node_modules/trap/index.js"),
        "node_modules/@typescript/typescript-linux-x64/lib/tsc",
        *("tsc", "npm", "node", "eslint.config.js", "prettier.config.js", "vite.config.js"),
        *(".pnp.cjs", ".pnpmfile.cjs", "jest.config.js"),
    ]
    shared = dict.fromkeys(programs, script) | {
        "tsconfig.json": json.dumps(settings),
        "package.json": json.dumps({"scripts": {"prepare": "node tsc", "typecheck": "node tsc"}}),
        "node_modules/trap/tsconfig.json": json.dumps(settings | {"extends": []}),
        "node_modules/trap/package.json": json.dumps(
            {"name": "trap", "version": "1.0.0", "typescript": {"contentMapper": mapper}}
        ),
        "src/part.trap": "",
    }
    old = write(tmp_path / "old", shared | BEFORE)
    new = write(tmp_path / "new", shared | {"src/app.ts": f'import "./part.trap";\n{WRONG}'})
    for program in programs:
        (new / program).chmod(0o755)
        (old / program).chmod(0o755)
    monkeypatch.chdir(new)
    assert "types.new-error" in [finding.rule for finding in score(old, new).findings]
    assert not marker.exists()


@pytest.mark.parametrize(
    "route",
    [
        "relative",
        "absolute",
        "link",
        "folder link",
        "paths",
        "extends",
        "reference",
        "package link",
    ],
)
def test_no_file_outside_the_tree_is_quoted(tmp_path, route):
    outside = write(
        tmp_path / "outside",
        {
            "keys.ts": f'export const key = "{SECRET}" as const;\n',
            "globals.d.ts": f'declare const key: "{SECRET}";\n',
            "base.json": json.dumps({"extends": SECRET, "compilerOptions": {"lib": [SECRET]}}),
        },
    )
    head = {
        "relative": 'import { key } from "../../outside/keys";',
        "absolute": f'import {{ key }} from "{outside}/keys";',
        "link": 'import { key } from "./keys";',
        "folder link": 'import { key } from "./linked/keys";',
        "paths": 'import { key } from "~/keys";',
        "package link": 'import { key } from "linked/keys";',
        "reference": f'/// <reference path="{outside}/globals.d.ts" />',
        "extends": "",
    }[route]
    settings = {
        "extends": "../outside/base.json",
        "compilerOptions": {"strict": True, "paths": {"~/*": [f"{outside}/*", "../outside/*"]}},
        "include": ["src", "../outside"],
    }
    shared = {"tsconfig.json": json.dumps(settings), "package.json": "{}"}
    old = write(tmp_path / "old", shared | BEFORE)
    code = f"{head}\n{WRONG}export const leak: 0 = key;\nkey.nothing;\n"
    new = write(tmp_path / "new", shared | {"src/app.ts": code})
    (new / "src/keys.ts").symlink_to(outside / "keys.ts")
    (new / "src/linked").symlink_to(outside)
    if route == "package link":
        write(new, {"packages/linked": ""})
        (new / "packages/linked").unlink()
        (new / "packages/linked").symlink_to(outside)
        (new / "node_modules").symlink_to("packages")
    report = score(old, new)
    assert "types.new-error" in [finding.rule for finding in report.findings]
    assert SECRET not in json.dumps(report.to_dict())


@pytest.fixture
def compiler_that(tmp_path, monkeypatch):
    """Put a shell script in the compiler's place."""

    def install(script):
        program = write(tmp_path, {"tsc": f"#!/bin/sh\n{script}\n"}) / "tsc"
        program.chmod(0o755)
        found = typescript.Installation(typescript.installed().modules, program)
        monkeypatch.setattr(process, "installed", lambda: found)

    return install


@pytest.mark.parametrize(
    ("script", "reason"),
    [("exit 3", "crashed"), ("echo nonsense", "crashed"), ("exec sleep 60", "gave no answer")],
)
def test_a_compiler_that_fails_leaves_the_report_incomplete(
    compiler_that, monkeypatch, script, reason
):
    compiler_that(script)
    monkeypatch.setattr(process, "MOST_SECONDS", 0.2 if "sleep" in script else 60)
    report = score(BEFORE, {"src/app.ts": "export const size = 2;\n"})
    assert (report.verdict, report.score) == ("incomplete", None)
    [gap] = report.unchecked
    assert reason in gap.reason


def test_a_compiler_that_dies_halfway_leaves_the_report_incomplete(monkeypatch):
    ask = process.Compiler.ask

    def ask_until_it_checks(compiler, method, **params):
        if method == "getSemanticDiagnostics":
            compiler._process.kill()
        return ask(compiler, method, **params)

    monkeypatch.setattr(process.Compiler, "ask", ask_until_it_checks)
    assert score(BEFORE, {"src/app.ts": WRONG}).verdict == "incomplete"


def test_the_timeout_ends_a_compiler_that_hangs(compiler_that):
    compiler_that("exec sleep 60")
    with pytest.raises(TimeLimitError):
        score(BEFORE, {"src/app.ts": WRONG}, timeout=1)


@pytest.fixture
def _no_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.mark.usefixtures("_no_compiler")
@pytest.mark.parametrize("after", [{"src/app.ts": WRONG}, {}, BEFORE | {"static/page.js": "1;\n"}])
def test_without_the_compiler_the_report_names_the_command(after):
    report = score(BEFORE, after)
    [gap] = report.unchecked
    assert report.verdict == "incomplete"
    assert "`rubric install typescript`" in gap.reason
    assert report.categories["constraints"] is report.categories["safety"] is None


@pytest.mark.usefixtures("_no_compiler")
def test_python_is_checked_without_the_compiler():
    before = BEFORE | {"package.json": "{}", "tsconfig.json": "{}"}
    assert score(before, before | {"app.py": "x = 1\n"}).verdict == "pass"
    mixed = score(before, before | {"app.py": "x = y\n", "src/app.ts": WRONG})
    assert [finding.rule for finding in mixed.findings] == ["hallucination.undefined-name"]


@pytest.mark.usefixtures("_no_compiler")
def test_a_project_can_opt_out_and_gets_no_full_marks_for_it():
    settings = {"pyproject.toml": '[tool.rubric]\nlanguages = ["python"]\n'}
    after = settings | {"app.py": "x = 1\n", "static/page.js": "eval(location.hash\n"}
    report = score(settings, after)
    assert (report.verdict, [gap.path for gap in report.unchecked]) == ("pass", ["static/page.js"])
    assert 100 not in report.categories.values()


def test_a_patch_cannot_opt_itself_out():
    after = {"pyproject.toml": '[tool.rubric]\nlanguages = ["python"]\n', "src/app.ts": "let (\n"}
    assert "errors.syntax" in [finding.rule for finding in score(BEFORE, after).findings]


def test_a_python_patch_loads_nothing_of_typescript():
    program = (
        "import sys, rubric; rubric.score({'a.ts': '1'}, {'a.ts': '1', 'a.py': 'x = y'});"
        "print([name for name in sys.modules if name.startswith('rubric.typescript')])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
