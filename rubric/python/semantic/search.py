"""Finds subclasses and references. The word index says which files are worth parsing."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding, scope_of
from rubric.python.semantic.calls import callees, resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.library import index_of
from rubric.python.semantic.project import Located, Module, ModuleIndex, Project
from rubric.python.syntax.nodes import FUNCTIONS, Function

FEW_FILES = 12
"""Up to this many files with a word in them are all parsed. Beyond it, they need a second sign."""

_CLASS_HEADER = regex(rb"class ([\w\x80-\xff]+)(?:\[[^\]]{0,200}\])? ?\(([^:]{0,1000}):")
_ASSIGNED_NAME = regex(rb"\n[ \t]*+(\w++) = (?:\w++\.)*+(\w++)(?=[\[\r\n])")
_RENAMING = regex(rb" as (?<=\w as )(\w+)")
_WORD = regex(rb"[\w\x80-\xff]+")


class ClassHeader(NamedTuple):
    path: str
    name: str
    has_several_bases: bool


def subclasses(
    cls: Class, index: ModuleIndex | None = None, *, having: str | None = None
) -> Iterator[Class]:
    """Yield the descendants of a class in an index, which by default is that of its own code.

    With `having`, only those that could supply that member in a way of their own.
    """
    index = index or index_of(cls.module)
    words = (having, "__getattr__", "setattr") if having else ()
    telling = {path for word in words for path in index.files_with(word)}
    for path, name, is_mixed in apparent_subclasses(index, cls.name):
        if (not having or is_mixed or path in telling) and (module := index.module(path)):
            found = (Class(module, x) for x in module.source.named([name], ast.ClassDef))
            yield from (other for other in found if cls in other.mro[1:])


@memoized
def apparent_subclasses(index: ModuleIndex, name: str) -> list[ClassHeader]:
    """Go by names alone, and parse nothing."""
    found: dict[ClassHeader, None] = {}
    pending, names = [name], {name}
    while pending:
        base = pending.pop()
        headers = [
            x for path in index.files_with(base) for x in _headers(index, path).get(base, ())
        ]
        found |= dict.fromkeys(headers)
        fresh = sorted({*(header.name for header in headers), *_aliases(index, base)} - names)
        names.update(fresh)
        pending += fresh
    return list(found)


def references(home: Module, name: str, places: Sequence[Binding]) -> Iterator[Located]:
    """Yield the names and attributes of the project that lead to these bindings of a name."""
    nodes = {*(place.node for place in places), *(place.value for place in places)}
    for module in modules_with(home.project, name, r"\bWORD\("):
        source = module.source
        names = source.named(("cls", *source.with_aliases([name])), ast.Name)
        reads = (x for x in names if isinstance(x.ctx, ast.Load))
        for node in (*reads, *source.named([name], ast.Attribute)):
            if isinstance(found := resolve(module, node), Located) and found.node in nodes:
                yield Located(module, node)


@memoized
def given_by_callers(module: Module, parameter: ast.arg) -> list[Located]:
    """Return what the project's calls pass for a parameter, or nothing if any call is unclear.

    Tests are left out, unless the function is theirs. Callers outside the project, and those
    with a receiver of unknown class, may pass something else.
    """
    source = module.source
    function = scope_of(source, parameter)
    if not isinstance(function, FUNCTIONS):
        return []
    owner = source.parent(function)
    named = owner if function.name == "__init__" and isinstance(owner, ast.ClassDef) else function
    found: list[Located] = []
    for user, node in references(module, named.name, [Binding(named.name, named, named)]):
        call = user.source.parent(node)
        is_call = isinstance(call, ast.Call) and call.func is node
        if (user.is_test and not module.is_test) or (named is owner and not is_call):
            continue
        runs = callees(user, call) if isinstance(call, ast.Call) and is_call else []
        given = [x.arguments.get(parameter.arg) for x in runs if x.function is function]
        if not given or None in given:
            return []
        found += filter(None, given)
    return list(dict.fromkeys(found))


@memoized
def calls_of(module: Module, function: Function) -> list[tuple[Module, ast.Call]] | None:
    """Return the calls of a function or, for `__init__`, of its class. None is too many to read."""
    owner = module.source.parent(function)
    named = owner if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function
    if len(module.project.index.files_with(named.name)) > FEW_FILES:
        return None
    uses = references(module, named.name, [Binding(named.name, named, named)])
    found = ((x, x.module.source.parent(x.node)) for x in uses)
    return [(x.module, c) for x, c in found if isinstance(c, ast.Call) and c.func is x.node]


def modules_with(project: Project, word: str, second_sign: str) -> Iterator[Module]:
    """Yield the modules that have a word or, if many do, those that also match a pattern."""
    paths = project.index.files_with(word)
    few = len(paths) <= FEW_FILES
    return project.included(paths if few else project.index.matching(word, second_sign))


@memoized
def class_names(index: ModuleIndex) -> set[str]:
    """Return the names of the classes that have bases."""
    headers = (x for path in index.files_with("class") for x in _headers(index, path).values())
    return {header.name for group in headers for header in group}


@memoized
def _headers(index: ModuleIndex, path: str) -> dict[str, list[ClassHeader]]:
    """Map each word among a file's lists of bases to the classes that have it there."""
    found = defaultdict(list)
    for name, bases in _CLASS_HEADER.findall(index.read(path)):
        header = ClassHeader(path, name.decode(errors="replace"), b"," in bases)
        for base in set(_WORD.findall(bases)):
            found[base.decode(errors="replace")].append(header)
    return found


@memoized
def _aliases(index: ModuleIndex, name: str) -> set[str]:
    return {x for path in index.files_with(name) for x in _aliases_in(index, path).get(name, ())}


@memoized
def _aliases_in(index: ModuleIndex, path: str) -> dict[str, list[str]]:
    """Map each name to those that a file gives it, by `as` or by an assignment."""
    text, found = index.read(path), defaultdict(list)
    for alias, name in _ASSIGNED_NAME.findall(text):
        found[name.decode()].append(alias.decode())
    for renaming in _RENAMING.finditer(text):
        for name in _WORD.findall(text, max(0, renaming.start() - 200), renaming.start())[-1:]:
            found[name.decode(errors="replace")].append(renaming[1].decode())
    return found
