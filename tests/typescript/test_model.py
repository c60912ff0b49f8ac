"""The questions that TypeScript's rules ask."""

import ast
import re
from contextlib import ExitStack

import pytest

from rubric.model.context import Context
from rubric.sources.inputs import read_change
from rubric.typescript import (
    callee,
    conditions,
    constant,
    diagnostics_of,
    imports_in,
    library_name,
    project_of,
    type_of,
)
from support import ROOT


@pytest.fixture
def side_of():
    with ExitStack() as cleanup:

        def make(files, before=None):
            change = read_change(before or {}, files, cleanup)
            return Context(change=change, cleanup=cleanup).after

        yield make


def probed(source):
    """Return each call of `probe` as its expression and the literal that is expected of it."""
    calls = [x for x in source.nodes("CallExpression") if x.expression.text == "probe"]
    assert calls
    return [(x.arguments[0], ast.literal_eval(x.arguments[1].code)) for x in calls]


def test_library_names_follow_imports_variables_and_annotations(side_of):
    code = """
        import cp, { exec as run } from "node:child_process";
        import * as files from "node:fs/promises";
        import { promisify } from "util";
        import type { Pool } from "pg";
        import { client, connect } from "./client.js";
        const { spawn } = require("child_process");
        const later = promisify(run);
        class Store {
          private cache;
          constructor(private readonly pool: Pool) { this.cache = new Map(); }
          find() { probe(this.pool.query, "pg.Pool().query"); probe(this.cache.get, "Map().get"); }
        }
        probe(cp.exec, "child_process.exec");
        probe(later, "child_process.exec");
        probe(spawn, "child_process.spawn");
        probe(files["rm"], "fs.promises.rm");
        probe(globalThis.eval, "eval");
        probe(client.get, "axios.create().get");
        probe(connect().post, "axios.create().post");
        probe((await import("node:vm")).Script, "vm.Script");
        function own(fetch) { probe(fetch, None); probe(/a/.exec, None); }
    """
    client = """
        import axios from "axios";
        export const client = axios.create();
        export function connect() { return client; }
    """
    source = project_of(side_of({"app.ts": code, "client.ts": client})).source("app.ts")
    assert [library_name(x) for x, _ in probed(source)] == [name for _, name in probed(source)]


def test_constants_follow_variables_objects_and_imports(side_of):
    code = """
        import { LIMITS, Mode } from "./limits";
        const base = "/v1", options = { ...LIMITS, waits: 2 * 1_000 }, { waits } = options;
        let tries = 3, count = 0;
        count++;
        probe(`${base}/users`, "/v1/users");
        probe(options.most, 5);
        probe(waits, 2000);
        probe(tries, 3);
        probe(count, None);
        probe(Mode.Fast, "fast");
        probe(0x10, 16);
        function run(limit = 4) { probe(limit, None); }
    """
    limits = 'export const LIMITS = { most: 5 } as const;\nexport enum Mode { Fast = "fast" }'
    source = project_of(side_of({"app.ts": code, "limits.ts": limits})).source("app.ts")
    assert [constant(x) for x, _ in probed(source)] == [value for _, value in probed(source)]


def test_constants_heed_assignments_to_properties(side_of):
    code = """
        import { LIMITS } from "./limits";
        const options = { tries: 3, wait: 10, deep: { most: 1 }, gone: 1, kept: 7 };
        probe(options.tries, 3);
        options.tries = 0;
        options.added = 2;
        if (process.env.SLOW) options.wait = 99;
        options.deep.most += 1;
        delete options.gone;
        const copy = { ...options }, { tries } = options;
        probe(options.tries, 0);
        probe(copy.added, 2);
        probe(tries, 0);
        probe(options.wait, None);
        probe(options.deep.most, None);
        probe(options.gone, None);
        probe(options.kept, 7);
        probe(LIMITS.most, None);
    """
    limits = "export const LIMITS = { most: 5 };\nexport function lift() { LIMITS.most = 9; }"
    source = project_of(side_of({"app.ts": code, "limits.ts": limits})).source("app.ts")
    assert [constant(x) for x, _ in probed(source)] == [value for _, value in probed(source)]


