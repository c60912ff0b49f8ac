"""Reads of a variable that only some arms of a branch bind."""

import ast

from rubric.python.semantic.bindings import Binding, lookup, owner_of, scope_of
from rubric.python.semantic.edits import edits_in, functions_of, module_edits
from rubric.python.semantic.flow.conditions import Condition, conditions, inline_conditions
from rubric.python.semantic.flow.exits import never_returns
from rubric.python.semantic.flow.graph import Step, step_at
from rubric.python.semantic.flow.reaching import binding_steps
from rubric.python.semantic.flow.sweep import dominators
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.types import EVERYDAY_NAMES
from rubric.python.syntax.nodes import FUNCTIONS, LOOPS, dotted, last_word, walk
from rubric.python.syntax.source import Source

_MOST_BINDINGS = 20
# Each read looks this far back, which keeps a very long function linear.
_MOST_STEPS_BETWEEN = 400


def skipping_branch(module: Module, read: ast.Name) -> ast.AST | None:
    """Return the `if` or `try` that can pass straight on to a read without binding its variable."""
    source = module.source
    places = lookup(source, read.id, read)
    if not 0 < len(places) <= _MOST_BINDINGS or isinstance(places[0].node, ast.arg):
        return None
    function = scope_of(source, read)
    if not isinstance(function, FUNCTIONS) or source.parent(places[0].origin) is function:
        return None
    if owner_of(source, read.id, read) is not function or not (
        binders := binding_steps(source, read)
    ):
        return None
    around = set(source.ancestors(read))
    branch = next(x for x, outer in source.steps_out(places[0].node) if outer in around)
    while isinstance(branch, ast.With | ast.AsyncWith):
        branch = next(x for x, outer in source.steps_out(places[0].node) if outer is branch)
    if not isinstance(branch, ast.If | ast.Try) or any(
        isinstance(x, LOOPS) for x in source.ancestors(branch)
    ):
        return None
    graph, last = step_at(source, read)
    first = graph.spans[branch].start
    if not graph.spans[branch].stop <= last.index < first + _MOST_STEPS_BETWEEN:
        return None
    is_walrus = any(isinstance(x.origin, ast.NamedExpr) for x in places)
    if any(inline_conditions(source, read)) or (is_walrus and last in binders):
        return None
    return branch if _slips_through(module, graph.steps[first : last.index + 1], binders) else None


def exhausted_loop(module: Module, read: ast.Name) -> ast.For | None:
    """Return the loop before a read whose every attempt to bind the variable may fail quietly."""
    source = module.source
    match lookup(source, read.id, read):
        case [Binding(origin=ast.Assign(value=ast.Call() | ast.Await()) as attempt)]:
            trial = source.parent(attempt)
        case _:
            return None
    loop, function = trial and source.parent(trial), scope_of(source, read)
    if not isinstance(trial, ast.Try) or not isinstance(loop, ast.For) or loop.orelse:
        return None
    is_after = source.parent(loop) is function and read.lineno > (loop.end_lineno or 0)
    if not is_after or last_word(loop.iter) != "range" or attempt not in trial.body:
        return None
    # A handler that may leave, or that sets a flag, may be keeping the read from running.
    simple = (ast.Expr, ast.Continue, ast.Pass)
    is_quiet = any(
        all(isinstance(x, simple) for x in handler.body)
        for handler in trial.handlers
        if not any(never_returns(module, x) for x in walk(handler) if isinstance(x, ast.Call))
    )
    return loop if is_quiet and not _follows_a_test(module, read, loop) else None


def _follows_a_test(module: Module, read: ast.Name, loop: ast.For) -> bool:
    return any(module.source.place(x.test)[0] > loop.lineno for x in conditions(module, read))


def is_left_unbound(module: Module, read: ast.Name) -> bool:
    """Tell whether some way to a read binds nothing, where in the original every way did."""
    source, function = module.source, scope_of(module.source, read)
    if not isinstance(function, FUNCTIONS) or not _may_be_unbound(module, read):
        return False
    edits = (x for x in edits_in(module) if function in functions_of(x.new))
    originals = [old for edit in edits for old in functions_of(edit.old)]
    before = next(
        (x.before for x in module_edits(module.project.context) if x.after is module), None
    )
    if not before or len(originals) != 1:
        return False
    text = source.lines[read.lineno - 1].strip()

    def alike(home: Module, holder: ast.AST) -> list[ast.Name]:
        names = (x for x in walk(holder) if isinstance(x, ast.Name) and x.id == read.id)
        reads = (x for x in names if isinstance(x.ctx, ast.Load))
        return [x for x in reads if home.source.lines[x.lineno - 1].strip() == text]

    same = alike(before, originals[0])
    # Of more such lines than there were, this may be the new one.
    is_old = len(alike(module, function)) <= len(same)
    return is_old and not any(_may_be_unbound(before, x) for x in same)


