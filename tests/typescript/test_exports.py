import json

import pytest
from click.testing import CliRunner

from rubric import score
from rubric.cli.snapshot import command
from rubric.model.errors import RubricError
from rubric.typescript.compiler import process
from support import write

CART = """\
export interface Options { currency: string; rush?: boolean }
export enum Size { Small, Large }
export class Cart {
  private items: string[] = [];
  add(sku: string, count = 1): { total: number } { return { total: count }; }
}
export function open(options: Options): Cart { return new Cart(); }
"""
LIBRARY = {
    "package.json": '{"name": "shop", "exports": {".": "./index.ts", "./tax": "./tax.js"}}',
    "index.ts": 'export * from "./cart";\n',
    "cart.ts": CART,
    "tax.js": "exports.rate = (country) => country.length;\n",
    "inner.ts": "export const hidden = 1;\n",
}


def snapshot(folder, files, *options):
    arguments = [str(write(folder, files)), *options]
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def api_findings(*sides, **options):
    report = score(*sides, **options)
    assert report.verdict != "incomplete", report.unchecked
    return [(x.rule, x.subject) for x in report.findings if x.family == "api"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "api.json"
    path.write_text(snapshot(tmp_path_factory.mktemp("library"), LIBRARY))
    return path


def test_snapshot_lists_what_the_entry_points_offer(stored):
    document = json.loads(stored.read_text())
    names = set(document["names"])
    assert document["version"] == 1
    assert {"npm/shop:Cart.add(2)", "npm/shop:Options.rush", "npm/shop/tax:rate"} <= names
    assert not [name for name in names if "hidden" in name or "items" in name]


def test_code_that_matches_its_snapshot_passes(stored):
    assert not api_findings(LIBRARY, LIBRARY, api_snapshot=stored)


def test_breaks_that_the_original_had_too_count(stored):
    cart = CART.replace("count = 1", "count = 2").replace("rush?", "rush")
    cart = cart.replace("Small, ", "").replace("{ total: number }", "{ sum?: number }")
    broken = LIBRARY | {"cart.ts": cart, "package.json": '{"name": "shop", "main": "index.ts"}'}
    assert set(api_findings(broken, broken, api_snapshot=stored)) == {
        ("api.changed-signature", "Options.rush"),
        ("api.changed-type", "Cart.add"),
        ("api.changed-value", "Cart.add"),
        ("api.changed-value", "Size.Large"),
        ("api.removed-name", "Size.Small"),
        ("api.removed-name", "shop/tax"),
    }


def test_break_by_the_patch_is_reported_once(stored):
    after = LIBRARY | {"cart.ts": CART.replace("open(options", "open(user: string, options")}
    assert api_findings(LIBRARY, after, api_snapshot=stored) == [("api.changed-signature", "open")]


def test_one_snapshot_holds_both_languages(tmp_path):
    files = LIBRARY | {"shop.py": "def rate(): ...\n"}
    assert {"shop:rate", "npm/shop:open"} <= set(json.loads(snapshot(tmp_path, files))["names"])
    names = json.loads(snapshot(tmp_path, files, "--package", "shop/tax"))["names"]
    assert {name.partition(":")[0] for name in names} == {"npm/shop/tax"}


def test_snapshot_stops_at_a_file_that_does_not_parse(tmp_path):
    with pytest.raises(RubricError, match=r"cannot read the API of cart\.ts"):
        snapshot(tmp_path, LIBRARY | {"cart.ts": "export function ("})


def test_snapshot_needs_the_compiler(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "installed", lambda: None)
    with pytest.raises(RubricError, match="rubric install typescript"):
        snapshot(tmp_path, LIBRARY | {"shop.py": "def rate(): ...\n"})


def test_snapshot_ends_the_compiler(tmp_path, monkeypatch):
    closed, close = [], process.Compiler.close
    monkeypatch.setattr(process.Compiler, "close", lambda self: closed.append(close(self)))
    snapshot(tmp_path, LIBRARY)
    assert len(closed) == 1


def test_public_setting_chooses_the_modules():
    settings = {"pyproject.toml": '[tool.rubric]\npublic = ["inner.ts"]\n'}
    before = LIBRARY | settings
    after = before | {"inner.ts": "export const shown = 2;\n", "tax.js": "exports.other = 1;\n"}
    assert api_findings(before, after) == [("api.removed-name", "hidden")]


def test_caller_left_behind_is_one_finding():
    before = {
        "package.json": '{"private": true}',
        "tax.ts": "export const rate = (a: number) => a;\nexport const zone = 1;\n"
        "export const code = (): string => '';\n",
        "till.ts": 'import { rate, zone, code } from "./tax";\nrate(zone);\n'
        "export const shown: string = code();\n",
    }
    tax = "export const rate = (a: number, b: number) => a * b;\nexport const code = () => 1;\n"
    findings = score(before, before | {"tax.ts": tax}).findings
    assert [(x.rule, x.path) for x in findings] == [("api.broken-caller", "till.ts")] * 3
