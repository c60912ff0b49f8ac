"""The visible tests, and the task's examples, that ask for just one fixed answer."""

import ast
import re
from collections.abc import Iterator

from rubric.change.roles import is_test_path
from rubric.facts.assertions import Literals
from rubric.model.context import Context, memoized
from rubric.python.analyses.testing.answers import ORDINARY, PART, FixedAnswer, computes
from rubric.python.analyses.testing.checks import checks_in
from rubric.python.analyses.testing.content import content_of
from rubric.python.analyses.testing.suite import Test, functions_in, literals, rows_of, trail
from rubric.python.semantic.decorators import altering
from rubric.python.semantic.project import Module, Project, project_of
from rubric.python.semantic.search import FEW_FILES
from rubric.python.syntax.nodes import (
    COMPREHENSIONS,
    DEFINITIONS,
    LOOPS,
    Function,
    defaults,
    last_word,
    lines_of,
    parameters,
    walk,
)
from rubric.task import task_of, words

_MOST_CALLERS = 12


def asking_test(
    module: Module, function: Function, inputs: Literals, result: Literals
) -> Test | None:
    """Return a test of the original that runs a function, and expects this of these inputs."""
    # A long text is sign enough. Numbers recur, so their test must call the function itself.
    is_telling = any(text[0] == "'" and len(text) > 5 and "\\" not in text for text in inputs)
    signs = _whole_words(inputs | result) + [function.name] * (not is_telling)
    for test in tests_with(module.project.context, *signs):
        is_near = all(_leads_to(test, sign) for sign in signs)
        if is_near and (is_telling or function.name in content_of(test.module, test).calls):
            examples = _examples(test.module, test)
            asks = any(result <= want and _picks(inputs, given, result) for given, want in examples)
            if asks and _may_run(test, module, function, result):
                return test
    return None


def is_tasks_example(module: Module, function: Function, answers: list[FixedAnswer]) -> bool:
    """Tell whether these answers pin every input to what the task gives as an example."""
    required = {x.arg for x in parameters(function)} - {"self", "cls", *defaults(function)}
    return all(
        (required <= answer.asks or not answer.asks) and _is_example(module, function, *case)
        for answer in answers
        for case in answer.cases
    )


def _is_example(module: Module, function: Function, inputs: Literals, result: Literals) -> bool:
    """A task may order a special case, so one word or code alone must be called an example."""
    task = task_of(module.project.context)
    given = re.findall(r"\w+", " ".join(inputs).replace(PART, ""))
    if not task.exists or not all(map(task.spells, given)):
        return False
    is_fix, numbers = task.task.kind == "fix", sum(map(str.isdigit, given))
    if is_fix and len(given) + bool(numbers) > 2:
        return True
    if not all(map(task.has_words_of, result)):
        return False
    if task.mentions("examples") and (computes(module, function) if given else result - ORDINARY):
        return bool(given) or task.spells(function.name)
    if not given or result <= ORDINARY or not task.spells(function.name):
        return False
    echoes = len(given) > 1 and words(" ".join(given)) <= words(" ".join(result))
    reckons = any(isinstance(x, (ast.BinOp, *LOOPS, *COMPREHENSIONS)) for x in walk(function))
    return numbers > 1 or (is_fix and (echoes or (numbers == 1 and reckons)))


def tests_with(context: Context, *signs: str) -> Iterator[Test]:
    """Yield the original's tests in the files that have all of these words."""
    index = project_of(context.before).index
    for module in index.modules(filter(is_test_path, index.files_with("def", *signs))):
        yield from (test for test in functions_in(module).values() if test.is_collected)


def _leads_to(test: Test, word: str) -> bool:
    names = _leading_to(test.module, word)
    is_set_up = bool(test.classes) and any(x.lower().startswith("setup") for x in names)
    parts = (test.node, *(x for kind in test.classes for x in kind.decorator_list))
    return is_set_up or any(not names.isdisjoint(_words_in(test.module, x)) for x in parts)


