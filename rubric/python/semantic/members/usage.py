"""Guesses the class of an unannotated value from the other attributes that are read on it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from rubric.model.context import memoized
from rubric.python.semantic.classes import Class
from rubric.python.semantic.dynamics import Openness, openness
from rubric.python.semantic.library import is_standard_name, library_index
from rubric.python.semantic.members.mentions import is_in_library
from rubric.python.semantic.project import Module
from rubric.python.semantic.resolution import external_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import walk
from rubric.python.syntax.source import Source

_DEFINED = r"def WORD\(|self\.WORD\b[^\n(]{0,80}=(?!=)|\n +WORD *[:=]"
_MOST_NAMES = 12
_MOST_FILES = 6
_LEAST_SHARE = 0.75


def handle(node: ast.AST) -> str | None:
    """Return how a value is last named: `query` for `self.query`, `system()` for `a.system()`."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        return name and f"{name}()"
    return getattr(node, "id", None) or getattr(node, "attr", None)


def is_named_after(value: ast.expr, cls: Class) -> bool:
    """`request` is named after `HttpRequest`, and `old_field` after `Field`."""
    word = _class_word(value)
    return bool(word) and cls.name.endswith(word)


def is_made_by_library(module: Module, value: ast.expr) -> bool:
    """What is of a library's class is of none of the project's, even if it cannot be read."""
    for home, origin in origins(module, value):
        named = origin.func if isinstance(origin, ast.Call) else getattr(origin, "annotation", None)
        for node in walk(named) if isinstance(origin, ast.arg) and named else [named]:
            if node and _is_library_class(home, node):
                return True
    return False


def _is_library_class(module: Module, node: ast.AST) -> bool:
    name = external_name(module, node) or ""
    return name.rpartition(".")[2][:1].isupper() and not is_standard_name(name.partition(".")[0])


def names_a_class(module: Module, value: ast.expr) -> bool:
    """A cheap look, by text alone, for a class that a value could be named after."""
    word = _class_word(value)
    pattern = re.compile(rf"class \w*{word}[(:]".encode())
    index = module.project.index
    paths = index.files_with_part(f"{word} ") if word else []
    return any(pattern.search(index.read(path)) for path in paths)


def has_namesake_with(module: Module, read: ast.Attribute) -> bool:
    """Tell whether any class that the receiver is named after has the attribute."""
    index = module.project.index
    paths = index.matching(read.attr, _DEFINED)
    homes = index.modules(paths)
    classes = (Class(home, node) for home in homes for node in home.source.nodes(ast.ClassDef))
    return len(paths) > _MOST_FILES or any(
        is_named_after(read.value, cls) and cls.has_member(read.attr) for cls in classes
    )


def _class_word(value: ast.expr) -> str:
    word = (handle(value) or "").rpartition("_")[2]
    return word.capitalize() if word.isalpha() and len(word) > 3 else ""


@memoized
def likely_classes(module: Module, read: ast.Attribute) -> list[Class]:
    """Return the project's classes that have what else is read on the receiver, best first."""
    for distance, names in enumerate(_other_reads(module, read)):
        names.pop(read.attr, None)
        wanted = [name for name, _ in names.most_common(_MOST_NAMES) if not name.startswith("__")]
        standard = library_index(module.project.context, "builtins")
        # What the standard library has too, such as `append` or `name`, tells nothing.
        telling = [name for name in wanted if not is_in_library(standard, name)]
        # Further away, the same word may name another thing, so one name is not enough.
        if len(telling) > bool(distance):
            return _classes_having(module, telling, wanted)
    return []


def _other_reads(module: Module, read: ast.Attribute) -> Iterator[Counter[str]]:
    """Look in the function, then in the module, then in the whole project."""
    source = module.source
    own = handle(read.value)
    same = _reads(source).get(own, []) if own else []
    function = source.enclosing_function(read)
    yield Counter(x.attr for x in same if source.enclosing_function(x) is function)
    found = (handle(node) for _, node in origins(module, read.value))
    handles = [x for x in dict.fromkeys((own, *found)) if x and len(x) > 2 and x != "self"]
    yield Counter(x.attr for name in handles for x in _reads(source).get(name, ()))
    index = module.project.index
    everywhere: Counter[str] = Counter()
    for name in handles:
        word = name.removesuffix("()")
        called = r"\([^()\n]{0,200}\)" if name != word else ""
        pattern = re.compile(rf"{word}(?<!\w{word}){called}\.(\w+)".encode())
        for path in index.files_with(word):
            everywhere.update(x.decode() for x in pattern.findall(index.read(path)))
    yield everywhere


@memoized
def _reads(source: Source) -> dict[str | None, list[ast.Attribute]]:
    found: dict[str | None, list[ast.Attribute]] = {}
    for node in source.nodes(ast.Attribute):
        if isinstance(node.ctx, ast.Load):
            found.setdefault(handle(node.value), []).append(node)
    return found


def _classes_having(user: Module, telling: list[str], wanted: list[str]) -> list[Class]:
    index = user.project.index
    homes = sorted(filter(None, (index.matching(name, _DEFINED) for name in telling)), key=len)
    paths = list(dict.fromkeys(path for group in homes for path in group))[:_MOST_FILES]
    shares = {}
    for module in index.modules(paths):
        for cls in (Class(module, node) for node in module.source.nodes(ast.ClassDef)):
            if any(map(cls.sets, telling)) and (user.is_test or not module.is_test):
                shares[cls] = sum(map(cls.has_member, set(wanted))) / len(wanted)
    likely = [cls for cls, share in shares.items() if share >= _LEAST_SHARE]
    likely.sort(key=lambda cls: -shares[cls])
    return [] if any(openness(cls) is Openness.OPEN for cls in likely) else likely
