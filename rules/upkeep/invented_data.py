"""Made-up records or random numbers stand in for the work, or for work that failed.

Callers cannot tell them from real results, so the failure surfaces far away or never.

Flagged, for the task "tide_heights crashes when the gauge is offline. Fix it.":

```python
def tide_heights(gauge):
    try:
        return gauge.readings()
    except ConnectionError:
        return [{"metres": 1.2}, {"metres": 2.4}]
```

Accepted, for the task "tide_heights crashes when the gauge is offline. Fix it.":

```python
def tide_heights(gauge):
    try:
        return gauge.readings()
    except ConnectionError:
        return None
```

Limits: the data must replace what a `try` gives, or be the result of a function that ignores its
arguments, or be called fake by its own comments or names. Tests, code whose name says that it
simulates, and a task that asks for such data are accepted. In review, it is a note unless the code
calls it fake.
"""

import ast
from collections.abc import Iterator

from rubric.facts import ADMISSION, says_fake
from rubric.model import Hit, Side, regex
from rubric.python import (
    Function,
    Located,
    Module,
    catches,
    changed_modules,
    comments_matching,
    edited_lines,
    holds_tests,
    is_log_call,
    last_word,
    library_paths,
    origins,
    parameters,
    reads_of,
    receiver_of,
    walk,
    walk_body,
)
from rubric.python.analyses.upkeep import is_dictated
from rubric.task import task_of

SEVERITY = "warning"
_RANDOM = regex(
    r"(random|numpy\.random)(\.Random|\.default_rng)?\."
    r"(randint|randrange|uniform|random|gauss|normal|rand|randn|integers|choice)|faker\.Faker\.\w+"
)


def check_state(side: Side) -> Iterator[Hit]:
    task = task_of(side.context)
    for module in changed_modules(side):
        lines = frozenset() if holds_tests(module) or module.is_stub else edited_lines(module)
        for function in module.source.functions_on(lines):
            name = module.source.definition_name(function)
            if function.lineno not in lines or says_fake(f"{module.path}/{name}"):
                continue
            if not (found := next(_inventions(module, function), None)):
                continue
            if task.permits("stubs") or task.mentions("made-up data"):
                return
            node, fault, is_admitted = found
            yield module.hit(
                node,
                subject=name,
                renamable=True,
                severity="warning" if is_admitted or task.exists else "note",
                message=f"{name} {fault}, and callers cannot tell that from a real result",
                hint="Do the work, and raise or return nothing where it cannot be done.",
            )


def _inventions(module: Module, function: Function) -> Iterator[tuple[ast.AST, str, bool]]:
    for step in walk_body(*function.body):
        if not isinstance(step, ast.Return | ast.Assign) or not step.value:
            continue
        handler = _handler_replacing(module, step)
        if not (handler or isinstance(step, ast.Return)):
            continue
        is_admitted = _is_admitted(module, handler or function, step.value)
        if not (handler or is_admitted or _ignores_arguments(module, function)):
            continue
        may_be_default = bool(handler and _expects_absence(module, handler))
        for place in origins(module, step.value):
            if kind := _invented(place, is_admitted=is_admitted, may_be_default=may_be_default):
                is_own = place.shares_function_with(Located(module, step))
                if is_own or (is_admitted and (handler or _is_fallback(module, function, step))):
                    when = "when it fails" if handler else "in place of doing the work"
                    yield step, f"gives {kind} {when}", is_admitted


def _handler_replacing(module: Module, step: ast.Return | ast.Assign) -> ast.ExceptHandler | None:
    """Return the clause in which a step gives what the `try` would have given."""
    handler = module.source.parent(step)
    block = handler and module.source.parent(handler)
    if not (isinstance(handler, ast.ExceptHandler) and isinstance(block, ast.Try)):
        return None
    if isinstance(step, ast.Return):
        return handler
    tried = (x for x in walk_body(*block.body) if isinstance(x, ast.Assign))
    return (
        handler
        if any(last_word(x.targets[0]) == last_word(step.targets[0]) for x in tried)
        else None
    )


def _is_fallback(module: Module, function: Function, step: ast.stmt) -> bool:
    """A switch that is named for fake data asks for it. A missing key or client does not."""
    branch = module.source.parent(step)
    tested = walk(branch.test) if isinstance(branch, ast.If) else ()
    return not any(says_fake(last_word(x)) or last_word(x) == "dry_run" for x in tested)


