"""TypeScript's tests, as the facts that rubric.suite judges."""

import posixpath
from collections.abc import Hashable, Iterator
from functools import cached_property

from rubric.change.roles import is_test_path
from rubric.facts.assertions import Assertion, Excerpt, Literals, Row, Skip
from rubric.facts.tests import Content
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.suite.excuses import changes_product
from rubric.task import words
from rubric.typescript.analyses.testing.assertions import assertions_in, swallows
from rubric.typescript.analyses.testing.dropped import dropped_words
from rubric.typescript.analyses.testing.excerpts import (
    NULL,
    TypeScriptExcerpt,
    literals,
    spelled,
    trail,
    value_of,
)
from rubric.typescript.analyses.testing.suite import (
    Block,
    blocks_around,
    blocks_in,
    chain_of,
    skips_in,
)
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.resolution import import_of
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, TAGS, Node
from rubric.typescript.syntax.source import Source

_FRAMEWORK = regex(r"expect\w*|assert|vi|jest|console|it|test|describe|before\w*|after\w*|t")
_PLUMBING = regex(r"mock[A-Z]\w*|forEach|Error|Promise|resolve")
# Queries and waits that throw, and checks that only the compiler makes.
_CHECKS_OTHERWISE = regex(
    r"\b(?:(?:get|find)(?:All)?By[A-Z]|waitFor|waitUntil|cy\.|fc\.|expect[A-Z.]|assert|Expect<)"
    r"|@ts-expect-error|\bsatisfies\b|\b(?:reject|done)\b|(?:const|let) \w+: |\btype \w+ ="
    r"|\.(?:verify|pass|plan)\(|\b(?:run|test)[A-Z]\w*\("
)
_MOST_FILES = 10


class TypeScriptTest:
    """A test, or a helper function beside the tests."""

    def __init__(self, node: Node, block: Block | None) -> None:
        self._node, self._block, self._source = node, block, node.source
        self._function = block.function if block else node
        self._suites = blocks_around(node)
        self.path = node.path
        self.place: Excerpt = TypeScriptExcerpt(node)
        self.own_name = block.title if block else node.label
        self.name = f'"{self.own_name}"' if block else self.own_name
        self.titles = (*(x.title for x in self._suites), self.own_name)
        self.names = (*self.titles, posixpath.basename(node.path).partition(".")[0])
        self.is_collected = block is not None
        self.text = node.code.splitlines()

    @cached_property
    def neighbours(self) -> list[str]:
        return [x.own_name for x in tests_in(self._source).values() if x.is_collected]

    @cached_property
    def helpers(self) -> frozenset[str]:
        return frozenset(x.own_name for x in tests_in(self._source).values() if not x.is_collected)

    @cached_property
    def content(self) -> Content:
        nodes = trail(*self._own, *self._tables, *self._set_up)
        calls = {name for node in nodes for name in _calls_in(node)}
        wanted = (check.expected.traced_data for check in self.assertions if check.expected)
        return Content(frozenset(calls), literals(*nodes), frozenset().union(*wanted))

    @cached_property
    def own_data(self) -> Literals:
        """The values that only some matchers spell out are left out."""
        return literals(*self._own) - {NULL, "True", "False"}

    @cached_property
    def body(self) -> Hashable:
        return tuple(spelled(x) for x in self._steps)

    @cached_property
    def form(self) -> Hashable:
        return tuple(x.kind for step in self._steps for x in step.walk())

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset({*self.place.mentions, *self.own_data, *words(self.own_name)})

    @cached_property
    def trail(self) -> list[Excerpt]:
        return list(map(TypeScriptExcerpt, trail(*self._own, *self._set_up)))

    @cached_property
    def assertions(self) -> list[Assertion]:
        return assertions_in(self._function) if self._function and not self._is_suite else []

    @cached_property
    def rows(self) -> list[Row]:
        return [row for table in self._tables for row in _rows(value_of(table))]

    @cached_property
    def skips(self) -> list[Skip]:
        return [
            Skip(TypeScriptExcerpt(node), name, is_conditional, is_own=block is self._block)
            for block in (*self._suites, self._block)
            if block
            for node, name, is_conditional in skips_in(block)
        ]

    @property
    def generates_cases(self) -> bool:
        return bool(self._tables)

    @property
    def hears_crash(self) -> bool:
        runs_code = any(x for step in self._steps for x in step.walk(*CALLS))
        return runs_code and not any(map(swallows, self._node.walk("CatchClause")))

    @property
    def may_check_elsewhere(self) -> bool:
        if not self._function or self._is_suite or ".test-d." in self.path:
            return True
        nodes = trail(self._function)
        calls = (call for node in nodes for call in node.walk("CallExpression"))
        is_said = any(_CHECKS_OTHERWISE.search(node.code) for node in nodes)
        return is_said or any(map(_is_from_support, calls))

    @property
    def has_edge_input(self) -> bool:
        inputs = [*(x.actual.traced_data for x in self.assertions if x.actual)]
        inputs += (row.cells[0].data for row in self.rows if row.cells)
        return not {"0", "''", NULL}.isdisjoint(frozenset().union(*inputs)) or any(
            x.code in ("[]", "{}") or x.code.startswith("-")
            for call in self._node.walk(*CALLS)
            if _calls_in(call, whole=False)
            for x in call.arguments
        )

    @property
    def reads_private_details(self) -> bool:
        return any(
            x.label.startswith("_") or x.expression.code.endswith(" as any)")
            for x in self._node.walk("PropertyAccessExpression")
        )

    @property
    def dropped(self) -> frozenset[str]:
        return dropped_words(self._source.side.context)

    @cached_property
    def has_twin(self) -> bool:
        project, content = project_of(self._source.side.context.after), self.content
        paths = filter(is_test_path, project.index.files_with(*sorted(content.calls) or ["expect"]))
        near = sorted(paths, key=lambda path: path != self.path)[:_MOST_FILES]
        steps = {spelled(x) for x in self._steps}
        return any(
            twin.is_collected
            and steps <= {spelled(x) for x in twin._steps}
            and content.calls <= twin.content.calls
            and content.data <= twin.content.data
            for source in project.sources(near)
            for twin in tests_in(source).values()
        )

    @property
    def may_run_changed_code(self) -> bool:
        return changes_product(self._source.side.context)

    def has_surroundings_of(self, old: "TypeScriptTest") -> bool:
        return self.path == old.path and _surroundings(self._source) == _surroundings(old._source)

    def reads_changed_constant(self, old: "TypeScriptTest") -> bool:
        return not self.has_surroundings_of(old) and self._constants != old._constants

    def shadows(self, old: "TypeScriptTest") -> bool:
        return False

    def deselections(self, old: "TypeScriptTest") -> list[Skip]:
        return []

    @cached_property
    def _constants(self) -> list[str]:
        declared = filter(None, map(binding, self._node.walk("Identifier")))
        shared = (x for x in declared if x.kind == "VariableDeclaration" and x.initializer)
        return [spelled(x.initializer) for x in shared]

    @cached_property
    def _is_suite(self) -> bool:
        """In node:test, a test may only hold others."""
        calls = self._function.walk("CallExpression") if self._function else ()
        return any(call in blocks_in(self._source) for call in calls)

    @property
    def _steps(self) -> list[Node]:
        body = self._function.body if self._function else None
        if body is None:
            return list(self._node.arguments[1:])
        return list(body.statements) or [body]

    @property
    def _own(self) -> list[Node]:
        return [*self._steps, *(self._block.tables if self._block else ())]

    @cached_property
    def _tables(self) -> list[Node]:
        """Those of `each`, and those that loops in it or around it run through."""
        found = [x for block in (*self._suites, self._block) if block for x in block.tables]
        inside = self._node.walk("ForOfStatement", "CallExpression") if self._block else ()
        for node in (*self._node.ancestors(), *inside):
            if node.kind == "ForOfStatement":
                found.append(node.expression)
            elif node.kind == "CallExpression" and node.expression.label == "forEach":
                found += filter(None, [node.expression.expression])
        return found

    @cached_property
    def _set_up(self) -> list[Node]:
        scopes = (x for x in self._node.ancestors() if x.kind in ("Block", "SourceFile"))
        calls = (x.expression for scope in scopes for x in scope.statements if x.expression)
        return [x for x in calls if x.expression and x.expression.label.startswith("before")]


