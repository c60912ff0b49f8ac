"""How projects of different shapes are read."""

import json
from contextlib import ExitStack

import pytest

from rubric import Patch, score
from rubric.model.context import Context
from rubric.sources.inputs import read_change
from rubric.typescript import (
    declared_for,
    diagnostics_of,
    entry_points,
    executables,
    importers,
    module_path,
    package_for,
    project_of,
    reached_sources,
)
from rubric.typescript.semantic import file_system, program


def written(files):
    return {k: v if isinstance(v, str) else json.dumps(v, indent=1) for k, v in files.items()}


@pytest.fixture
def side_of():
    with ExitStack() as cleanup:

        def make(files, edits=None):
            after = {k: v for k, v in (files | (edits or {})).items() if v is not None}
            change = read_change(written(files) if edits else {}, written(after), cleanup)
            return Context(change=change, cleanup=cleanup).after

        yield make


def test_entry_points_lead_from_built_files_to_their_sources(side_of):
    exports = {
        ".": {"types": "./made/index.d.ts", "default": "./made/index.js"},
        "./extra": {"import": {"default": "./dist/esm/extra/index.mjs"}},
        "./tools/*": "./made/tools/*.js",
        "./tools/own": None,
    }
    sources = ["code/index.ts", "src/extra/index.tsx", "code/tools/a.ts", "code/tools/own.ts"]
    side = side_of(
        {
            "package.json": {"name": "kit", "exports": exports, "bin": "made/tools/own.js"},
            "tsconfig.json": '{"compilerOptions": {"outDir": "made", /**/ "rootDir": "code",},}',
            **dict.fromkeys(sources, ""),
        }
    )
    package = package_for(side, sources[0])
    assert entry_points(package) == dict(zip([".", "./extra", "./tools/a"], sources, strict=False))
    assert executables(package) == {"kit": "code/tools/own.ts"}


@pytest.mark.parametrize(
    "root",
    [
        {"package.json": {"workspaces": ["packages/*"]}},
        {"package.json": {"workspaces": {"packages": ["packages/**"]}}},
        {"pnpm-workspace.yaml": "packages:\n  # all\n  - 'packages/*'\ncatalog:\n  a: 1\n"},
    ],
)
def test_a_workspace_member_is_read_from_its_source(side_of, root):
    app = "packages/app/main.ts"
    side = side_of(
        root
        | {
            "packages/kit/package.json": {"name": "@shop/kit", "main": "dist/index.js"},
            "packages/kit/src/index.ts": "export const one = 1;",
            "packages/app/package.json": {"name": "app", "dependencies": {"@shop/kit": "*"}},
            app: 'import { one, two } from "@shop/kit";',
        }
    )
    assert declared_for(side, app)["@shop/kit"].line == 4
    assert importers(side, "packages/kit/src/index.ts") == [app]
    assert [x.node.code for x in diagnostics_of(project_of(side).source(app))] == ["two"]


