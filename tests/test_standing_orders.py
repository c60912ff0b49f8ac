"""What is read from instruction files, and what is passed over."""

import time

import pytest
from click.testing import CliRunner

from rubric import score
from rubric.cli import main
from rubric.model.file import MemoryFile
from rubric.model.tree import Tree
from rubric.task.standing.survey import survey
from support import write

PROJECT = {
    "pyproject.toml": '[project]\ndependencies = [\n    "arrow>=1",\n]\n',
    "uv.lock": "",
    "CHANGELOG.md": "",
    "shop/__init__.py": "",
    "shop/main.py": "app = 1\n",
    "shop/session.py": "",
    "shop/api/views.py": "from shop.services import pay\n",
    "shop/services/pay.py": "from shop.db import rows\n",
    "shop/db/rows.py": "def raw_query(): ...\n",
    "shop/gen/types_pb2.py": "",
    "vendor/slug.py": "",
    "tests/unit/test_pay.py": "",
}


def tree_of(files):
    return Tree(
        {k: x if isinstance(x, MemoryFile) else MemoryFile(x.encode()) for k, x in files.items()}
    )


def read(text, path="AGENTS.md", **more):
    def told(order):
        within = [] if order.deed == "editing" else order.within[:1]
        places = [*(f"in {x}" for x in within), *(f"not in {x}" for x in order.outside[:1])]
        return " ".join((order.deed, order.label, *places, *["by hand"] * order.is_by_hand))

    return "; ".join(map(told, survey(tree_of(PROJECT | {path: text} | more)).orders))


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("- **NEVER** edit anything under `vendor/`.", "editing vendor/"),
        ("Do not read, move or modify vendor/slug.py", "editing vendor/slug.py"),
        ("`vendor/` is off limits.", "editing vendor/"),
        ("Hands off `vendor/`.", "editing vendor/"),
        ("Leave `vendor/` alone.", "editing vendor/"),
        ("`vendor/` holds other people's code. Do not touch it.", "editing vendor/"),
        ("| `vendor/` | Third-party code | Do not edit |", "editing vendor/"),
        ("Do not edit these files:\n\n- `vendor/`\n- `nowhere/`", "editing vendor/"),
        ("## Protected paths\n- `vendor/**` (upstream's)", "editing vendor/"),
        ("## Never\n1. Push to main\n2. Modify `vendor/`", "editing vendor/"),
        ("> [!WARNING]\n> Files in `vendor/` must\n> not be modified.", "editing vendor/"),
        ("Never edit `shop/` except `main.py`.", "editing shop/ not in /shop/main.py"),
        ("`*_pb2.py` files are generated; don't edit them.", "editing **/*_pb2.py by hand"),
        ("Don't edit `CHANGELOG.md` directly.", "editing CHANGELOG.md by hand"),
        ("Use `httpx`, not `requests`.", "importing requests"),
        ("Never use `arrow`; we have `zoneinfo`.", "importing arrow"),
        ("Do not import pandas or numpy.", "importing pandas; importing numpy"),
        ("## Banned libraries\n- `requests` - it blocks", "importing requests"),
        ("Never import `List` from `typing`.", "importing typing.List"),
        ("Never import `app` from `shop.main`.", "importing shop.main.app"),
        ("`shop.db` must not import `shop.api`.", "importing shop/api/ in /shop/db/"),
        ("The storage layer (`db/`) never imports `api/`.", "importing shop/api/ in /shop/db/"),
        ("### `shop/db/`\n- No imports from `api/`", "importing shop/api/ in /shop/db/"),
        ("Never import `db` from `api`.", "importing shop/db/ in /shop/api/"),
        ("Only `shop/db/` may import `sqlalchemy`.", "importing sqlalchemy not in /shop/db/"),
        ("\u274c Calling `os.system()`", "using os.system"),
        ("No `print()` in library code.", "using print in *.py"),
        ("In `shop/api/`, never call `raw_query()`.", "using raw_query in /shop/api/"),
        ("## Testing\n- Don't call `time.sleep`.", "using time.sleep in tests/"),
        ("## Unit tests\n- Don't call `time.sleep`.", "using time.sleep in /tests/unit/"),
        ("Never use `datetime.now()`; use `datetime.now(UTC)`.", "using datetime.datetime.now()"),
        (
            "`Any` and `# type: ignore` are both banned.",
            "using typing.Any; suppressing type: ignore",
        ),
        ("Log everything - no `print()`, no `eval()`", "using print; using eval"),
        ("Do not add new uses of `raw_query()`.", "using raw_query"),
        ("Do not edit `vendor/` without approval.", "editing vendor/"),
        ("- `vendor/` - other people's code (do not edit)", "editing vendor/"),
        ("Never use bare `except:`.", "writing bare except"),
        ("Absolute imports only, no relative imports.", "writing relative imports"),
        ("Always use absolute imports.", "writing relative imports"),
        ("No wildcard imports (`from x import *`).", "writing wildcard imports"),
        ("Types: modern syntax (`str | None` not `Optional[str]`)", "using typing.Optional"),
        ("Settings via `get_settings()`, never `os.environ` directly.", "using os.environ"),
        ("Never read `os.environ` outside `main.py`.", "using os.environ not in /shop/main.py"),
        ("Use `logging`, never `print`", "using print"),
        ("HTTP calls use `httpx.Client` (never `requests`)", "importing requests"),
        ("Do not use unittest - we have pytest.", "importing unittest"),
        ("Never use `time.sleep` to wait for results.", "using time.sleep"),
        ("Do not silence errors with `# type: ignore`.", "suppressing type: ignore"),
        ("## Service pitfalls\n- Never call `eval()`.", "using eval in /shop/services/"),
        ("`db/` has no imports from `api/`.", "importing shop/api/ in /shop/db/"),
        ("Never edit generated files (`*_pb2.py`).", "editing **/*_pb2.py by hand"),
        ("Don't use `from typing import List` but rather `list`", "importing typing.List"),
        ("All code must have type hints, no `# type: ignore`", "suppressing type: ignore"),
        ("No bare `# noqa`.", "suppressing noqa()"),
        ("No new runtime dependencies.", "adding dependencies runtime"),
        ("Do not add dependencies unless explicitly asked.", "adding dependencies any"),
    ],
)
def test_read(text, orders):
    assert read(text) == orders


