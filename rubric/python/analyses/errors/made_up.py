"""Results that a handler gives in place of the real one."""

import ast

from rubric.facts.phrases import tells_of_failure
from rubric.python.syntax.nodes import last_word, walk_body

_CONTAINERS = ("list", "dict", "set", "tuple", "frozenset", "Decimal", "DataFrame")


def is_made_up(value: ast.expr) -> bool:
    """A value that is read or computed is a fallback, and a literal or a default is not."""
    match value:
        case ast.Call(func=ast.Attribute(value=original, attr="copy")):
            return is_made_up(original)
        case ast.Call(func=ast.Name(id=name), args=[], keywords=[]) if name[0].isupper():
            return not tells_of_failure(name)
        case ast.Call():
            return last_word(value) in _CONTAINERS and all(map(is_made_up, value.args))
    names = (part.id for part in walk_body(value) if isinstance(part, ast.Name))
    return all(name.isupper() or name == "default" for name in names)


def is_empty(value: ast.expr | None) -> bool:
    """Tell whether a value says "there are none", which a caller cannot tell from a real answer."""
    match value:
        case ast.List(parts) | ast.Tuple(parts) | ast.Dict(_, parts):
            return all(map(is_empty, parts))
        case ast.Call(args=parts, keywords=[]):
            return last_word(value) in _CONTAINERS and all(map(is_empty, parts))
        case ast.Constant(value=constant):
            return constant in (0, "", b"") and constant is not False
    return False