def _may_be_unbound(module: Module, read: ast.Name) -> bool:
    source = module.source
    places = lookup(source, read.id, read)
    function = scope_of(source, read)
    if not 0 < len(places) <= _MOST_BINDINGS or owner_of(source, read.id, read) is not function:
        return False
    if isinstance(places[0].node, ast.arg) or source.parent(places[0].origin) is function:
        return False
    binders = binding_steps(source, read)
    graph, last = step_at(source, read)
    if not binders or last in binders or last.index > _MOST_STEPS_BETWEEN:
        return False

    def ends_the_way(step: Step) -> bool:
        return step in binders or step.kind in ("empty", "finally") or not _carries_on(module, step)

    if not dominators(graph, lambda _: False, ends_the_way).reaches(last):
        return False
    # Tests of the same variables may well make the read and the binding go together.
    own = set(conditions(module, read))
    if _tests_outcome(module, read, own):
        return False
    return all(
        _tested_names(own - other).isdisjoint(_tested_names(other - own))
        for other in (set(conditions(module, x.node)) for x in places)
    )


def _tests_outcome(module: Module, read: ast.Name, tests: set[Condition]) -> bool:
    """Tell whether a read follows a test of a flag that is set when the binding fails."""
    source = module.source
    around = (x for place in lookup(source, read.id, read) for x in source.ancestors(place.node))
    handlers = (y for x in around if isinstance(x, ast.Try) for y in x.handlers)
    stores = (x for handler in handlers for x in walk(handler) if isinstance(x, ast.Assign))
    return not _tested_names(tests).isdisjoint(dotted(x.targets[0]) for x in stores)


def _tested_names(tests: set[Condition]) -> set[str]:
    return {dotted(x) or "" for test, *_ in tests for x in walk(test)} - {"", "self"}


def _slips_through(module: Module, steps: list[Step], binders: set[Step]) -> bool:
    """Tell whether choices in the branch alone lead from the first step to the last, unbound.

    At any other fork every way must arrive, since its test may well complement the branch's.
    """
    choices = _choices(module.source, steps[0].node, binders)
    arrives = {steps[-1]}
    for step in reversed(steps[:-1]):
        ways = [way in arrives for way in step.next if way.index > step.index]
        # A failure that only passes through `finally` does not go on after it.
        handled = step.raises_to if step.raises_to and step.raises_to.kind == "dispatch" else None
        fails_over = handled in arrives and handled and handled.node in choices
        if step in binders or not _carries_on(module, step):
            ways = [False]
        if fails_over or (any(ways) if step.node in choices else all(ways)):
            arrives.add(step)
    return steps[0] in arrives


def _choices(source: Source, branch: ast.AST, binders: set[Step]) -> set[ast.AST]:
    """Return the branch, and those in it that are alone in their block in binding the variable."""
    holders = {x for step in binders for x in (step.node, *source.ancestors(step.node))}
    found, pending = set(), [branch]
    while pending:
        found.add(node := pending.pop())
        handled = (handler.body for handler in getattr(node, "handlers", ()))
        for block in (getattr(node, "body", []), getattr(node, "orelse", []), *handled):
            inside = [x for x in block if x in holders] or block[:1] * _is_elif(node, block)
            pending += (
                inside if len(inside) == 1 and isinstance(inside[0], ast.If | ast.Try) else []
            )
    return found


def _is_elif(node: ast.AST, block: list[ast.stmt]) -> bool:
    is_else = isinstance(node, ast.If) and block is node.orelse
    return is_else and len(block) == 1 and isinstance(block[0], ast.If)


def _carries_on(module: Module, step: Step) -> bool:
    match step.kind, step.node:
        case "false", ast.If(orelse=[]) as branch:
            # A chain of `elif`s with no `else` is taken to cover every case.
            outer = module.source.parent(branch)
            return not (isinstance(outer, ast.If) and outer.orelse == [branch])
        case "false", ast.match_case() as arm:
            # So is a `match`.
            return arm is not getattr(module.source.parent(arm), "cases", [None])[-1]
        case "run", ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            # Any other call that ends an arm may raise, if only for what it is given here.
            is_plain = last_word(call) in EVERYDAY_NAMES or is_log_call(module, call)
            return not step.ends_block or is_plain
        case "run", ast.Raise() | ast.Return() | ast.Assert():
            return False
    return step.kind != "swallow"