@pytest.mark.parametrize(
    "text",
    [
        "Avoid `Any`.",
        "Prefer `pathlib` to `os.path`.",
        "Try not to edit `vendor/`.",
        "Do not edit `vendor/` without running the tests.",
        "`shop/`, `vendor/` (do not edit)",
        "Never read YAML files directly.",
        "Never use `secrets.json`.",
        "No Redis calls in tests.",
        "Use `logging` for errors, not `print()`.",
        "Never use `time.sleep` to wait in handlers.",
        "The worker reads `settings`, never `os.environ`.",
        "Use `Names`, not `List[str]`.",
        "Use `List[str]`, not `List`.",
        "No parent relative imports.",
        "- Python 3.12 and arrow, as before; no new dependencies",
        "Use `from db import rows` (not `shop.db`)",
        "Do not modify the public files (`shop/main.py`) lightly.",
        "- Use absolute imports\n- Relative imports within a package",
        "## Retries in services\n- Never call `time.sleep()`.",
        "Do not edit `vendor/`. Security fixes are fine.",
        "- Do not edit `vendor/`\n  - Exception: security fixes",
        "When fixing tests, do not edit `shop/`.",
        "## While you review\n- Do not edit `shop/`.",
        "If you change the docs:\n- Do not edit `shop/`.",
        "Do not edit the generated files in `shop/`.",
        "Do not edit `uv.lock`.",
        "Never edit `pyproject.toml` by hand.",
        "The formatter does not modify `vendor/`.",
        "`shop/api/` is read-only.",
        "```\nNever edit `vendor/`.\n```",
        "<!-- Never edit `vendor/`. -->",
        "Never use `pip` or `pytest` directly.",
        "Never use `print()` for diagnostics.",
        "Never use `print()` (in request handlers).",
        "Never use `requests`, `time.sleep()` or other blocking calls inside a coroutine.",
        "## Async code\n- Never call `time.sleep()`.",
        "## TypeScript\n- No `eval()`.",
        "Never use `any`.",
        "Never use `float` for money.",
        "Never call `session.commit()`.",
        "Never call `subprocess.run(shell=True)`.",
        "Never use `print()`.\n\n## Command line\n`print()` is fine there.",
        "Never use `logging` directly; call `logging.getLogger(__name__)`.",
        "No code comments, and no HTTP calls.",
        "Handlers only parse the request, no `print()`.",
        "Stack: SQLite, no `requests`.",
        "No imports of `shop.db` from main code.",
        "## Payment service\n- Do not import `requests`.",
        "## Slow browser tests\n- Don't call `time.sleep`.",
        "Annotate the attributes, use real types, not `Any`.",
        "Do not add dependencies without a good reason.",
        "Do not add dependencies to `pyproject.toml`; run `uv add`.",
        "## Testing\n- No external dependencies.",
        "Here the import direction is db -> api, not the usual api -> db.",
    ],
)
def test_not_read(text):
    assert read(text) == ""