@pytest.mark.parametrize(
    ("specifier", "path"),
    [
        ("./a.js", "src/a.ts"),
        (".", "src/index.ts"),
        ("@/a", "src/a.ts"),
        ("src/a", "src/a.ts"),
        ("#own/a", "src/a.ts"),
        ("./look.css?inline", "src/look.css"),
        ("./b", None),
        ("path", None),
    ],
)
def test_specifiers_lead_to_files(side_of, specifier, path):
    side = side_of(
        {
            "package.json": {"imports": {"#own/*": "./dist/*.js"}},
            "tsconfig.json": {"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}},
            **dict.fromkeys(["src/a.ts", "src/index.ts", "src/look.css", "path.ts"], ""),
        }
    )
    assert module_path(side, "src/main.ts", specifier) == path


LIBRARY = "export function a(x: number): void {\n  x;\n}\nexport function b() {}\n"


@pytest.mark.parametrize(
    ("edited", "reached"),
    [
        (LIBRARY.replace("x: number", "x: string"), ["direct.ts", "lib/index.ts", "renamed.ts"]),
        (LIBRARY.replace("  x;", "  x + 1;"), []),
        (None, ["direct.ts", "lib/index.ts", "other.ts", "renamed.ts"]),
    ],
)
def test_a_change_reaches_the_users_of_its_names(side_of, edited, reached):
    files = {
        "lib/tools.ts": LIBRARY,
        "lib/index.ts": 'export { a as first, b } from "./tools";',
        "direct.ts": 'import { a } from "./lib/tools.js";',
        "renamed.ts": 'import { first } from "./lib";',
        "other.ts": 'import { b } from "./lib";',
        "apart.ts": "const tools = 1, a = 2;",
    }
    side = side_of(files, {"lib/tools.ts": edited})
    assert sorted({x.path for x in reached_sources(side)} - {"lib/tools.ts"}) == reached


def codes(side, path):
    return [x.code for x in diagnostics_of(project_of(side).source(path))]


def test_a_file_is_checked_by_the_reference_that_takes_it_in(side_of):
    side = side_of(
        {
            "tsconfig.json": {"files": [], "references": [{"path": "tsconfig.web.json"}]},
            "tsconfig.base.json": {},
            "tsconfig.web.json": {"extends": "@shop/settings/strict", "include": ["src"]},
            "settings/package.json": {"name": "@shop/settings"},
            "settings/strict.json": {"compilerOptions": {"noUnusedLocals": True}},
            "src/app.ts": "const idle = 1;\nexport const same = (x) => x;",
        }
    )
    assert codes(side, "src/app.ts") == [6133]


def test_a_jsconfig_gives_aliases_and_asks_for_checks(side_of):
    options = {"checkJs": True, "strict": True, "paths": {"~/*": ["./lib/*"]}}
    files = {"jsconfig.json": {"compilerOptions": options}, "lib/one.js": "export const one = 1;"}
    side = side_of(
        files | {"app.js": 'import { one } from "~/one";\nexport const f = (x) => one();'}
    )
    assert sorted(codes(side, "app.js")) == [2349, 7006]


def test_a_large_workspace_gives_the_compiler_only_the_packages_at_issue(side_of, monkeypatch):
    for module in program, file_system:
        monkeypatch.setattr(module, "MANY_FILES", 1)
    files = {"package.json": {"workspaces": ["*"]}, "tsconfig.json": {}}
    for name, code in {
        "app": 'import { one } from "kit";\none.trim();',
        "kit": 'export * from "../core/index";',
        "core": "export const one = 1;",
        "apart": "export {};",
    }.items():
        files |= {f"{name}/package.json": {"name": name}, f"{name}/index.ts": code}
    side = side_of(files)
    assert codes(side, "app/index.ts") == [2339]
    assert program.program_for(side, "app/index.ts").roots == ["app/index.ts"]
    assert file_system._needed(side, frozenset({"app"})) == {"app", "kit", "core"}


def test_a_linked_and_built_member_is_still_read_from_its_source(tmp_path):
    files = {
        ".gitignore": "dist\nnode_modules",
        "package.json": {"workspaces": ["kit"], "dependencies": {"kit": "*"}},
        "kit/package.json": {"name": "kit", "version": "1.0.0", "types": "dist/index.d.ts"},
        "kit/dist/index.d.ts": "export const stale: number;",
        "kit/src/index.ts": "export const fresh = 1;",
    }
    for path, text in written(files).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/kit").symlink_to("../kit")
    patch = '--- /dev/null\n+++ b/app.ts\n@@ -0,0 +1 @@\n+export { fresh, stale } from "kit";\n'
    found = [x for x in score(tmp_path, Patch(patch)).findings if x.family == "hallucination"]
    assert [x.subject for x in found] == ["kit.stale"]


@pytest.mark.parametrize(
    ("path", "code", "verdict"),
    [
        ("app.js", "// @flow\nexport const f = (x: ?number) => x;", "pass"),
        ("static/app.js", "{% load static %}\nconst a = 1;", "pass"),
        ("templates/app.js", "const rows = {{ rows|tojson }};", "pass"),
        ("app.js", "export const a = <p style={{ top: 1 }}>a & b</p>;", "pass"),
        ("app.js", 'require("fs").chmodSync("a", 0600);', "pass"),
        ("words_de.ts", '<?xml version="1.0"?>\n<TS></TS>', "pass"),
        ("app.js", "export const f = (x: number) => x;", "fail"),
    ],
)
def test_only_javascript_must_parse_as_javascript(path, code, verdict):
    assert score({}, {path: code}).verdict == verdict


def test_a_patch_cannot_call_broken_code_flow():
    report = score({"app.js": "const a = 1;"}, {"app.js": "// @flow\nconst a = ;"})
    assert report.verdict == "fail"


def test_settings_alone_are_judged_without_the_compiler(monkeypatch):
    monkeypatch.setattr("rubric.typescript.compiler.process.installed", lambda: None)
    before = {
        "tsconfig.json": {"compilerOptions": {"strict": True}},
        "package.json": {},
        "a.ts": "",
    }
    after = before | {"tsconfig.json": {}, "package.json": {"dependencies": {"expresss": "4"}}}
    report = score(written(before), written(after))
    assert {x.rule for x in report.findings} == {
        "types.loosened",
        "hallucination.unverified-package",
    }
    assert report.unchecked == ()


def test_packages_that_are_not_installed_are_listed_once():
    before = written({"package.json": {"dependencies": {"kit": "1", "zod": "3", "idle": "1"}}})
    report = score(before, before | dict.fromkeys(["a.ts", "b.ts"], 'import "kit";\nimport "zod";'))
    [gap] = report.unchecked
    assert gap.reason.endswith("not installed were not checked: kit, zod")
    assert not gap.blocking


def test_the_binary_lock_file_of_bun_is_no_script():
    report = score({}, {"bun.lockb": "#!/usr/bin/env bun\nbun-lockfile-format-v0\n"})
    assert report.unchecked == ()


@pytest.mark.parametrize(
    ("config", "gaps"),
    [('{"compilerOptions": {"strict": true}', ["tsconfig.json"]), ("// Defaults.\n{ }\n", [])],
)
def test_a_tsconfig_that_cannot_be_read_is_listed(config, gaps):
    before = {"tsconfig.json": config}
    report = score(before, before | {"a.ts": "export const name: string = null;\n"})
    assert [gap.path for gap in report.unchecked] == gaps
