"""TypeScript and JavaScript in a reply are placed as Python is."""

from contextlib import ExitStack

import pytest

from rubric import PatchError
from rubric.sources.inputs import read_change
from rubric.sources.memory import read_mapping
from rubric.sources.patches import read_reply

IMPORT = 'import { sum } from "./numbers.js";\n'
TOTAL = "export function total(prices: number[]) {\n  return sum(prices.slice(1));\n}\n"
BETTER = "export function total(prices: number[]) {\n  return sum(prices);\n}\n"
HALF = "export const half = (n: number) => `\nconst total = ${n / 2}`;\n"
CART = f"{IMPORT}\nconst TICK = /[`]/;\n\n/** In cents. */\n{TOTAL}\n// Rounded later.\n{HALF}"
RING = "  async ring(): Promise<void> {\n    await this.bell();\n  }\n"
TILL = f"export class Till {{\n  private open = false;\n\n{RING}\n  close() {{}}\n}}\n"
TREE = {"src/cart.ts": CART, "src/till.ts": TILL, "README.md": "Shop\n"}
NEW_CART = CART.replace(TOTAL, BETTER)
PLAIN = "function twice(n) {\n  return n * 2\n}\nmodule.exports = { twice }\n"
TYPED = "export function twice(n: number): number {\n  return n * 2;\n}\n"


def fenced(body, language="ts"):
    return f"```{language}\n{body}```\n"


def applied(text, tree=TREE, **options):
    return read_reply(text).apply(read_mapping(tree), **options)


def texts(change):
    return {file.path: change.after.text(file.path) for file in change.files}


@pytest.mark.parametrize(
    "text",
    [
        *(fenced(BETTER, language) for language in ("ts", "typescript", "tsx", "js", "")),
        fenced(NEW_CART),
        fenced(f"// src/cart.ts\n{NEW_CART}"),
        f"**src/cart.ts**\n{fenced(BETTER)}Then run:\n" + fenced("npm test\n", ""),
        f"In `src/cart.ts`:\n{fenced(BETTER)}Try:\n" + fenced("console.log(total([1]));\n"),
    ],
)
def test_a_function_replaces_its_namesake(text):
    assert texts(applied(text)) == {"src/cart.ts": NEW_CART}


def test_a_method_replaces_its_namesake():
    block = "async ring(): Promise<void> {\n  this.open = true;\n}\n"
    new = TILL.replace("await this.bell();", "this.open = true;")
    assert texts(applied(fenced(block))) == {"src/till.ts": new}


def test_imports_and_helpers_come_along():
    wider, other = IMPORT.replace("sum", "round, sum"), 'import os from "node:os";\n'
    helper = "const RATE = 2;\n"
    new = CART.replace(IMPORT, wider + other).replace("/**", f"{helper}\n/**")
    change = applied(fenced(f"{wider}{other}\n{helper}\n{BETTER}"))
    assert texts(change) == {"src/cart.ts": new.replace(TOTAL, BETTER)}


@pytest.mark.parametrize(
    "text", [f"src/cart.ts\n{fenced('  return sum(prices);' + chr(10))}", fenced(TYPED), BETTER]
)
def test_what_cannot_be_placed_is_refused(text):
    with pytest.raises(PatchError, match=r"part of the file|no path|cannot be read"):
        applied(text)


@pytest.mark.parametrize("heading", ["", "lib/twice.ts\n"])
@pytest.mark.parametrize("others", [{}, {"README.md": "Numbers\n"}])
def test_typescript_takes_the_place_of_javascript(heading, others):
    text = heading + fenced(TYPED)
    change = applied(text, {"lib/twice.js": PLAIN} | others, single_file=not others)
    assert [(x.old_path, x.status) for x in change.files] == [("lib/twice.js", "renamed")]
    assert texts(change) == {"lib/twice.ts": TYPED}


def test_a_converted_file_is_one_file(tmp_path):
    (tmp_path / "old.js").write_text(PLAIN)
    (tmp_path / "new.ts").write_text(TYPED)
    with ExitStack() as cleanup:
        for sides in (
            (tmp_path / "old.js", tmp_path / "new.ts"),
            ({"new.js": PLAIN}, {"new.ts": TYPED}),
        ):
            files = read_change(*sides, cleanup).files
            assert [(x.old_path, x.path) for x in files] == [("new.js", "new.ts")]