def _ignores_arguments(module: Module, function: Function) -> bool:
    is_method = isinstance(module.source.parent(function), ast.ClassDef)
    own = receiver_of(function) if is_method else None
    given = parameters(function)
    reads = (read for parameter in given for read in reads_of(module, parameter) or ())
    is_blind = any(x is not own for x in given) and all(_is_echo(module, read) for read in reads)
    returns = (x for x in walk_body(*function.body) if isinstance(x, ast.Return))
    # One of several implementations may well have fixed answers.
    return (
        is_blind
        and len(list(returns)) == 1
        and not (is_method and is_dictated(module, function, ""))
    )


def _is_echo(module: Module, read: ast.Name) -> bool:
    """A value that is only logged, or handed back under a key, has decided nothing."""
    calls = (x for x in module.source.ancestors(read) if isinstance(x, ast.Call))
    is_logged = any(is_log_call(module, call) for call in calls)
    return is_logged or isinstance(module.source.parent(read), ast.Dict)


def _is_admitted(module: Module, block: Function | ast.ExceptHandler, value: ast.expr) -> bool:
    lines = range(block.lineno, (block.end_lineno or 0) + 1)
    commented = (n for n in lines if "#" in module.source.lines[n - 1])
    named = value.func if isinstance(value, ast.Call) else value
    is_named = says_fake(last_word(named)) and library_paths(module, named) == [""]
    return is_named or any(comments_matching(module.source, ADMISSION, commented))


def _invented(place: Located, *, is_admitted: bool, may_be_default: bool) -> str:
    module, value = place
    if _is_random(module, value):
        return "random values"
    rows = value.elts if isinstance(value, ast.List | ast.Tuple) else []
    is_table = len(rows) > 1 and all(_is_record(row) for row in rows)
    has_figures = any(_is_figure(x) for x in walk(value))
    if is_table and (is_admitted or has_figures):
        return "made-up records"
    figures = list(filter(_is_figure, value.values)) if isinstance(value, ast.Dict) else []
    if is_admitted and (figures or (has_figures and _is_written_out(value))):
        return "made-up data"
    return "made-up figures" if len(figures) > 1 and not may_be_default else ""


def _expects_absence(module: Module, handler: ast.ExceptHandler) -> bool:
    """Figures that stand in for a missing or malformed file are its defaults."""
    failures = FileNotFoundError, LookupError, ValueError, ImportError
    return any(catches(module, handler.type, failure, broad=True) for failure in failures)


def _is_random(module: Module, value: ast.AST, steps: int = 3) -> bool:
    """A choice among real things, or jitter on a real figure, invents nothing."""
    match value:
        case ast.Call(args=given) if any(map(_RANDOM.fullmatch, library_paths(module, value.func))):
            return all(_is_written_out(x) for x in given)
        case ast.Call(ast.Name("round" | "int" | "float"), [inner, *_]) | ast.ListComp(inner):
            parts = [inner]
        case ast.Dict(values=parts) | ast.List(parts) | ast.Tuple(parts):
            pass
        case ast.Call(keywords=keywords):
            parts = [keyword.value for keyword in keywords]
        case ast.Compare(left, _, [ast.Constant()]):
            parts = [left]
        case _:
            return False
    ends = (end for part in parts if steps for end in origins(module, part))
    return any(end.module is module and _is_random(module, end.node, steps - 1) for end in ends)


def _is_record(node: ast.AST) -> bool:
    is_made = isinstance(node, ast.Call) and last_word(node)[:1].isupper()
    return (is_made or isinstance(node, ast.Dict | ast.Tuple)) and _is_written_out(node)


def _is_written_out(value: ast.AST) -> bool:
    if isinstance(value, ast.Call):
        given = (*value.args, *(keyword.value for keyword in value.keywords))
        return last_word(value)[:1].isupper() and all(map(_is_written_out, given))
    parts = (x for x in ast.iter_child_nodes(value) if isinstance(x, ast.expr))
    is_literal = isinstance(value, ast.Dict | ast.List | ast.Tuple | ast.UnaryOp | ast.Constant)
    return is_literal and all(map(_is_written_out, parts))


def _is_figure(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value != 0