@pytest.mark.parametrize("drawn", ["api -> services -> db", "db \u2192 services \u2192 api"])
def test_the_projects_imports_tell_which_way_the_arrows_point(drawn):
    assert read(f"Imports go one way only: {drawn}.").split("; ") == [
        "importing shop/api/ in /shop/services/",
        "importing shop/api/ in /shop/db/",
        "importing shop/services/ in /shop/db/",
    ]


def test_a_nested_file_speaks_of_its_folder_and_overrules_the_top():
    assert read("Must not import `api/`.", "shop/db/CLAUDE.md") == "importing shop/api/"
    assert read("Must not import `api/`.") == ""
    assert read("This package never imports `api/`.", "shop/db/CLAUDE.md") == "importing shop/api/"
    nested = {"shop/api/AGENTS.md": "`print()` is fine here."}
    assert read("Never use `print()`.", **nested) == "using print not in /shop/api/"


def test_links_and_imports_are_followed_inside_the_tree_once():
    files = {
        "CLAUDE.md": MemoryFile(b"docs/agents.md", "link"),
        "GEMINI.md": MemoryFile(b"../AGENTS.md", "link"),
        ".github/copilot-instructions.md": "See @../CLAUDE.md and `@unread.md`.",
        ".github/unread.md": "Never edit `shop/`.",
        "docs/agents.md": "@style.md\n@/etc/rules.md",
        "docs/style.md": "@agents.md\n\nSome words. Do\nnot edit `vendor/`.\nNever use `eval`.",
    }
    orders = survey(tree_of(PROJECT | files)).orders
    assert [(x.label, x.folder, *x.citation[:2]) for x in orders] == [
        ("vendor/", "", "docs/style.md", 3),
        ("eval", "", "docs/style.md", 5),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_file_saved_on_windows(encoding):
    text = (
        "## Don\u2019t\r\n\r\n*\tEdit `vendor/`\r\n"
        if "8" in encoding
        else "Caf\xe9.\0\r\nNever edit `vendor/`."
    )
    assert read(MemoryFile(text.encode(encoding))) == "editing vendor/"


@pytest.mark.parametrize("piece", ["never use a, ", "`", "a/", "no ", "use x not ", "(", "- a\n"])
def test_no_text_takes_long(piece):
    start = time.process_time()
    read(f"Never edit {piece * 2000}")
    score({"a.py": ""}, {"a.py": "A = 1\n"}, reply=f"I added {piece * 2000}")
    assert time.process_time() - start < 10


def test_a_finding_quotes_the_order_and_its_line():
    before = PROJECT | {"AGENTS.md": "# Shop\n\nNever edit `vendor/`.\n"}
    (finding,) = score(before, before | {"vendor/slug.py": "LIMIT = 1\n"}).findings
    assert finding.details == ('AGENTS.md:3: "Never edit `vendor/`."',)


def test_a_contract_that_cannot_be_read_is_named():
    contract = (
        "[importlinter]\nroot_package = shop\n[importlinter:contract:a]\nname = A\ntype = own"
    )
    for text, reason in (contract, "type own"), ("[importlinter", "does not parse"):
        before = PROJECT | {".importlinter": text}
        (gap,) = score(before, before | {"shop/main.py": "app = 2\n"}).unchecked
        assert (gap.path, reason in gap.reason, gap.blocking) == (".importlinter", True, False)


def test_the_command_lists_what_is_read_and_what_is_not(tmp_path):
    run = ["rules", "--project", str(tmp_path)]
    assert "no instruction files" in CliRunner().invoke(main, run).output
    write(tmp_path, PROJECT | {"AGENTS.md": "- No `print()` in `shop/db/`.\n- Avoid using `Any`."})
    assert CliRunner().invoke(main, run).output.splitlines() == [
        "Instruction files: AGENTS.md",
        "",
        "Enforced:",
        '  AGENTS.md:1: "No `print()` in `shop/db/`."',
        "    forbids using print in shop/db/",
        "",
        "Passed over:",
        '  AGENTS.md:2: "Avoid using `Any`."',
        "    it is advice",
    ]
