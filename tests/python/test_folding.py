"""A long file is parsed a body at a time, and nobody who reads it can tell."""

import ast
import operator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rubric
from rubric import score
from rubric.model.file import MemoryFile
from rubric.model.limits import MAX_COMPILED_BYTES
from rubric.python.syntax import folding
from rubric.python.syntax.source import Source
from support import rules_of

FOLDED = {
    "a string at the margin": 'def f():\n    a = """\ndef g():\n    b\n"""\n    return a\n',
    "commented quotes": 'def f():\n    a = 1  # """\n    return a\ndef g():\n    a\n    b  # """\n',
    "a comment at the margin": "def f():\n    a = 1\n# b = 2\n    return a\n# after\n\nc = 3\n",
    "a backslash": "def f():\n    a = 1 + \\\n2\n    return a\n",
    "a long header": "def f(\n    a,  # first:\n    b,\n) -> int:\n    a += 1\n    return b\n",
    "tabs": "class A:\n\tdef f(self):\n\t\ta = 1\n\t\treturn a\n\tb = 2\n",
    "wide characters": "def f():\n    a = 1\n    return 'größe 😀'  # é\n",
    "a last semicolon": "def f():\n    a = 1\n    return a;\n",
    "no last newline": "if a:\n    async def f():\n        await a\n        return a",
    "stubs": "class A:\n    def f(self): ...\n    @b\n    def g(self):\n        a\n        b\n",
    "newer syntax": 'def f[T](a: T):\n    type B = list[T]\n    return f"{a["b"]}"\n',
}
MISLEADING = {
    "a bracket at the margin": "def f():\n    a = 1\n    return g(\na,\n)\n",
    "a colon": "def f(\n    a:\n        int,\n        b\n):\n    a\n    b\n",
    "a form feed": "def f():\n    a = 1\n    b = 2\n\f    return a\n",
}
OWN_FILES = sorted(Path(rubric.__file__).parent.glob("python/semantic/*.py"))[::4]
PADDING = "".join(
    f"def pad_{n}(a):\n    b = a + {n}\n    return {'b + ' * 30}b\n" for n in range(40)
)


def source_of(text, **options):
    return Source.of(MemoryFile(text.encode()), **options)


def assert_alike(text):
    folded, whole = source_of(text), source_of(text, whole=True)
    assert ast.dump(folded.tree, include_attributes=True) == ast.dump(
        whole.tree, include_attributes=True
    )
    fresh, kinds = source_of(text), (ast.Name, ast.Return, ast.FunctionDef, ast.ClassDef)
    places = [
        [(x.lineno, x.col_offset, source.definition_name(x)) for x in source.nodes(*kinds)]
        for source in (fresh, whole)
    ]
    assert places[0] == places[1]
    return folded


@pytest.fixture
def parsed_texts(monkeypatch):
    texts, parse = [], folding.parse_text
    monkeypatch.setattr(folding, "parse_text", lambda text: texts.append(text) or parse(text))
    return texts


@pytest.mark.parametrize("text", FOLDED.values(), ids=FOLDED)
@pytest.mark.usefixtures("every_body_folded")
def test_the_nodes_are_those_of_one_whole_parse(text):
    assert assert_alike(text).is_folded


@pytest.mark.parametrize("text", MISLEADING.values(), ids=MISLEADING)
@pytest.mark.usefixtures("every_body_folded")
def test_code_that_indentation_does_not_explain_is_parsed_whole(text):
    assert not assert_alike(text).is_folded


@pytest.mark.parametrize("path", OWN_FILES, ids=lambda path: path.name)
def test_real_files(path):
    assert_alike(path.read_text("utf-8"))


@pytest.mark.parametrize(
    "read",
    [
        *(len, list, tuple),
        *(lambda x: [*x], lambda x: x[::-1], lambda x: [*reversed(x)]),
        *(lambda x: operator.add([0], x), lambda x: operator.add(x, [0]), lambda x: x.index(x[1])),
    ],
)
def test_a_folded_body_reads_as_a_list(read):
    function = source_of(PADDING).tree.body[0]
    assert read(function.body) == read([function.body[0], function.body[1]])


