"""The tests in a file. They are read from syntax alone, so no project is loaded for them."""

from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.typescript.semantic.values import properties_of
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import FUNCTIONS, STRINGS, Node
from rubric.typescript.syntax.source import Source

_TESTS = ("it", "test", "specify")
_SUITES = ("describe", "suite", "context")
_PREFIXES = {"x": "skip", "f": "only"}
_SKIPS = ("skip", "todo", "fails", "failing", "fixme", "fail")
_RUNS = {"skipIf": "false", "todoIf": "false", "runIf": "true", "if": "true"}
"""The conditional modifiers, and the value with which each lets a test run."""
_TABLES = ("each", "for")
_CURRIED = (*_RUNS, *_TABLES, "extend")
_MODIFIERS = (*_SKIPS, *_CURRIED, "only", "concurrent", "sequential", "serial", "parallel")
_MOST_ALIASES = 4


class Link(NamedTuple):
    """One word of a chain such as `it.skip.each(rows)`, with the arguments that follow it."""

    word: str
    node: Node
    given: list[Node] | None = None


class Block(NamedTuple):
    """A test, or a suite of them."""

    call: Node
    is_suite: bool
    function: Node | None
    marks: tuple[Link, ...]
    """Its modifiers and options: `only`, `skip`, `each` and the like."""

    @property
    def title(self) -> str:
        title = self.call.arguments[0]
        return str(title.text if title.kind in STRINGS else title.code.strip("`"))

    @property
    def tables(self) -> list[Node]:
        return [x.given[0] for x in self.marks if x.word in _TABLES and x.given]


@memoized
def blocks_in(source: Source) -> dict[Node, Block]:
    """Map each call that declares a test or a suite to it."""
    found = (_block(x) for x in source.nodes("CallExpression") if x.arguments)
    return {block.call: block for block in found if block}


def blocks_around(node: Node) -> list[Block]:
    """Return them with the outermost first."""
    blocks = blocks_in(node.source)
    return [blocks[x] for x in node.ancestors() if x in blocks][::-1]


def chain_of(node: Node) -> list[Link]:
    """Take apart `a.b(c).d`. The first link is whatever it starts from."""
    node = node.bare
    if node.kind == "PropertyAccessExpression":
        return [*chain_of(node.expression), Link(node.label, node)]
    if node.kind in ("CallExpression", "TaggedTemplateExpression"):
        *lead, last = chain_of(node.expression or node.tag)
        given = [node.template] if node.tag else list(node.arguments)
        return [*lead, Link(last.word, node, given if last.given is None else last.given)]
    declared = binding(node)
    renamed = declared.property_name if declared else None
    return [Link((renamed or node).text or "this" * (node.kind == "ThisKeyword"), node)]


def _block(call: Node) -> Block | None:
    first, *others = (x.bare for x in call.arguments)
    function = next((x for x in others if x.kind in FUNCTIONS), None)
    # Without a function it is pending, or is Playwright's `test.skip(condition)`.
    if not function and first.kind not in (*STRINGS, "TemplateExpression"):
        return None
    root, *marks = _runner_chain(call.expression, _MOST_ALIASES)
    if marks and marks[0].word in (*_TESTS, *_SUITES) and _leads_to_runner(root):
        root, *marks = marks
    word = root.word
    if word[:1] in _PREFIXES and word[1:] in (*_TESTS, *_SUITES):
        word, marks = word[1:], [Link(_PREFIXES[word[0]], root.node), *marks]
    declared = binding(root.node)
    if (
        word not in (*_TESTS, *_SUITES)
        or (declared and (declared.initializer or declared).kind in (*FUNCTIONS, "Parameter"))
        or any(x.word not in _MODIFIERS or (x.word in _CURRIED and not x.given) for x in marks)
    ):
        return None
    if not others and not any(x.word in _SKIPS for x in marks):
        marks.append(Link("todo", call))
    return Block(call, word in _SUITES, function, (*marks, *_options(others)))


def _leads_to_runner(root: Link) -> bool:
    """As in `test.describe`, `Deno.test`, and the `t.test` of a subtest."""
    declared = binding(root.node)
    if declared and declared.kind == "Parameter":
        owner = declared.holder.holder
        return owner.kind == "CallExpression" and bool(owner.arguments and _block(owner))
    return root.word in ("test", "Deno", "tap")


def _runner_chain(node: Node, aliases: int) -> list[Link]:
    """Follow `const maybe = ready ? it : it.skip` too."""
    root, *rest = chain_of(node)
    if root.node.kind == "ConditionalExpression":
        arms = (chain_of(x) for x in (root.node.when_true, root.node.when_false))
        return [*min(arms, key=len), Link("skipIf", root.node, [root.node.condition]), *rest]
    declared = binding(root.node) if aliases and root.node.kind == "Identifier" else None
    if declared and declared.initializer and root.word not in (*_TESTS, *_SUITES):
        return [*_runner_chain(declared.initializer, aliases - 1), *rest]
    return [root, *rest]


def _options(arguments: list[Node]) -> Iterator[Link]:
    for options in (x for x in arguments if x.kind == "ObjectLiteralExpression"):
        for name, value in properties_of(options).items():
            if name in (*_SKIPS, "only") and value.kind != "FalseKeyword":
                is_fixed = name == "only" or value.kind in (*STRINGS, "TrueKeyword")
                yield Link(name if is_fixed else "skipIf", value.holder, [value])


def skips_in(block: Block) -> Iterator[tuple[Node, str, bool]]:
    """Yield the place and name of each skip, and whether it depends on a condition."""
    for word, node, given in block.marks:
        if word in _SKIPS:
            yield node, word, False
        elif word in _RUNS and given and given[0].code != _RUNS[word]:
            yield node, word, given[0].code not in ("true", "false")
    function = block.function
    for call in function.walk("CallExpression", into_functions=False) if function else ():
        if function and (call.expression.label in _SKIPS) and _is_runners(call, function):
            is_told = bool(call.arguments) and call.arguments[0].kind not in STRINGS
            is_at_top = call.holder is function or call.holder.holder is function.body
            yield call, call.expression.label, is_told or not is_at_top


def _is_runners(call: Node, function: Node) -> bool:
    """Tell `t.skip()`, `this.skip()` and `test.skip()` from a query's or an assertion's."""
    root, *rest = chain_of(call.expression)
    if call in blocks_in(call.source) or len(rest) > 1:
        return False
    declared = binding(root.node)
    is_context = bool(declared and function.parameters and function.parameters[0].holds(declared))
    is_failure = call.expression.label == "fail"
    return root.word == "test" or (not is_failure and (is_context or root.word == "this"))
