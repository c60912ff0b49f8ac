"""Keeps those of mypy's errors that rest on what the code declares, and not on a guess."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubric.model.context import Context, memoized
from rubric.model.finding import Hit
from rubric.model.patterns import regex
from rubric.python.analyses.types.weight import is_about_stand_in
from rubric.python.semantic.bindings import Binding, lookup
from rubric.python.semantic.edits import module_edits
from rubric.python.semantic.guards import expects, is_conditional
from rubric.python.semantic.inference import is_remade_field, type_of
from rubric.python.semantic.members.presence import Presence, presence
from rubric.python.semantic.project import Module
from rubric.python.semantic.type_ignores import (
    Suppression,
    added_suppressions,
    inherited_suppressions,
)
from rubric.python.semantic.types import ClassObject, Instance
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import FUNCTIONS, children, defaults, last_word, walk
from rubric.python.tools.focus import original_focus
from rubric.python.tools.typecheck import (
    Complaint,
    TypeCheck,
    check_original,
    type_check,
    without_outdated,
)

# Missing names, imports and arguments have rules of their own, which know about dynamic code.
_CODES = (
    *("arg-type", "return-value", "return", "assignment", "union-attr", "operator", "index"),
    *("call-overload", "list-item", "dict-item", "typeddict-item", "typeddict-unknown-key"),
    *("typeddict-readonly-mutated", "override", "func-returns-value"),
    *("unused-coroutine", "attr-defined", "str-format", "await-not-async"),
)
_MISCELLANY = regex(
    r"not callable|not iterable|values to unpack|\"await\"|\"yield|is read-only|to final "
    r"|Cannot assign to final|[Cc]omprehension has|Generator has|Exception must be|Exception type"
)
_AWAITING = regex(r'"Coroutine\[|"await"')
_ATTRIBUTE = regex(r'has no attribute "(\w+)"')
_CALLED = regex(r' to "(\w+)" has ')
_OF_NONE = regex(r'(?:Item )?"None"')
_ALLOWS_NONE = regex(r"None|Optional")
_UNSURE = regex(
    r'"Any \| None"|^Item "(?!None).*\| Any"|of unknown type|<typing special form>'
    r'|expected "Hashable"|type "str"; expected "Literal'
)
_BY_VERSION = ("attr-defined", "union-attr", "call-overload")


@memoized
def modified_errors(context: Context) -> list[Complaint]:
    """Return the errors, but for those that a comment silenced in the original too."""
    checked = type_check(context)

    def is_silenced(error: Complaint) -> bool:
        kept = inherited_suppressions(context, error.module)
        return any(is_silenced_by(error, suppression.lines) for suppression in kept)

    heard = [x for x in checked.complaints if not is_silenced(x)]
    return without_outdated(context, _sound(replace(checked, complaints=heard)))


@memoized
def original_errors(context: Context) -> list[Complaint]:
    """Return the original's errors, in the code that could be the source of the modified's."""
    faulty = list(dict.fromkeys((error.module, error.unit) for error in modified_errors(context)))
    return _sound(check_original(context, original_focus(context, faulty)))


def is_silenced_by(error: Complaint, lines: range) -> bool:
    """An ignore may stand on any line of the statement, or of the header of a compound one."""
    statement = _statement(error.module, error.node)
    first = min(x.lineno for x in (statement, *getattr(statement, "decorator_list", ())))
    body = getattr(statement, "body", None)
    last = max(statement.lineno, body[0].lineno - 1) if body else statement.end_lineno or first
    return lines.start <= max(last, error.line) and first < lines.stop


def _sound(checked: TypeCheck) -> list[Complaint]:
    """mypy complains of each member of a union, and of each use. One complaint is enough."""
    found = []
    # The other complaints about such a statement follow from the same lost type.
    misread = filter(_rests_on_redefinition, checked.complaints)
    seen: set[object] = {_statement(error.module, error.node) for error in misread}
    for error in checked.complaints:
        if error.code in _CODES or _MISCELLANY.search(error.message):
            likes = {_statement(error.module, error.node), (error.unit, error.message)}
            if seen.isdisjoint(likes) and _is_sound(checked, error):
                seen |= likes
                found.append(error)
    return found


def _statement(module: Module, node: ast.AST) -> ast.stmt:
    return next(x for x in (node, *module.source.ancestors(node)) if isinstance(x, ast.stmt))


def _is_sound(checked: TypeCheck, error: Complaint) -> bool:
    module, node = error.module, error.node
    failures = (TypeError,) if error.code == "operator" else (TypeError, AttributeError)
    if any(expects(module, node, failure) for failure in failures):
        return False
    if _UNSURE.search(error.message) or _may_return_none(error, node):
        return False
    if _rests_on_literal(error) or is_about_stand_in(error):
        return False
    if isinstance(node, ast.Attribute) and is_remade_field(module, node.value):
        return False
    if error.code in _BY_VERSION and is_conditional(module, node):
        return False
    if "None" in error.message and _has_none_by_accident(error, node):
        return False
    if error.code == "assignment":
        return _assigns_to_declared(module, node)
    if error.code in ("attr-defined", "union-attr") and not _OF_NONE.match(error.message):
        return _lacks_declared_attribute(checked, error, node)
    return True


def _rests_on_literal(error: Complaint) -> bool:
    """What mypy makes of the items of an unannotated list or dictionary is only a guess."""
    module = error.module
    if '"object"' in error.message and "object" not in ast.unparse(error.unit):
        return True
    outer = module.source.parent(error.node)
    is_argument = isinstance(outer, ast.Call | ast.keyword)
    for node in walk(outer if outer and is_argument else error.node):
        is_inside = isinstance(node, ast.Subscript) or (
            error.code != "attr-defined" and isinstance(node, ast.Attribute)
        )
        holder = getattr(node, "value", None)
        is_taken_apart = is_inside or getattr(node, "arg", "") is None
        if is_taken_apart and _holds_literal(module, holder, loops=2):
            return True
    return False


def _holds_literal(module: Module, variable: ast.AST | None, loops: int) -> bool:
    """Tell whether a variable is an unannotated list or dictionary, or an item of one."""
    if not isinstance(variable, ast.Name):
        return False
    found = lookup(module.source, variable.id, variable)
    return any(
        (isinstance(x.origin, ast.Assign) and isinstance(x.value, ast.Dict | ast.List))
        or (
            loops > 0
            and isinstance(x.origin, ast.For)
            and isinstance(module.source.parent(variable), ast.Subscript)
            and _holds_literal(module, x.origin.iter, loops - 1)
        )
        for x in found
    )


def _rests_on_redefinition(error: Complaint) -> bool:
    """mypy runs with redefinition allowed, so `tags = ["a"]` forgets that `tags` held Literals."""
    if "Literal[" not in error.message:
        return False
    source = error.module.source

    def bindings_in(node: ast.AST) -> list[Sequence[Binding]]:
        return [lookup(source, x.id, x) for x in walk(node) if isinstance(x, ast.Name)]

    variables = bindings_in(error.node)
    for origin in [binding.origin for found in variables for binding in found]:
        if isinstance(origin, ast.For | ast.comprehension):
            variables += bindings_in(origin.iter)
    return any(
        not any(isinstance(x.origin, ast.AnnAssign) or isinstance(x.node, ast.arg) for x in found)
        and any(isinstance(x.value, ast.List | ast.Set | ast.Dict) for x in found[1:])
        for found in variables
    )


def _may_return_none(error: Complaint, node: ast.AST) -> bool:
    """Where None is allowed, `return None` for a bare `return` is a matter of style."""
    if error.code != "return" and error.message != "Return value expected":
        return False
    function = node if isinstance(node, FUNCTIONS) else error.module.source.enclosing_function(node)
    return bool(
        function and function.returns and _ALLOWS_NONE.search(ast.unparse(function.returns))
    )


def _has_none_by_accident(error: Complaint, node: ast.AST) -> bool:
    """Tell whether a None comes from a placeholder, which promises nothing about later values.

    That is an unannotated `x = None`, or the default of a parameter whose annotation lacks None.
    """
    module = error.module
    value = (
        node.value if isinstance(node, ast.Attribute) and _OF_NONE.match(error.message) else node
    )
    parts = (x for x in (value, *children(value)) if isinstance(x, ast.Name | ast.Attribute))
    return any(_is_placeholder(module, part) for part in parts)


def _is_placeholder(module: Module, node: ast.Name | ast.Attribute) -> bool:
    if _is_declared(module, node):
        return False
    for home, origin in origins(module, node):
        function = home.source.enclosing_function(origin)
        if isinstance(origin, ast.arg) and origin.annotation and function:
            default = defaults(function).get(origin.arg)
            says_none = _ALLOWS_NONE.search(ast.unparse(origin.annotation))
            if isinstance(default, ast.Constant) and default.value is None and not says_none:
                return True
        is_outside = isinstance(node, ast.Attribute) or not function
        if is_outside and isinstance(origin, ast.Constant) and origin.value is None:
            return True
    return False


def _assigns_to_declared(module: Module, node: ast.AST) -> bool:
    match _statement(module, node):
        case ast.Assign(targets):
            return any(_is_declared(module, target) for target in targets)
        case ast.AugAssign(target=target) | ast.For(target=target):
            return _is_declared(module, target)
        case ast.AnnAssign(value=ast.Constant(None)) as statement:
            # A placeholder, which the constructor or a framework replaces.
            return not isinstance(module.source.parent(statement), ast.ClassDef)
        case ast.AnnAssign() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return True
    return False


def _is_declared(module: Module, target: ast.expr) -> bool:
    """Tell whether an annotation gives the type of a variable or an attribute."""
    match target:
        case ast.Subscript(value):
            return _is_declared(module, value)
        case ast.Name(name):
            found = lookup(module.source, name, target)
            is_item = isinstance(module.source.parent(target), ast.Subscript)
            return any(
                isinstance(b.origin, ast.AnnAssign)
                or (is_item and getattr(b.node, "annotation", None))
                for b in found
            )
        case ast.Attribute(value, name):
            owners = (x for x in type_of(module, value) if isinstance(x, Instance | ClassObject))
            for cls in (cls for owner in owners for cls in owner.cls.mro):
                places = (*cls.stores.get(name, ()), *cls.body.get(name, ()))
                if any(isinstance(place.origin, ast.AnnAssign) for place in places):
                    return True
    return False


def _lacks_declared_attribute(checked: TypeCheck, error: Complaint, node: ast.AST) -> bool:
    named = _ATTRIBUTE.search(error.message)
    if not named or error.message.startswith("Module"):
        return False
    if named[1].startswith("__"):
        return not (isinstance(node, ast.Attribute) and node.attr == named[1])
    if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return False
    # A mixin may count on the class that it is mixed into.
    if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
        return False
    kinds = checked.receiver(error.module, node)
    found = [presence(error.module, x, node.attr) for x in kinds if isinstance(x, Instance)]
    return any(x is not Presence.POSSIBLE for x in found)


def wording(error: Complaint) -> str:
    """mypy names a function as its stub defines it, so `sha256` would be `openssl_sha256`."""
    around = error.module.source.ancestors(error.node)
    called = (last_word(x) for x in around if isinstance(x, ast.Call))
    named = _CALLED.search(error.message)
    if named and (name := next(called, "")) and named[1].endswith(f"_{name}"):
        return error.message.replace(f'"{named[1]}"', f'"{name}"', 1)
    return error.message


def error_hit(error: Complaint, **more: Any) -> Hit:
    """Make a hit at an error's place, with the cause that other rules give the same fault."""
    module, node = error.module, error.node
    line = module.source.place(node)[0]
    around = (node, *module.source.ancestors(node))
    call = next((x for x in around if isinstance(x, ast.Call)), None)
    if _AWAITING.search(error.message):
        more.setdefault("cause", f"call:{module.path}:{line}")
    elif named := _ATTRIBUTE.search(error.message):
        more.setdefault("cause", f"missing:{module.path}:{line}:{named[1]}")
    elif call and error.code in ("arg-type", "call-overload"):
        more.setdefault("cause", f"call:{module.path}:{call.lineno}")
    return module.hit(node, **more)


def added_ignores(context: Context, error: Complaint) -> list[Suppression]:
    """Return the comments that the patch adds, and that would silence an error."""
    added = (
        x
        for edit in module_edits(context)
        if edit.after is error.module
        for x in added_suppressions(context, edit)
    )
    return [x for x in added if is_silenced_by(error, x.lines)]


def hidden_errors(context: Context, module: Module, lines: range) -> list[Complaint]:
    """Return the errors that a suppression of these lines would silence."""
    return [x for x in modified_errors(context) if x.module is module and is_silenced_by(x, lines)]