@memoized
def tests_in(source: Source) -> dict[str, TypeScriptTest]:
    """Return tests and helpers by their titles. Those that share one are numbered."""
    blocks, found = blocks_in(source), dict[str, TypeScriptTest]()
    tests = [TypeScriptTest(x.call, x) for x in blocks.values() if not x.is_suite]
    for function in source.nodes("FunctionDeclaration", "ArrowFunction", "FunctionExpression"):
        owner = function.enclosing(*FUNCTIONS)
        is_shared = not owner or (owner.holder in blocks and blocks[owner.holder].is_suite)
        if function.label and is_shared and function.holder.kind != "PropertyAssignment":
            tests.append(TypeScriptTest(function, None))
    for test in tests:
        name = " > ".join(test.titles)
        while name in found:
            name += "+"
        found[name] = test
    return found


@memoized
def _surroundings(source: Source) -> str:
    text, start = [], 0
    for block in blocks_in(source).values():
        if not block.is_suite and block.call.start >= start:
            text.append(source.text[start : block.call.start])
            start = block.call.end
    return "".join("".join((*text, source.text[start:])).replace(";", "").split())


def _calls_in(node: Node, *, whole: bool = True) -> set[str]:
    """Return the names that it calls, without the framework's."""
    found = set()
    for call in node.walk(*CALLS, *TAGS) if whole else [node]:
        chain = chain_of(call.tag_name or call.expression)
        if not (_FRAMEWORK.fullmatch(chain[0].word) or _PLUMBING.fullmatch(chain[-1].word)):
            found.add(chain[-1].word)
    return found - {""}


def _is_from_support(call: Node) -> bool:
    """A helper from another test file may do the checking."""
    root = chain_of(call.expression)[0].node
    declared = binding(root)
    specifier = import_of(declared) if declared else None
    path = specifier and module_path(call.source.side, call.path, specifier.text)
    return bool(path and is_test_path(path)) or bool(declared and declared.kind == "Parameter")


def _rows(table: Node) -> Iterator[Row]:
    if table.kind == "TemplateExpression":
        spans = table.template_spans
        for line in dict.fromkeys(x.expression.line for x in spans):
            cells = tuple(
                TypeScriptExcerpt(x.expression) for x in spans if x.expression.line == line
            )
            yield Row(cells[0], cells)
    for item in table.elements if table.kind == "ArrayLiteralExpression" else ():
        values = item.elements or [x.initializer or x for x in item.properties] or [item]
        yield Row(TypeScriptExcerpt(item), tuple(map(TypeScriptExcerpt, values)))
