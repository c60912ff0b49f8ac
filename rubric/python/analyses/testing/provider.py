"""Python's tests, as the facts that rubric.suite judges."""

import ast
from collections.abc import Hashable
from functools import cached_property

from rubric.facts.assertions import Assertion, Excerpt, Literals, Row, Skip
from rubric.facts.tests import Content
from rubric.model.context import memoized
from rubric.python.analyses.testing import traits
from rubric.python.analyses.testing.content import content_of, has_twin
from rubric.python.analyses.testing.dependence import may_run_changed_code
from rubric.python.analyses.testing.dropped import dropped_words
from rubric.python.analyses.testing.excerpts import PythonExcerpt, assertions_in
from rubric.python.analyses.testing.options import deselected_marks
from rubric.python.analyses.testing.skips import skips_of
from rubric.python.analyses.testing.suite import (
    Test,
    functions_in,
    literals,
    rows_of,
    shadowed_in,
    trail_heads,
)
from rubric.python.semantic.edits import edits_in
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import last_word, walk
from rubric.task import words


class PythonTest:
    def __init__(self, test: Test) -> None:
        self._test = test
        self._module, self._node = test.module, test.node
        self.path = test.module.path
        self.place = self._excerpt(test.node)
        self.name = test.name
        self.own_name = test.node.name
        self.names = (*test.name.split("."), test.module.name.rpartition(".")[2])
        self.is_collected = test.is_collected
        self.text = test.text

    @cached_property
    def neighbours(self) -> list[str]:
        return [x.node.name for x in functions_in(self._module).values() if x.is_collected]

    @cached_property
    def helpers(self) -> frozenset[str]:
        return frozenset(functions_in(self._module))

    @cached_property
    def content(self) -> Content:
        return content_of(self._module, self._test)

    @cached_property
    def own_data(self) -> Literals:
        """The values that only pytest has to spell out are left out."""
        nodes = walk(self._node)
        calls = (
            n for n in nodes if isinstance(n, ast.Call) and not last_word(n).startswith("assert")
        )
        passed = literals([argument for call in calls for argument in call.args])
        return literals(nodes) - ({"None", "True", "False"} - passed)

    @cached_property
    def body(self) -> Hashable:
        return tuple(map(ast.dump, self._node.body))

    @cached_property
    def form(self) -> Hashable:
        return tuple(
            type(node).__name__ for statement in self._node.body for node in walk(statement)
        )

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        nodes = [node for statement in self._node.body for node in walk(statement)]
        return frozenset({*map(last_word, nodes), *literals(nodes), *words(self.own_name)})

    @cached_property
    def trail(self) -> list[Excerpt]:
        return list(map(self._excerpt, trail_heads(self._module, self._node)))

    @cached_property
    def assertions(self) -> list[Assertion]:
        return assertions_in(self._test)

    @cached_property
    def rows(self) -> list[Row]:
        rows = rows_of(self._test)
        return [Row(self._excerpt(x.node), tuple(map(self._excerpt, x.cells))) for x in rows]

    @cached_property
    def skips(self) -> list[Skip]:
        found = skips_of(self._test)
        own = set(walk(self._node)) if found else set()
        return [
            Skip(self._excerpt(node), name, is_conditional, row, node in own and not row)
            for node, name, is_conditional, row in found
        ]

    @cached_property
    def generates_cases(self) -> bool:
        loops = any(isinstance(node, ast.For) for node in walk(self._node))
        return loops or bool(self._node.decorator_list)

    @cached_property
    def hears_crash(self) -> bool:
        return traits.hears_crash(self._test)

    @cached_property
    def may_check_elsewhere(self) -> bool:
        return traits.may_check_elsewhere(self._test)

    @cached_property
    def has_edge_input(self) -> bool:
        return traits.has_edge_input(self._test)

    @cached_property
    def reads_private_details(self) -> bool:
        return traits.reads_private_details(self._test)

    @cached_property
    def dropped(self) -> frozenset[str]:
        return dropped_words(self._module.project.context)

    @cached_property
    def has_twin(self) -> bool:
        return has_twin(self._test)

    @cached_property
    def may_run_changed_code(self) -> bool:
        return may_run_changed_code(self._module.project.context, self._test)

    def has_surroundings_of(self, old: "PythonTest") -> bool:
        return old.path == self.path and _only_tests_changed(self._module, old._module)

    def reads_changed_constant(self, old: "PythonTest") -> bool:
        """A class's constant is read in a class, or through the name of its own."""
        edits = [x for x in edits_in(self._module) if x.kind == "constant" and x.old]
        spelled = old._module.source.words_in(old._node) if edits else ()
        return any(
            x.name in spelled
            and (not x.owner or old._test.classes or x.owner.partition(".")[0] in spelled)
            for x in edits
        )

    def shadows(self, old: "PythonTest") -> bool:
        hidden = (x for x, last in shadowed_in(self._module) if last is self._node)
        return any(ast.dump(node) == ast.dump(old._node) for node in hidden)

    def deselections(self, old: "PythonTest") -> list[Skip]:
        """As `-m "not slow"` leaves out those that are marked `slow`."""
        known = set(map(last_word, old._node.decorator_list))
        marks = self._node.decorator_list if self.is_collected else []
        return [
            Skip(self._excerpt(mark), f"{name} mark", is_conditional=False)
            for mark in marks
            if (name := last_word(mark)) not in known
            and name in deselected_marks(old._module.project.tree)
        ]

    def _excerpt(self, node: ast.AST) -> Excerpt:
        return PythonExcerpt(self._module, node)


@memoized
def _only_tests_changed(new: Module, old: Module) -> bool:
    def rest(module: Module) -> list[str]:
        tests = (test for test in functions_in(module).values() if test.is_collected)
        inside = {line for test in tests for line in test.lines}
        numbered = enumerate(module.source.lines, 1)
        return [text for line, text in numbered if line not in inside and text.strip()]

    return rest(old) == rest(new)
