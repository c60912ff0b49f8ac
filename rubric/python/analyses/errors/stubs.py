"""Functions that stand in for work that was not done, and those that are meant to be empty."""

import ast

from rubric.facts.stubs import FOR_SUBCLASSES, INTERFACE
from rubric.model.patterns import regex
from rubric.python.semantic.classes import Class
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.search import subclasses
from rubric.python.syntax.nodes import Function, dotted, walk_body

_SLEEPS = ("time.sleep", "asyncio.sleep")
_PRETENDING = (
    *(*_SLEEPS, "random.", "uuid.", "time.time", "datetime."),
    *("builtins.round", "builtins.str", "builtins.len", "builtins.range"),
)
_DECLARING = regex(
    r"(?:^|\.)(?:abstract\w+|overload|singledispatch\w*|hookspec)$|\.(?:group|callback)$"
)


def steps_of(module: Module, function: Function) -> list[ast.stmt]:
    """Return a function's statements, without its docstring, `pass`, `...` and logging."""

    def does_something(statement: ast.stmt) -> bool:
        match statement:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                return False
            case ast.Expr(value=ast.Call() as call):
                return not is_log_call(module, call)
        return True

    return list(filter(does_something, function.body))


def gives_literal(statement: ast.stmt) -> bool:
    """Tell whether a statement returns or assigns a value that is written out in full."""
    if not isinstance(statement, ast.Return | ast.Assign | ast.AnnAssign):
        return False
    parts = walk_body(statement.value) if statement.value else ()
    return not any(isinstance(part, ast.Name | ast.Call) for part in parts)


def only_pretends(module: Module, function: Function) -> bool:
    """Tell whether a function just waits, logs, and gives values that it has made up."""
    nodes = list(walk_body(*steps_of(module, function)))
    names = [
        called_name(module, x) or ""
        for x in nodes
        if isinstance(x, ast.Call) and not is_log_call(module, x)
    ]
    changes = any(
        isinstance(x, ast.Attribute | ast.Subscript) and isinstance(x.ctx, ast.Store) for x in nodes
    )
    decides = any(
        isinstance(x, ast.While | ast.Raise | ast.Yield | ast.Global | ast.With) for x in nodes
    )
    fakes = any(name.startswith((*_SLEEPS, "random.")) for name in names)
    return fakes and not (changes or decides) and all(x.startswith(_PRETENDING) for x in names)


def waits_and_claims(module: Module, function: Function) -> bool:
    """Tell whether a function sleeps for a set time, and then reports success."""
    match steps_of(module, function):
        case [ast.Expr(ast.Await(call) | call), ast.Return(ast.Dict() | ast.Constant(True))]:
            lengths = getattr(call, "args", ())
            is_set = all(isinstance(x, ast.Constant) for x in lengths)
            return is_set and called_name(module, call) in _SLEEPS
    return False


def is_meant_to_be_empty(module: Module, function: Function) -> bool:
    """Abstract methods, protocols, overloads, hooks for subclasses and conditional fallbacks."""
    source = module.source
    decorators = (x.func if isinstance(x, ast.Call) else x for x in function.decorator_list)
    if any(_DECLARING.search(name or "") for name in map(dotted, decorators)):
        return True
    owner = source.parent(function)
    if not isinstance(owner, ast.ClassDef):
        return owner is not source.tree
    # A docstring or an exception's message is read by those who subclass, and a comment is not.
    texts = (x.value for x in walk_body(*function.body) if isinstance(x, ast.Constant))
    text = " ".join(x for x in texts if isinstance(x, str))
    header = (*owner.bases, *(keyword.value for keyword in owner.keywords))
    names = [dotted(x.value if isinstance(x, ast.Subscript) else x) or "" for x in header]
    is_root = any(name.endswith(("Protocol", "ABC", "ABCMeta", "Interface")) for name in names)
    if is_root or INTERFACE.search(owner.name) or FOR_SUBCLASSES.search(text):
        return True
    return bool(FOR_SUBCLASSES.search(ast.get_docstring(owner) or "")) or _is_overridden(
        module, owner, function.name
    )


def _is_overridden(module: Module, owner: ast.ClassDef, name: str) -> bool:
    return any(name in x.body for x in subclasses(Class(module, owner), having=name))
