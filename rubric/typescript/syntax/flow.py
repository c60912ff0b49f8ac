"""How control passes through statements. JavaScript has no goto, so the tree is enough."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rubric.typescript.syntax.nodes import FUNCTIONS, JUMPS, LOOPS, Node

_TESTED_LOOPS = ("WhileStatement", "DoStatement", "ForStatement")


class Condition(NamedTuple):
    test: Node
    holds: bool


def returned(function: Node) -> list[Node]:
    """Return the expressions that a function gives back."""
    if not function.body or function.body.kind != "Block":
        return [function.body] if function.body else []
    statements = function.walk("ReturnStatement", into_functions=False)
    return [x.expression for x in statements if x.expression]


def completes(statement: Node) -> bool:
    """Tell whether the code after a statement can be reached through it."""
    match statement.kind:
        case kind if kind in JUMPS:
            return False
        case "Block":
            return all(map(completes, statement.statements))
        case "IfStatement":
            arms = statement.then_statement, statement.else_statement
            return not arms[1] or any(map(completes, arms))
        case "TryStatement":
            handler, last = statement.catch_clause, statement.finally_block
            either = completes(statement.try_block) or bool(handler and completes(handler.block))
            return either and (not last or completes(last))
        case "SwitchStatement":
            clauses = statement.case_block.clauses
            is_total = any(x.kind == "DefaultClause" for x in clauses)
            ends = not is_total or all(map(completes, clauses[-1].statements))
            return ends or _is_left(statement)
        case "ExpressionStatement":
            function = statement.expression.expression
            return not (function and function.code == "process.exit")
    return not is_endless(statement) or _is_left(statement)


def is_endless(loop: Node) -> bool:
    """Tell whether a loop's own header never ends it."""
    if loop.kind == "ForStatement" and not loop.condition:
        return True
    test = loop.condition or loop.expression if loop.kind in _TESTED_LOOPS else None
    return test is not None and test.bare.code in ("true", "1")


def target_of(jump: Node) -> Node | None:
    """Return the loop, switch or labelled statement that a `break` or `continue` is about."""
    if jump.jump_label:
        labelled = (x for x in jump.ancestors() if x.kind == "LabeledStatement")
        return next(
            (x.statement for x in labelled if x.jump_label.text == jump.jump_label.text), None
        )
    return jump.enclosing(*LOOPS, *(["SwitchStatement"] if jump.kind == "BreakStatement" else []))


def precedes(step: Node, node: Node) -> bool:
    """Tell whether every way to a node has run an expression that is a statement by itself."""
    statement = step.holder
    is_plain = statement.kind == "ExpressionStatement" and statement in statement.holder.statements
    return is_plain and step.end <= node.full_start and statement.holder.holds(node)


def may_precede(step: Node, node: Node) -> bool:
    """Tell whether an expression can have run by the time that a node does."""
    if step.enclosing(*FUNCTIONS, "SourceFile") is not node.enclosing(*FUNCTIONS, "SourceFile"):
        return True
    loops = (x for x in step.ancestors() if x.kind in LOOPS)
    return step.end <= node.full_start or any(x.holds(node) for x in loops)


def conditions(node: Node) -> Iterator[Condition]:
    """Yield the tests that every way to a node has made in its function, nearest first."""
    for inner, outer in pairwise(node.lineage()):
        if outer.kind in FUNCTIONS:
            return
        if inner in (outer.then_statement, outer.when_true, outer.else_statement, outer.when_false):
            holds = inner in (outer.then_statement, outer.when_true)
            yield from implied(outer.expression or outer.condition, holds)
        elif inner is outer.right and outer.operator in ("&&", "||"):
            yield from implied(outer.left, outer.operator == "&&")
        elif inner is outer.statement and outer.kind in ("WhileStatement", "ForStatement"):
            test = outer.expression or outer.condition
            yield from implied(test, True) if test else ()
        elif inner in outer.statements:
            earlier = outer.statements[: outer.statements.index(inner)]
            for guard in (x for x in reversed(earlier) if x.kind == "IfStatement"):
                yield from _left_by(guard)


def implied(test: Node, holds: bool) -> Iterator[Condition]:
    """Take a test apart into those that follow from it, past `!`, `&&` and `||`."""
    test = test.bare
    if test.kind == "PrefixUnaryExpression" and test.operator == "!":
        yield from implied(test.operand, not holds)
    elif test.operator == ("&&" if holds else "||"):
        yield from implied(test.left, holds)
        yield from implied(test.right, holds)
    else:
        yield Condition(test, holds)


def _left_by(guard: Node) -> Iterator[Condition]:
    otherwise = guard.else_statement
    if not completes(guard.then_statement):
        yield from implied(guard.expression, False)
        yield from _left_by(otherwise) if otherwise and otherwise.kind == "IfStatement" else ()
    elif otherwise and not completes(otherwise):
        yield from implied(guard.expression, True)


def _is_left(statement: Node) -> bool:
    return any(target_of(x) is statement for x in statement.walk("BreakStatement"))