def test_threads_get_the_same_nodes():
    source = source_of(PADDING)
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: [x.body[0] for x in source.tree.body], range(8)))
    assert all(each == seen[0] for each in seen)
    assert [source.parent(x) for x in seen[0]] == source.tree.body


def test_a_name_is_found_however_it_is_spelled():
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "eval")
    source = source_of(PADDING.replace("b = a + 7\n", f"b = {wide}(a)\n"))
    assert [source.definition_name(x) for x in source.named(["eval"], ast.Call)] == ["pad_7"]


@pytest.mark.parametrize("path", ["shop.py", "tests/test_shop.py"])
def test_scoring_parses_no_untouched_function(path, parsed_texts):
    text = PADDING.replace("pad_", "test_pad_") if "test" in path else PADDING
    score({path: text}, {path: text.replace("b = a + 7\n", "b = int(a) + 7\n")})
    assert any("int(a) + 7" in each for each in parsed_texts)
    assert not any("b = a + 20\n" in each for each in parsed_texts)


def test_a_lost_import_is_found_in_an_untouched_function():
    text = PADDING.replace("b = a + 20\n", "b = os.getcwd()\n")
    report = score(f"import os\n{text}", text)
    assert "hallucination.undefined-name" in rules_of(report.findings)


@pytest.mark.parametrize("copies", [1, MAX_COMPILED_BYTES // len(PADDING) + 1])
def test_a_syntax_error_in_an_edited_body_is_found(copies):
    text = PADDING * copies
    [finding] = score(text, text.replace("b = a + 7\n", "b = a +\n", 1)).findings
    assert (finding.rule, finding.line) == ("errors.syntax", 23)


def test_a_changed_file_with_an_old_syntax_error_is_unchecked():
    text = PADDING.replace("b = a + 20\n", "print a\n")
    report = score(text, text.replace("b = a + 7\n", "b = a\n"))
    assert report.verdict == "incomplete"
    assert "does not parse" in report.unchecked[0].reason


def test_a_broken_class_in_another_file_is_not_said_to_lack_a_member():
    members = "    print size\n" + "".join(f"    field_{n} = {n}\n" for n in range(20))
    old = {"legacy.py": f"{PADDING}class Box:\n{members}"}
    new = old | {"shop.py": "from legacy import Box\n\nprint(Box().field_3)\n"}
    report = score(old, new)
    assert report.verdict == "pass"
    assert not [x for x in report.findings if x.family == "hallucination"]


def test_a_syntax_error_is_new_in_a_file_that_had_only_newer_syntax():
    text = PADDING.replace("b = a + 20\n", "type B = int\n")
    report = score(text, text.replace("b = a + 7\n", "b = a +\n"))
    assert "errors.syntax" in rules_of(report.findings)


def test_an_old_fault_in_a_class_body_is_not_blamed_on_a_patch_that_only_adds():
    fields = "".join(f"    field_{n} = {n}\n" for n in range(20))
    text = f"import tempfile\nclass Store:\n    path = tempfile.mktemp()\n{fields}{PADDING}"
    assert [x for x in score("", text).findings if x.family == "security"]
    assert not score(text, f"{text}def twice(a):\n    return a * 2\n").findings


def test_the_first_of_many_unpacked_attributes_is_set():
    targets = "".join(f"            self.field_{n},\n" for n in range(200))
    methods = f"    def __init__(self, row):\n        (\n{targets}        ) = row\n"
    old = {"rows.py": f"class Row:\n{methods}"}
    report = score(old, old | {"shop.py": "from rows import Row\n\nprint(Row([]).field_0)\n"})
    assert not [x for x in report.findings if x.family == "hallucination"]
