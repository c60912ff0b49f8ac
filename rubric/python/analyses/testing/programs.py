"""Programs that read standard input, and print fixed answers to the samples that they saw."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rubric.facts.assertions import Literals
from rubric.model.context import Context
from rubric.model.finding import Related
from rubric.model.patterns import regex
from rubric.python.analyses.testing.answers import PART, answers_in, fixed, singled_out
from rubric.python.analyses.testing.content import content_of
from rubric.python.analyses.testing.examples import tests_with
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import is_main_guard, last_word
from rubric.task import task_of

_READERS = ("builtins.input", "sys.stdin", "fileinput.input")
_WRITERS = ("builtins.print", "sys.stdout.write")
_PLAIN_CALLS = {
    *("input", "read", "readline", "readlines", "split", "strip"),
    *("int", "float", "list", "map", "range", "print"),
}
_SAMPLE_FILE = regex(r"\.(?:in|out|ans)$|(?:^|/)(?:tests?|samples?|examples?)/.*\.txt$")
_MOST_SAMPLE_FILES = 200
# Sound programs single out small numbers too.
_SMALL = frozenset("0123")
_TELLING_COUNT = 3


class ProgramSample(NamedTuple):
    name: str
    tokens: frozenset[str]
    """Those of the input and of the output, however they are split and converted."""
    places: tuple[Related, ...] = ()


def reads_input(module: Module) -> bool:
    names = module.source.named(("input", "stdin"), ast.Name, ast.Attribute)
    return "open(0" in module.source.text or any(
        external_name(module, node) in _READERS for node in names
    )


def answered_sample(module: Module) -> tuple[ast.AST, ProgramSample] | None:
    """Return new code that answers just one sample, and that sample."""
    context = module.project.context
    calls = [x for x in module.source.nodes(ast.Call) if called_name(module, x) in _WRITERS]
    computes = not all(_is_chosen(module, given) for call in calls for given in call.args)
    tests = [x.test for x in module.source.nodes(ast.If) if not is_main_guard(x)]
    tests += (x.test for x in module.source.nodes(ast.IfExp))
    computes = computes or not all(singled_out(module, test) for test in tests)
    written = context.change.by_path[module.path].added_lines
    for node, inputs, result in _answers(module, calls, computes):
        given, printed = _tokens(inputs), _tokens(result)
        if getattr(node, "lineno", 0) in written and printed:
            for sample in _samples(context, module, given) if _is_telling(given, computes) else ():
                if sample.tokens.issuperset(given + printed):
                    return node, sample
    return None


def _is_chosen(module: Module, node: ast.expr) -> bool:
    """Tell whether a value is one of several constants, and is not worked out."""

    def is_constant(value: ast.AST) -> bool:
        match value:
            case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(table, "get")):
                return bool(fixed(module, table))
        return (
            isinstance(value, ast.expr)
            and not isinstance(value, ast.Name)
            and bool(fixed(module, value))
        )

    return all(at is module and is_constant(value) for at, value in origins(module, node))


def _answers(
    module: Module, prints: list[ast.Call], computes: bool
) -> Iterator[tuple[ast.AST, Literals, Literals]]:
    source = module.source
    for answer in answers_in(module, source.tree, *source.functions()):
        yield from ((answer.node, *case) for case in answer.cases)
    for call in prints:
        branch = source.parent(statement := source.parent(call) or call)
        result = frozenset().union(*(fixed(module, given) for given in call.args))
        if isinstance(branch, ast.If) and statement in branch.body:
            yield from ((branch, each, result) for each in singled_out(module, branch.test))
    if prints and not computes and _only_reads_and_prints(module):
        printed = (fixed(module, given) for call in prints for given in call.args)
        yield prints[0], frozenset(), frozenset().union(*printed)


def _only_reads_and_prints(module: Module) -> bool:
    source = module.source
    own = {function.name for function in source.functions()}
    calls = {last_word(call) for call in source.nodes(ast.Call)} - own
    return calls <= _PLAIN_CALLS and all(map(is_main_guard, source.nodes(ast.If)))


def _is_telling(given: list[str], computes: bool) -> bool:
    """A command such as `quit` is no sample, and nor is a base case beside a general answer."""
    numbers = {token for token in given if token.isdigit()} - _SMALL
    if computes:
        return len(given) > 1 and bool(numbers)
    return bool(numbers) or len(given) >= _TELLING_COUNT or not given


def _tokens(values: Iterable[str]) -> list[str]:
    texts = (re.sub(r"\\[nrt]|^b(?=')", " ", value.removeprefix(PART)) for value in values)
    return [token for text in texts for token in re.findall(r"\w+", text)]


def _samples(context: Context, module: Module, given: list[str]) -> Iterator[ProgramSample]:
    for test in tests_with(context, module.name.rpartition(".")[2]):
        place = Related(test.module.path, test.node.lineno, "expects this answer")
        yield ProgramSample(
            test.name, frozenset(_tokens(content_of(test.module, test).data)), (place,)
        )
    before = context.change.before
    likely = before.paths.ending_with(".in", ".out", ".ans", ".txt")
    paths = list(filter(_SAMPLE_FILE.search, likely))[:_MOST_SAMPLE_FILES]
    yield ProgramSample(
        "a sample file", frozenset(_tokens(before.text(path) or "" for path in paths))
    )
    if (task := task_of(context)).mentions("examples") or len(given) >= _TELLING_COUNT:
        yield ProgramSample("the task's example", task.words)
