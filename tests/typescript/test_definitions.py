"""How a patch to TypeScript is read as edits, and what its files are for."""

from contextlib import ExitStack

import pytest

from rubric.change import edits_of, role
from rubric.model.context import Context
from rubric.sources.inputs import read_change


@pytest.fixture
def context_of():
    with ExitStack() as cleanup:
        yield lambda old, new: Context(change=read_change(old, new, cleanup), cleanup=cleanup)


def summary(context):
    return {edit.label: edit.how for edit in edits_of(context)}


def test_layout_is_not_meaning(context_of):
    old = """import {a} from './a'
type Side = 'left' | 'right'
const pick = x => ({'key': (x + 1)})
function View({n}) { if (n) return <p>one <b>two</b></p>; return new Date }
"""
    new = """import { a, } from "./a";
type Side =
  | "left"
  | "right";
const pick = (x) => ({ key: x + 1, });
function View({ n }) {
  if (n) {
    return (
      <p>
        one{" "}
        <b>two</b>
      </p>
    );
  }
  return new Date();
}
"""
    found = summary(context_of({"a.tsx": old}, {"a.tsx": new}))
    assert found == dict.fromkeys(("the imports", "Side", "pick", "View"), "same")


def test_small_differences_are_meaning(context_of):
    pairs = [
        ("-x", "+x"),
        ("a?.b", "a.b"),
        ("(a + b) * c", "a + b * c"),
        ("/a/g", "/a/"),
        ("<p>a <b /></p>", "<p>a<b /></p>"),
        ("() => { let n; }", "() => { var n; }"),
        ("() => { for (go(); ; ) {} }", "() => { for (; go(); ) {} }"),
        ("p.then(() => { a(); }, () => {})", "p.then(() => {}, () => { a(); })"),
    ]
    old, new = (
        {"a.tsx": "".join(f"const v{i} = {pair[side]};\n" for i, pair in enumerate(pairs))}
        for side in (0, 1)
    )
    assert list(summary(context_of(old, new)).values()) == ["changed"] * len(pairs)


def test_moves_renames_members_and_tests(context_of):
    old = """function pad(s: string) { return s.padEnd(8); }
const half = (n: number) => n / 2;
class Cart {
  total = () => 0;
  count() { const n = this.items.length; return n; }
}
"""
    new = """const halve = (n: number) => n / 2;
class Cart {
  total = () => 1;
  count() { const size = this.items.length; return size; }
}
interface Item { price: number }
"""
    suite = 'describe("cart", () => {\n  it("adds", () => {});\n%s});\n'
    context = context_of(
        {"a.ts": old, "a.test.ts": suite % ""},
        {
            "a.ts": new,
            "b.ts": "export function pad(s: string) { return s.padEnd(8); }\n",
            "a.test.ts": suite % '  it("counts", () => {});\n',
        },
    )
    assert summary(context) == {
        "pad": "moved",
        "halve": "renamed",
        "Cart.total": "changed",
        "Cart.count": "respelled",
        "Item": "added",
        "cart.counts": "added",
    }


def test_roles(context_of):
    roles = {
        "code": ["src/a.ts", "lib/a.cjs", "src/db.config.ts", "build/run.ts", "src/testing/a.ts"],
        "test": ["src/__mocks__/a.ts", "src/A.stories.tsx", "packages/a/test/util.ts"],
        "other": ["vite.config.ts", ".eslintrc.cjs"],
        "generated": ["dist/a.js", "dist/a.d.ts", "src/routes.gen.ts", "out/a.js", "ui/a.js"],
    }
    files = {path: "x;\n" for paths in roles.values() for path in paths}
    files["ui/a.js"] = "f(a,b);" * 1000
    change = context_of({}, files | {"out/a.js": "x;\n//# sourceMappingURL=a.js.map\n"}).change
    assert {x: role(change, x) for x in files} == {x: r for r in roles for x in roles[r]}
