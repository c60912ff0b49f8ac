"""The environment variables that a module cannot do without."""

import ast
from collections.abc import Iterator

from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.edits import affected_lines
from rubric.python.semantic.flow.exits import never_returns
from rubric.python.semantic.guards import expects, is_conditional, tests_before
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import constant
from rubric.python.syntax.nodes import argument, last_word, walk_body

_GETTERS = ("os.getenv", "os.environ.get")
_DEMANDERS = ("os.environ.pop", "decouple.config")
_SKIPS = ("skip", "skipTest")
_CONVERTERS = ("builtins.int", "builtins.float", "pathlib.Path", "json.loads")


def required_variables(module: Module) -> Iterator[tuple[str, ast.AST]]:
    """Yield each variable without which the edited code fails, with the node that reads it."""
    source = module.source
    if not any(word in source.text for word in ("environ", "getenv", "decouple")):
        return
    for node in source.starting_on(affected_lines(module), ast.Subscript, ast.Call):
        key = _demanded_key(module, node)
        if key is None or not isinstance(name := constant(module, key), str):
            continue
        # To assert on a variable is to test that the code has set it.
        if module.is_test and any(isinstance(x, ast.Assert) for x in source.ancestors(node)):
            continue
        tested = (part for test in tests_before(module, node) for part in walk_body(test))
        if any(ast.dump(part) == ast.dump(key) for part in tested if type(part) is type(key)):
            continue
        if not expects(module, node, KeyError) and not is_conditional(module, node, name):
            yield name, node


def sets_variable(module: Module, name: str) -> bool:
    """Recognise `environ[name] = ...`, `setdefault`, `setenv`, and a table to patch it with."""
    source = module.source
    for node in source.nodes(ast.Constant, ast.keyword) if name in source.text else ():
        if name in (getattr(node, "value", None), getattr(node, "arg", None)):
            match source.parent(node):
                case ast.Subscript(ctx=ast.Store()) | ast.Dict():
                    return True
                case ast.Call(ast.Attribute(attr="setdefault" | "setenv" | "putenv" | "update")):
                    return True
    return False


def _demanded_key(module: Module, node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Subscript(table, key, ast.Load()) if _is_spelled(table, "environ"):
            return key if external_name(module, table) == "os.environ" else None
        case ast.Call(func, args, keywords) if _is_spelled(func, "get", "getenv", "pop", "config"):
            has_default = len(args) > 1 or any(x.arg in ("default", None) for x in keywords)
            name = None if has_default else called_name(module, node)
            if name in _DEMANDERS or (name in _GETTERS and _cannot_be_none(module, node)):
                return argument(node, 0, "key")
    return None


def _is_spelled(node: ast.expr, *words: str) -> bool:
    """Spare resolving an attribute that cannot be the one. A bare name may be an alias."""
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and node.attr in words)


def _cannot_be_none(module: Module, value: ast.AST) -> bool:
    source = module.source
    match use := source.parent(value):
        case ast.Attribute() | ast.BinOp(op=ast.Add()):
            return True
        case ast.Call(args=[first, *_]):
            return first is value and called_name(module, use) in _CONVERTERS
        case ast.Assign([ast.Name(name) as target]) | ast.AnnAssign(ast.Name(name) as target):
            once = len(lookup(source, name, target)) == 1
            reads = (x for x in source.named([name], ast.Name) if x is not target)
            own = (
                x for x in reads if source.enclosing_function(x) is source.enclosing_function(use)
            )
            return once and any(_is_insisted_on(module, read) for read in own)
    return _is_insisted_on(module, value)


def _is_insisted_on(module: Module, value: ast.AST) -> bool:
    """Recognise `if not value: raise`, `if value is None: raise` and `assert value`."""
    match test := module.source.parent(value):
        case ast.Assert():
            return test.test is value
        case ast.UnaryOp(ast.Not()) | ast.Compare(_, [ast.Is()], [ast.Constant(None)]):
            branch = module.source.parent(test)
            match branch.body[-1] if isinstance(branch, ast.If) else None:
                case ast.Expr(ast.Call() as call):
                    return never_returns(module, call) and last_word(call) not in _SKIPS
                case last:
                    return isinstance(last, ast.Raise)
    return False
