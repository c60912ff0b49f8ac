"""Only rubric/task interprets a prompt."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Trials send the text to a model, and the hook joins a conversation's prompts. Neither reads it.
MAY_HOLD_THE_TEXT = ("rubric/task/", "rubric/trials/", "rubric/cli/hook.py")


def nodes(word, *folders):
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        text = path.read_text("utf-8")
        for node in ast.walk(ast.parse(text)) if word in text else ():
            yield path.relative_to(ROOT).as_posix(), node


def test_nothing_else_reads_the_prompt():
    readers = {
        path
        for path, node in nodes(".prompt", "rubric", "rules")
        if isinstance(node, ast.Attribute) and node.attr == "prompt"
        if "task" in ast.unparse(node.value).lower()
    }
    assert "rubric/task/questions.py" in readers
    assert [path for path in sorted(readers) if not path.startswith(MAY_HOLD_THE_TEXT)] == []


def test_rules_and_analyses_import_only_the_package_root():
    imported = {
        node.module
        for _, node in nodes("rubric.task", "rubric/python", "rubric/typescript", "rules")
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rubric.task")
    }
    assert imported == {"rubric.task"}
