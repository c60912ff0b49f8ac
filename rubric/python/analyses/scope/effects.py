"""Edits that do nothing, and things that an edited function has stopped doing."""

import ast
import sys
from collections.abc import Iterator

from rubric.change.edits import Edit
from rubric.model.context import Context
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import callee
from rubric.python.semantic.flow.conditions import is_reachable
from rubric.python.semantic.logs import is_log_call
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.definitions import node_of, syntax_of
from rubric.python.syntax.nodes import FUNCTIONS, last_word, walk, walk_body
from rubric.scope.analysis import Step

_MAY_ACT = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
_ACT_ON_IMPORT = {"readline", "rlcompleter", "site", "logging", "threading", "multiprocessing"}
# A bare read of one of these may be there to raise, to load something or to keep it alive.
_READS = (ast.Name, ast.Attribute, ast.Subscript)


def is_inert(context: Context, edit: Edit) -> bool:
    module = project_of(context.after).module(edit.path)
    if module and edit.kind == "imports" and edit.new:
        unused = (_imports_nothing_used(module, node_of(x)) for x in edit.written)
        return bool(edit.written) and not edit.erased and all(unused)
    if not (module and edit.old and edit.new) or (edit.how, edit.kind) != ("changed", "function"):
        return False
    idle = [x for x in edit.written if _does_nothing(module, edit, node_of(x))]
    rest = [(x.tokens, x.nesting) for x in edit.new.statements if x not in idle]
    return rest == [(x.tokens, x.nesting) for x in edit.old.statements]


def _imports_nothing_used(module: Module, node: ast.AST) -> bool:
    """Other imports may be there for what they register, or for other modules to take."""
    read = {name.id for name in module.source.nodes(ast.Name)}
    plain = node.names if isinstance(node, ast.Import) and not module.is_package else []
    return bool(plain) and all(
        x.name in sys.stdlib_module_names - _ACT_ON_IMPORT and (x.asname or x.name) not in read
        for x in plain
    )


def _does_nothing(module: Module, edit: Edit, node: ast.AST) -> bool:
    parts = walk(node)
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts):
        return False
    if not is_reachable(module, node):
        return True
    if any(isinstance(part, _MAY_ACT) for part in parts):
        return False
    match node:
        case ast.Pass() | ast.Expr(value=ast.Compare() | ast.Constant()):
            return True
        case ast.Assign([ast.Name(name)], ast.Name(same)):
            return name == same
        case ast.Assign([ast.Name(name)], value) if not isinstance(value, _READS):
            return _is_unread(edit, name)
        case ast.If(body=body, orelse=other):
            return all(_does_nothing(module, edit, inner) for inner in (*body, *other))
    return False


def _is_unread(edit: Edit, name: str) -> bool:
    new = syntax_of(edit.sides[0])
    names = (x for node in new.nodes for x in walk(node) if isinstance(x, ast.Name))
    read = {x.id for x in names if isinstance(x.ctx, ast.Load)}
    is_plain = name in new.local_names and not name.startswith("__")
    shared = any(isinstance(node_of(x), ast.Nonlocal) for x in new.statements)
    return is_plain and not shared and read.isdisjoint((name, "locals", "vars", "eval"))


def dropped_steps(context: Context, edit: Edit) -> Iterator[Step]:
    old = project_of(context.before).module(edit.file.old_path or "")
    new = project_of(context.after).module(edit.path)
    if not (old and new and edit.new):
        return
    steps = [(x, word) for x in edit.erased if (word := _known_by(old, edit, node_of(x)))]
    steps = [(x, word) for x, word in steps if word not in edit.new.words]
    if not steps:
        return
    calls = [x for s in edit.written for x in walk_body(node_of(s)) if isinstance(x, ast.Call)]
    helpers = filter(None, (callee(new, call) for call in calls))
    reached = {last_word(node) for helper in helpers for node in walk(helper.function)}
    yield from (Step(x, _verb(node_of(x)), word) for x, word in steps if word not in reached)


def _verb(step: ast.AST) -> str:
    match step:
        case ast.If(body=[ast.Raise()]):
            return "raises"
        case ast.If():
            return "handles"
        case ast.Assign():
            return "sets"
    return "calls"


def _known_by(module: Module, edit: Edit, node: ast.AST) -> str:
    match node:
        case ast.Expr(ast.Await(ast.Call() as call) | (ast.Call() as call)):
            is_own = _is_on_own_value(module, call) or is_log_call(module, call)
            return "" if is_own else last_word(call)
        case ast.If(body=[ast.Raise(exc=ast.expr() as error)]):
            raises_anew = any(isinstance(node_of(x), ast.Raise) for x in edit.written)
            return "" if raises_anew else last_word(error)
        case ast.If(ast.Compare(ops=[ast.Eq()], comparators=[ast.Constant(str(case))])):
            return case if case.isidentifier() else ""
        case ast.Assign([ast.Attribute(attr=name)]) if _is_read_elsewhere(module, name):
            return name
    return ""


def _is_read_elsewhere(module: Module, attribute: str) -> bool:
    """A private attribute that nothing reads any more has gone with its use."""
    index = project_of(module.project.context.after).index
    return not attribute.startswith("_") or bool(index.files_with(attribute))


def _is_on_own_value(module: Module, call: ast.Call) -> bool:
    """`found.append(x)` only builds a result, which can be done in many ways."""
    root = call.func
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    places = lookup(module.source, root.id, root) if isinstance(root, ast.Name) else ()
    made = (x for x in places if not isinstance(x.node, ast.arg) and x.value)
    is_local = any(module.source.enclosing_function(x.node) for x in made)
    is_inner = any(isinstance(x.node, FUNCTIONS) and x.node.col_offset for x in places)
    return is_inner or (is_local and any(hasattr(x, last_word(call)) for x in (list, dict, set)))
