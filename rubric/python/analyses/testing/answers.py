"""Product code that gives fixed answers for fixed inputs."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.facts.assertions import Literals
from rubric.python.analyses.testing.suite import literals, trail, value_of
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.project import Module
from rubric.python.syntax.nodes import Function, parameters, walk, walk_body

# Base cases, which sound code singles out too.
ORDINARY = frozenset(map(repr, (0, 1, 2, 0.0, 1.0, "", b"", " ", None, True, False)))
# Marks a piece of text that an input need only contain.
PART = "text with "


class FixedAnswer(NamedTuple):
    """A fixed result, given for each of some fixed inputs."""

    node: ast.AST
    cases: tuple[tuple[Literals, Literals], ...]
    """Inputs and result."""
    asks: frozenset[str] = frozenset()
    """The variables that it looks at."""


def answers_in(module: Module, *scopes: Function | ast.Module) -> Iterator[FixedAnswer]:
    for node in walk_body(*(statement for scope in scopes for statement in scope.body)):
        match node:
            case (
                ast.If(test=test, body=[ast.Return(value=ast.expr() as result)])
                | ast.If(test=test, body=[ast.Assign(value=result)])
                | ast.IfExp(test=test, body=result)
            ):
                if (given := fixed(module, result)) and (inputs := singled_out(module, test)):
                    asks = frozenset(n.id for n in walk(test) if isinstance(n, ast.Name))
                    yield FixedAnswer(node, tuple((each, given) for each in inputs), asks)
            case ast.match_case(pattern=pattern, body=[ast.Return(value=ast.expr() as result)]):
                if (given := fixed(module, result)) and (one := literals(walk(pattern))):
                    yield FixedAnswer(pattern, ((one, given),))
            case (
                ast.Subscript(value=table, slice=key, ctx=ast.Load())
                | ast.Call(func=ast.Attribute(value=table, attr="get"), args=[key, *_])
            ) if isinstance(found := value_of(module, table), ast.Dict) and found.keys:
                asked = not fixed(module, key) and _is_from_outside(module, key)
                pairs = zip(found.keys, found.values, strict=True)
                cases = tuple((fixed(module, k), fixed(module, v)) for k, v in pairs)
                if asked and all(one and given for one, given in cases):
                    yield FixedAnswer(found, cases)


def _is_from_outside(module: Module, node: ast.expr) -> bool:
    function = module.source.enclosing_function(node)
    names = {parameter.arg for parameter in parameters(function)} if function else set()
    return not names or any(getattr(part, "id", "") in names for part in trail(module, node))


def sole_result(module: Module, function: Function) -> Literals:
    """Return the constants of a function that does nothing but return them."""
    match function.body[ast.get_docstring(function) is not None :]:
        case [ast.Return(value=result), *_]:
            return fixed(module, result)
    return frozenset()


def computes(module: Module, function: Function) -> bool:
    """Tell whether some result is worked out from the input, rather than chosen or looked up."""
    results = (n.value for n in walk_body(*function.body) if isinstance(n, ast.Return) and n.value)
    lookups = (ast.Subscript, ast.IfExp, ast.Name)
    return any(
        not fixed(module, result)
        and not isinstance(result, lookups)
        and getattr(getattr(result, "func", None), "attr", "") != "get"
        for result in results
    )


def fixed(module: Module, node: ast.expr | None) -> Literals:
    """Return the constants in an expression that reads no variable, such as `date(2024, 3, 1)`."""
    parts = walk(value_of(module, node)) if node else []
    for part in parts:
        found = lookup(module.source, part.id, part) if isinstance(part, ast.Name) else ()
        if any(isinstance(binding.node, ast.arg | ast.Name) for binding in found):
            return frozenset()
    return literals(parts)


def singled_out(module: Module, test: ast.expr) -> list[Literals]:
    """Return the constants of each input for which a test holds."""
    match test:
        case ast.BoolOp(op=ast.Or(), values=parts):
            choices = [singled_out(module, part) for part in parts]
            return [each for choice in choices for each in choice] if all(choices) else []
        case ast.BoolOp(values=parts):
            together = [each for part in parts for each in singled_out(module, part)[:1]]
            return [frozenset().union(*together)] if together else []
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
            return [found] if (found := fixed(module, right) or fixed(module, left)) else []
        case (
            ast.Call(
                func=ast.Attribute(attr="startswith" | "endswith"), args=[ast.Constant() as part]
            )
            | ast.Compare(left=ast.Constant() as part, ops=[ast.In()])
        ) if isinstance(part.value, str) and re.fullmatch(r"\w.{2,}\w", part.value):
            return [frozenset([PART + part.value])]
        case ast.Compare(ops=[ast.In()], comparators=[right]):
            items = [fixed(module, item) for item in getattr(value_of(module, right), "elts", ())]
            return items if all(items) else []
    return []


def is_ordinary(answer: FixedAnswer) -> bool:
    return all(inputs <= ORDINARY for inputs, _ in answer.cases)
