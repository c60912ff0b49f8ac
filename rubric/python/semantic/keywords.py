"""The keywords that a call passes: those that it spells, and those in a `**options`."""

import ast
from typing import NamedTuple

from rubric.python.semantic.bindings import Binding, lookup, owner_of, scope_of
from rubric.python.semantic.flow.graph import reachable_from, step_in
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.queries import query
from rubric.python.semantic.resolution import Bound, called_name, sole_definition
from rubric.python.syntax.nodes import FUNCTIONS, argument, walk

_READERS = ("get", "items", "keys", "values", "copy")


class Keyword(NamedTuple):
    name: str
    value: Located
    place: Located
    """Where its name is written."""
    is_certain: bool = True
    """Otherwise it is set on some paths only, or what cannot be read may replace it."""


class Keywords(NamedTuple):
    found: tuple[Keyword, ...] = ()
    is_complete: bool = True
    """Otherwise there may be more, which could not be read."""

    def merged(self, later: "Keywords") -> "Keywords":
        replaced = {x.name for x in later.found if x.is_certain}
        earlier = self if later.is_complete else self.uncertain()
        kept = (x for x in earlier.found if x.name not in replaced)
        return Keywords((*kept, *later.found), self.is_complete and later.is_complete)

    def uncertain(self) -> "Keywords":
        return self._replace(found=tuple(x._replace(is_certain=False) for x in self.found))


_UNREAD = Keywords(is_complete=False)


def passed(module: Module, call: ast.Call, position: int | None, name: str) -> list[Located]:
    """Return what a call may give for a parameter: by position, by keyword or through `**`."""
    if value := argument(call, position, name):
        return [Located(module, value)]
    return [x.value for x in keywords_of(module, call).found if x.name == name]


def keywords_of(module: Module, call: ast.Call) -> Keywords:
    spelled = (
        Keyword(x.arg, Located(module, x.value), Located(module, x)) for x in call.keywords if x.arg
    )
    tables = [_entries(module, x.value) for x in call.keywords if not x.arg]
    unpacked = (entry for table in tables for entry in table.found)
    return Keywords((*spelled, *unpacked), all(table.is_complete for table in tables))


@query(_UNREAD)
def _entries(module: Module, node: ast.expr) -> Keywords:
    match node:
        case ast.Dict(keys, values):
            found = Keywords()
            for key, value in zip(keys, values, strict=True):
                found = found.merged(_entry(module, key, value) if key else _entries(module, value))
            return found
        case ast.Call() if called_name(module, node) == "builtins.dict":
            return _given_as_dict(module, node)
        case ast.Call(ast.Attribute(original, "copy"), []):
            return _entries(module, original)
        case ast.BinOp(left, ast.BitOr(), right):
            return _entries(module, left).merged(_entries(module, right))
        case ast.IfExp(body=one, orelse=other):
            return _entries(module, one).uncertain().merged(_entries(module, other).uncertain())
        case ast.Name() if isinstance(owner_of(module.source, node.id, node), FUNCTIONS):
            places = reaching(module, node)
            return _held(module, places[0], node) if len(places) == 1 else _UNREAD
        case ast.Name() | ast.Attribute():
            if isinstance(bound := sole_definition(module, node), Bound):
                home, binding = bound
                is_global = scope_of(home.source, binding.node) is home.source.tree
                return _held(home, binding, None) if is_global else _UNREAD
    return _UNREAD


def _entry(module: Module, key: ast.expr, value: ast.expr) -> Keywords:
    if not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
        return _UNREAD
    return Keywords((Keyword(key.value, Located(module, value), Located(module, key)),))


def _given_as_dict(module: Module, call: ast.Call) -> Keywords:
    """Read the arguments of `dict` or `update`."""
    first = _entries(module, call.args[0]) if call.args else Keywords()
    return first.merged(keywords_of(module, call))


def _held(module: Module, binding: Binding, read: ast.Name | None) -> Keywords:
    """Return what a variable holds at a read. With none, any of its changes may have been made."""
    source, scope = module.source, owner_of(module.source, binding.name, binding.node)
    found = _entries(module, binding.value) if binding.value else _UNREAD
    variable = lookup(source, binding.name, binding.node)
    within = source.named([binding.name], ast.Name) if scope is source.tree else walk(scope)
    uses = (x for x in within if isinstance(x, ast.Name) and x.id == binding.name)
    for use in sorted(uses, key=lambda x: (x.lineno, x.col_offset)):
        if not isinstance(use.ctx, ast.Load) or binding not in reaching(module, use):
            continue
        if lookup(source, use.id, use) is not variable or _only_reads(module, use):
            continue
        always = False
        if read and scope_of(source, use) is scope and scope_of(source, read) is scope:
            start, step, end = (step_in(source, scope, x) for x in (binding.node, use, read))
            if end not in reachable_from(step, avoiding=start):
                continue
            always = end not in reachable_from(start, avoiding=step)
        if (more := _added_by(module, use)) is None:
            return _UNREAD
        found = found.merged(more if always else more.uncertain())
    return found


def _only_reads(module: Module, use: ast.Name) -> bool:
    match module.source.parent(use):
        case ast.Attribute(attr=name):
            return name in _READERS
        case ast.Subscript(ctx=ast.Load()) | ast.keyword(arg=None):
            return True
        case ast.Dict(keys, values):
            return any(x is use and key is None for key, x in zip(keys, values, strict=True))
        case ast.Call() as call:
            return called_name(module, call) in ("builtins.dict", "builtins.len", "builtins.print")
        case ast.Compare() | ast.BinOp() | ast.FormattedValue() | ast.If() | ast.UnaryOp():
            return True
    return False


def _added_by(module: Module, use: ast.Name) -> Keywords | None:
    """None means that the use may take entries away."""
    outer = module.source.parent(use)
    match outer, outer and module.source.parent(outer):
        case ast.Subscript(slice=key, ctx=ast.Store()), ast.Assign(value=value):
            return _entry(module, key, value)
        case ast.Attribute(attr="update"), ast.Call() as call:
            return _given_as_dict(module, call)
        case ast.Attribute(attr="setdefault"), ast.Call(args=[key, value]):
            return _entry(module, key, value).uncertain()
    return None
