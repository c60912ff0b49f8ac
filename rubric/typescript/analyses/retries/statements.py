"""Follows one path through statements."""

from collections.abc import Iterator
from itertools import count

from rubric.typescript.analyses.retries.evaluation import Evaluator, Thrown, is_mere_option
from rubric.typescript.analyses.retries.values import Closure, Trait, Value, computed, derived
from rubric.typescript.syntax.flow import target_of
from rubric.typescript.syntax.nodes import ITEM_LOOPS, LOOPS, Node

_MOST_PASSES_ASIDE = 4


class Jump(Exception):
    def __init__(self, statement: Node, value: Value = None) -> None:
        self.statement, self.value = statement, value


class Interpreter(Evaluator):
    def begin_pass(self, loop: Node) -> None:
        raise NotImplementedError

    def run(self, node: Node) -> None:
        match node.kind:
            case "Block":
                for statement in node.statements:
                    self.run(statement)
            case "VariableStatement" | "VariableDeclarationList":
                for each in (node.declaration_list or node).declarations:
                    self.bind(each, self.value(each.initializer))
            case "IfStatement":
                value = self.value(node.expression)
                is_taken = is_mere_option(node, value) or self.holds(node.expression, value)
                if arm := node.then_statement if is_taken else node.else_statement:
                    self.run(arm)
            case "ThrowStatement":
                raise Thrown(self.value(node.expression))
            case "ReturnStatement" | "BreakStatement" | "ContinueStatement":
                raise Jump(node, self.value(node.expression))
            case "TryStatement":
                self._try(node)
            case "LabeledStatement":
                self.run(node.statement)
            case "SwitchStatement":
                self._switch(node)
            case kind if kind in LOOPS:
                self._loop(node)
            case "FunctionDeclaration":
                self.scope.variables[node] = Closure(node, self.scope)
            case _:
                self.value(node.expression if node.kind == "ExpressionStatement" else node)

    def catch(self, handler: Node, error: Value) -> None:
        if handler.variable_declaration:
            self.bind(handler.variable_declaration, error)
        self.run(handler.block)

    def _try(self, node: Node) -> None:
        leaving: Exception | None = None
        try:
            try:
                self.run(node.try_block)
            except Thrown as failure:
                if not node.catch_clause:
                    raise
                self.catch(node.catch_clause, failure.value)
        except (Thrown, Jump) as error:
            leaving = error
        if node.finally_block:
            self.run(node.finally_block)
        if leaving:
            raise leaving

    def _switch(self, node: Node) -> None:
        subject, clauses = self.value(node.expression), node.case_block.clauses
        cases = (x for x in clauses if x.expression)
        met = (
            x for x in cases if self.holds(x, computed("===", subject, self.value(x.expression)))
        )
        first = next(met, None) or next((x for x in clauses if not x.expression), None)
        chosen = clauses[clauses.index(first) :] if first else ()
        self._until_left(node, [x for clause in chosen for x in clause.statements])

    def _loop(self, loop: Node) -> None:
        for passes, _ in enumerate(self._passes(loop)):
            if loop is not self.cycle and passes == _MOST_PASSES_ASIDE:
                break
            self.begin_pass(loop)
            if self._until_left(loop, [loop.statement]):
                break

    def _passes(self, loop: Node) -> Iterator[None]:
        if loop.kind in ITEM_LOOPS:
            items = self.value(loop.expression)
            if not isinstance(items, list):
                self.assumes_limit = True
                items = [derived(x, items, traits=Trait.FOREIGN) for x in range(2)]
            for item in items:
                self.tested[loop].add(len(self.tested[loop]))
                for declared in loop.initializer.declarations:
                    self.bind(declared, item)
                yield
            return
        if loop.initializer:
            self.run(loop.initializer)
        test = loop.condition or loop.expression
        for passes in count():
            is_tested = test and (passes or loop.kind != "DoStatement")
            if is_tested and not self.holds(test, self.value(test)):
                return
            yield
            self.value(loop.incrementor)

    def _until_left(self, holder: Node, statements: list[Node]) -> bool:
        """Run the body of a loop or a switch, and tell whether a `break` left it."""
        try:
            for statement in statements:
                self.run(statement)
        except Jump as jump:
            if jump.statement.kind == "ReturnStatement" or target_of(jump.statement) is not holder:
                raise
            return jump.statement.kind == "BreakStatement"
        return False
