import ast
import warnings
from concurrent.futures import ThreadPoolExecutor

import libcst
import pytest

from rubric import score
from rubric.host.interpreter import deep_recursion
from rubric.model.file import MemoryFile
from rubric.python.semantic.bindings import lookup
from rubric.python.syntax.newer.features import newest_feature
from rubric.python.syntax.parsing import Unparsed, compiler_error, parse_text
from rubric.python.syntax.source import Source

NEWER = {
    "def f[T](x: T) -> T: return here": (3, 12),
    "async def é[Ü: (int, str), *Ts, **P](x=here): ...": (3, 12),
    "class A[\n    T,  # why ]\n\n    U: here,\n](Base): ...": (3, 12),
    "class A[T: list['a]'], U]: x = here": (3, 12),
    "def f[\\\nT](): here": (3, 12),
    "type X = here": (3, 12),
    "if a: type X[\n  T\n] = here; b = 1": (3, 12),
    "def f[T = int, *Ts = *tuple[here]](): ...": (3, 13),
    'x = f"{d["é"]} {here}"': (3, 12),
    'x = f"{"\\n".join(here)!r:>{d["w"]}}" "tail"': (3, 12),
    'x = ("a"  # first\n  f"{f"{f"{here}"}"}")': (3, 12),
    'x = f"{a +  # why }\n\n  b}", here': (3, 12),
    'x = rf"\\{d["k"] = } {{}}", here': (3, 12),
    'x = t"{here!r:>{w}}" t"more"': (3, 14),
    "x = t'''\n{a}\n'''.strings, t'', here": (3, 14),
    "try: ...\nexcept A, b.B: here": (3, 14),
    "try: ...\nexcept* (A, B), here:\n    ...": (3, 14),
    "lazy import a.b as c; here": (3, 15),
    "if a: lazy \\\n from .lazy import b\nhere": (3, 15),
    "x = [*here for a, b in c], f(*[*a for a in b] for b in c)": (3, 15),
    "x = {  # all\n  **a or here for a in b} if 0 else f(*a, b)": (3, 15),
    "x = f'{[*a for a in here]}'": (3, 15),
    "match a:\n    case +1 | {+2: [+.5 + 1j]}: here": (3, 15),
    "match here:\n    case 1: ...": (3, 10),
    "(x := here)": (3, 8),
}


def source_of(text):
    parsed = parse_text(text)
    assert not isinstance(parsed, Unparsed), parsed
    return Source(parsed)


@pytest.mark.parametrize("text", NEWER)
def test_newer_syntax_keeps_its_lines_and_columns(text):
    source = source_of(f"{text}\nlast = 1\n")
    (here,) = [name for name in source.nodes(ast.Name) if name.id == "here"]
    line, span = source.place(here)
    assert source.lines[line - 1][slice(*span)] == "here"
    assert source.tree.body[-1].lineno == text.count("\n") + 2
    assert len(ast.parse(source.plain_text).body) == len(source.tree.body)
    assert compiler_error(source.plain_text) is None
    assert newest_feature(source).version == NEWER[text]


@pytest.mark.parametrize(
    "text",
    [
        "type = 1\nprint(type in [1], type(x) == 2)",
        "# def f[T](): ...\ns = '''\ntype X = 1\n'''",
        'f"{d[\'k\']:{w}} {{x}} \\N{BULLET}" f"""{d["k"]}""" if"a"else not"b"',
        "try: ...\nexcept (A, B) as e: a, b = 1, 2",
        "from lazy import a\nfrom . lazy import b\nlazy = [+1, f(x=+2)]",
        "x = [f(*a) for a in b], f'{[(*a, 1) for a in b]}', [*(a for a in b)], [*before]",
    ],
)
def test_older_syntax_is_not_taken_for_newer(text):
    assert newest_feature(source_of(text)) is None


