"""What is read from a prompt about a TypeScript project."""

import pytest

from rubric.change.globs import path_matcher
from rubric.model.settings import Settings
from rubric.sources.memory import read_mapping
from rubric.task.names import TESTS
from rubric.task.reading import read_tasks

TREE = {
    "package.json": "{}",
    "src/tab.ts": "export class Tab {\n  async settle(tip: number): Promise<void> {\n  }\n}\n",
    "src/users.ts": "export const loadUser = async () => {};\n",
    "src/Menu.tsx": "export default function Menu() {}\n",
    "src/app/[id]/page.tsx": "",
    "src/app/(shop)/cart.tsx": "",
}


@pytest.mark.parametrize(
    ("prompt", "field", "value"),
    [
        ("Fix `Tab.settle`.", "symbols", ("Tab.settle",)),
        ("Add a formatTotal function to tab.ts.", "symbols", ("formatTotal",)),
        ("Don't touch loadUser or the Menu component.", "protected_symbols", ("loadUser", "Menu")),
        ("Only modify tab.ts and its spec.", "allowed_paths", ("/src/tab.ts", *TESTS)),
        ("Keep the signature of loadUser unchanged.", "frozen_signatures", ("loadUser",)),
        ("Don't change the exported types.", "keep_api", True),
        ("Don't add anything to package.json.", "no_new_dependencies", True),
        ("Use only Node built-ins.", "no_new_dependencies", True),
        ("Run prettier on the project.", "kind", "formatting"),
        ("Convert the project to TypeScript.", "kind", "refactor"),
        ("loadUser throws when the id is empty.", "kind", "fix"),
        ("Do not touch src/app/[id]/page.tsx.", "protected_paths", ("/src/app/[id]/page.tsx",)),
        ("Only change files in src/app/(shop).", "allowed_paths", ("/src/app/(shop)/",)),
        ("Leave `app/(shop)/cart.tsx` alone.", "protected_paths", ("/src/app/(shop)/cart.tsx",)),
    ],
)
def test_reading(prompt, field, value):
    task, _ = read_tasks(prompt, Settings(), read_mapping(TREE))
    assert getattr(task, field) == value


def test_brackets_in_a_path_may_be_a_name_or_a_set():
    matches = path_matcher(["/app/[id]/", "*.py[co]"])
    assert all(map(matches, ["app/[id]/page.tsx", "a.pyc"]))
    assert not matches("app/[slug]/page.tsx")