@memoized
def _leading_to(module: Module, word: str) -> set[str]:
    """Return a word, and the helpers, fixtures and globals through which a test can read it."""
    helpers = (x for x in functions_in(module).values() if not x.is_collected)
    shared: list[tuple[str, ast.AST]] = [(x.node.name, x.node) for x in helpers]
    shared += [(name, x.value) for name, xs in module.globals.items() for x in xs if x.value]
    names, fresh = set(), {word}
    while fresh:
        names |= fresh
        fresh = {x for x, node in shared if not fresh.isdisjoint(_words_in(module, node))} - names
    return names


@memoized
def _words_in(module: Module, node: ast.AST) -> frozenset[str]:
    lines = lines_of(node)
    text = "\n".join(module.source.lines[lines.start - 1 : lines.stop - 1])
    return frozenset(re.findall(r"\w+", text))


def _whole_words(values: Literals) -> list[str]:
    """Return the words that a file must have to spell these texts."""
    texts = (x for x in values if x[0] == "'" and "\\" not in x and x.isascii())
    inner = (re.findall(r"\w+", x.removeprefix(PART))[1:-1] for x in values if x.startswith(PART))
    found = {word for text in texts for word in re.findall(r"\w+", text)}
    return sorted(found.union(*inner))


def _may_run(test: Test, module: Module, function: Function, result: Literals) -> bool:
    """Where that cannot be told, only a result that few tests would expect ties the two."""
    if function.name in content_of(test.module, test).calls:
        return True
    if (callers := _callers(module.project, module, function)) is None:
        return not result <= ORDINARY
    return not callers.isdisjoint(map(last_word, trail(test.module, test.node)))


@memoized
def _callers(project: Project, home: Module, function: Function) -> set[str] | None:
    """Return the names through which a function is run, or None if they cannot all be known."""
    names: set[str] = set()
    pending: list[tuple[Module, ast.AST]] = [(home, function)]
    while pending:
        module, node = pending.pop()
        around = [x for x in (node, *module.source.ancestors(node)) if isinstance(x, DEFINITIONS)]
        if not around or around[0].name.startswith("__") or altering(module, around[0]):
            return None
        if (name := around[0].name) in names:
            continue
        names.add(name)
        paths = [path for path in project.index.files_with(name) if not is_test_path(path)]
        if len(names) > _MOST_CALLERS or len(paths) > FEW_FILES:
            return None
        for user in project.index.modules(paths):
            uses = user.source.nodes(ast.Name, ast.Attribute)
            pending += [(user, use) for use in uses if last_word(use) == name]
    return names


def _picks(inputs: Literals, given: Literals, result: Literals) -> bool:
    return all(
        any(_stands_for(each.removeprefix(PART), text[1:-1], result) for text in given)
        if each.startswith(PART)
        else each in given
        for each in inputs
    )


def _stands_for(part: str, text: str, result: Literals) -> bool:
    """A rule about a prefix is general, unless it is most of one input or gives back the rest."""
    rest = {word for word in words(text.replace(part, " ")) if len(word) > 2}
    echoed = rest & words(" ".join(result))
    return part in text and (len(part) >= len(text) * 3 / 4 or bool(echoed))


@memoized
def _examples(module: Module, test: Test) -> list[tuple[Literals, Literals]]:
    rows = [literals(trail(module, *row.cells)) for row in rows_of(test)]
    examples = [(row, row | {"True", "False"}) for row in rows]
    content = content_of(test.module, test)
    for check in checks_in(module, test.node):
        made_of = trail(module, check.actual) if check.actual else []
        keys = {_key_read_by(module, x) for x in made_of}
        given = literals([x for x in made_of if x not in keys])
        wanted = literals(trail(module, check.expected)) if check.expected else frozenset()
        if check.relation in ("true", "false"):
            wanted = frozenset([check.relation.title()])
        examples.append((given if literals(made_of) else content.data, wanted))
    return examples


def _key_read_by(module: Module, node: ast.AST) -> ast.expr | None:
    """A key that picks a part of the result, or of what a stand-in was given, is no input."""
    match node:
        case ast.Subscript(slice=key):
            return key
        case ast.Call(ast.Attribute(ast.Name(name), "get"), [key, *_]):
            function = module.source.enclosing_function(node)
            return key if function and getattr(function.args.kwarg, "arg", "") == name else None
    return None