def test_a_newer_f_string_has_the_tree_of_its_older_twin():
    newer = source_of('type X = 1\n"a\\t" f"{d["k"]!s:>{w["n"]}}{{b}} {y=}"').tree.body[1]
    older = source_of("\"a\\t\" f\"{d['k']!s:>{w['n']}}{{b}} {y=}\"").tree.body[0]
    assert ast.unparse(newer) == ast.unparse(older)


def test_type_parameters_are_bound_only_inside_their_definition():
    source = source_of(
        "class A[T](list[T]):\n"
        "    Key = int\n"
        "    type Pair[V] = tuple[Key, V, T, Pair]\n"
        "    def f[U: T](self, x: U) -> T:\n"
        "        return [U for _ in x]\n"
        "print(T, U, V)\n"
    )
    unbound = [(n.id, n.lineno) for n in source.nodes(ast.Name) if not lookup(source, n.id, n)]
    assert [pair for pair in unbound if pair[0][0].isupper()] == [("T", 6), ("U", 6), ("V", 6)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("type X = int\n\ndef f(:\n", 3),
        ("a = 1\ndef f[](): ...", 2),
        ("a = 1\ndef f[T: 1 +](): ...", 2),
        ("type X = a = b", 1),
        ("a = type X = 1", 1),
        ('a = 1\nb = f"{d["k"] +}"', 2),
        ('a = 1\nb = f"{d["k"]"\nc = 2', 2),
        ('a = t"{}"', 1),
        ('a = t"x" "y"', 1),
        ("try: ...\nexcept A, B as e: ...", 2),
        ("lazy import a\ndef f():\n    lazy import b", 3),
        ("try:\n    lazy import a\nfinally: ...", 2),
        ("lazy from a import *", 1),
        ("x = [**a for a in b]", 1),
        ("x = [*a or b for a in c]", 1),
    ],
)
def test_a_fault_among_newer_syntax_is_reported_where_it_is(text, line):
    failure = parse_text(text)
    assert (failure.invalid, failure.line) == (True, line)


@pytest.mark.parametrize(
    "content",
    [
        b"x = a" + b" + a" * 20_000,
        b"x = a" + b" or a" * 20_000,
        b"x = " + b"-" * 20_000 + b"a",
        b"if a: pass\n" + b"elif a: pass\n" * 1_100,
        b"import a" + b".a" * 20_000,
        b"x = " + b'f"{' * 5_000,
        b'x = f"' + b"{a}" * 60_000 + b'"',
        b"x = 1\n" * 400_000,
    ],
    ids=lambda content: content[:14].decode(),
)
def test_code_past_a_limit_is_not_parsed(content):
    failure = Source.of(MemoryFile(content))
    assert isinstance(failure, Unparsed)
    assert not failure.invalid or content.startswith(b'x = f"{f')


@deep_recursion()
def test_deep_code_below_the_limit_can_be_walked_recursively():
    source = source_of("if a: pass\n" + "elif a: pass\n" * 600)
    libcst.parse_module(source.text).visit(libcst.CSTVisitor())
    assert ast.unparse(source.tree).count("elif") == 600


def test_parsing_in_threads_is_silent_and_leaves_other_warnings_on():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with ThreadPoolExecutor(4) as pool:
            sources = list(pool.map(source_of, ['x = "\\d"\ny = 1if x is 1 else 2\n'] * 40))
        assert compiler_error(sources[0].plain_text) is None
        warnings.warn("the caller's own", stacklevel=1)
    assert [str(warning.message) for warning in caught] == ["the caller's own"]


@pytest.mark.parametrize(("oldest", "verdict"), [("3.15", "fail"), ("3.16", "incomplete")])
def test_unknown_syntax_is_unchecked_where_the_python_is_unknown_too(oldest, verdict):
    project = {"pyproject.toml": f'[project]\nrequires-python = ">={oldest}"\n'}
    report = score(project, project | {"app.py": "name = user?.name\n"})
    assert report.verdict == verdict
    assert any("only up to 3.15" in gap.reason for gap in report.unchecked) == (oldest == "3.16")
