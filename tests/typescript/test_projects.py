"""How projects of different shapes are read."""

import json
from contextlib import ExitStack

import pytest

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