@pytest.mark.parametrize(
    ("name", "library", "importing"),
    [
        ("lib.ts", "export class Box { open() {} }", 'import { Box } from "./lib";'),
        (
            "lib.js",
            "class Box { open() {} }\nexports.Box = Box;",
            'const { Box } = require("./lib");',
        ),
    ],
)
def test_a_call_leads_to_its_function_in_another_file(side_of, name, library, importing):
    app = name.replace("lib", "app")
    side = side_of({app: f"{importing}\nconst box = new Box();\nbox.open();", name: library})
    function = callee(project_of(side).source(app).nodes("CallExpression")[-1])
    assert (function.path, function.definition_name) == (name, "Box.open")


def test_positions_count_characters_and_comments_are_told_from_strings(side_of):
    code = '#!/usr/bin/env node\nconst a = "🙂 // no", b = /\\/* no/; /* 🙂 */ missing(); // yes\n'
    source = project_of(side_of({"app.ts": code})).source("app.ts")
    assert [x.code for x in source.comments] == ["/* 🙂 */", "// yes"]
    [error] = diagnostics_of(source)
    hit = error.node.hit(subject="", message="")
    assert code.splitlines()[hit.line - 1][slice(*hit.span)] == "missing"


def test_jsdoc_gives_types_and_no_nodes(side_of):
    code = "/** @param {string} name\n * @returns {number} */\nfunction f(name) { return 1; }"
    source = project_of(side_of({"app.js": code})).source("app.js")
    [function] = source.nodes("FunctionDeclaration")
    assert (function.type, function.body.kind) == (None, "Block")
    assert type_of(function.parameters[0].name).text == "string"


def test_each_side_is_checked_with_its_own_files(side_of):
    app = {"app.ts": 'import { a } from "./old";\nimport { b } from "./new";\nexport { a, b };'}
    after = side_of(
        app | {"new.ts": "export const b = 1;"}, app | {"old.ts": "export const a = 1;"}
    )
    for side, line in (after, 1), (after.context.before, 2):
        assert [x.node.line for x in diagnostics_of(project_of(side).source("app.ts"))] == [line]


def test_nodes_types_are_at_hand_without_node_modules(side_of):
    code = 'import { readFile } from "node:fs/promises";\nreadFile("a", "utf8"), new Map();'
    source = project_of(side_of({"app.ts": code})).source("app.ts")
    assert type_of(source.nodes("CallExpression")[0]).text == "Promise<string>"
    assert diagnostics_of(source) == []


def test_imports_for_types_are_told_apart(side_of):
    code = """
        import type { A } from "a"; import { type B } from "b"; export type { C } from "c";
        import D, { type E } from "d"; import "e"; export * from "f"; require("g");
    """
    found = imports_in(project_of(side_of({"app.ts": code})).source("app.ts"))
    assert [x.is_for_types for x in found] == [True] * 3 + [False] * 4


def test_conditions_include_guards_that_leave(side_of):
    code = "function f(a, b, c) { if (!a || b) throw 1; if (c) { here(); } }"
    [call] = project_of(side_of({"app.js": code})).source("app.js").nodes("CallExpression")
    assert [(x.code, holds) for x, holds in conditions(call)] == [
        ("c", True),
        ("a", True),
        ("b", False),
    ]


def test_every_kind_that_the_source_names_exists(side_of):
    kinds = project_of(side_of({"app.ts": ""})).source("app.ts").grammar.kinds.values()
    endings = "Expression|Statement|Declaration|Keyword|Token|Literal|Clause|Pattern|Assignment"
    for path in (*ROOT.glob("rubric/typescript/**/*.py"), *ROOT.glob("rules/*/typescript/*.py")):
        named = re.findall(rf'"([A-Z]\w+(?:{endings}))"', path.read_text("utf-8"))
        assert set(named) <= set(kinds), path
