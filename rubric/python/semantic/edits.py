"""The patch's edits as Python's nodes and lines."""

import ast
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rubric.change.edits import Edit, definition_edits
from rubric.change.lines import changed_lines
from rubric.facts.definitions import Definition
from rubric.model.change import FileChange
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.python.semantic.bindings import Binding
from rubric.python.semantic.project import Module, module_pairs
from rubric.python.syntax.definitions import PythonDefinition
from rubric.python.syntax.nodes import FUNCTIONS, Function, dotted, lines_of, own_name

_WORD = regex(r"\w+")
# A change to one of these can take away names that it does not spell.
_WHOLESALE = regex(r"import\s*\*|__getattr__|__all__|globals\(\)|TYPE_CHECKING|__future__")
_Node = TypeVar("_Node", bound=ast.AST)


class ModuleEdit(NamedTuple):
    """A changed module, with its original if it had one."""

    before: Module | None
    after: Module
    added_lines: frozenset[int]
    removed_lines: frozenset[int]


@memoized
def module_edits(context: Context) -> list[ModuleEdit]:
    files = context.change.by_path
    return [
        ModuleEdit(before, after, files[after.path].added_lines, files[after.path].removed_lines)
        for before, after in module_pairs(context)
        if after
    ]


def file_change(module: Module) -> FileChange | None:
    return module.project.side.change_to(module.path)


def edits_in(module: Module) -> list[Edit]:
    """Return the edits to a module's file that do more than change layout, comments or prose."""
    file = file_change(module)
    edits = definition_edits(module.project.context).get(file, ()) if file else ()
    return [edit for edit in edits if edit.how != "same"]


@memoized
def edited_lines(module: Module) -> frozenset[int]:
    """Return the lines of the definitions that `edits_in` lists, as this side has them."""
    is_original = module.project.side.is_original
    definitions = (edit.old if is_original else edit.new for edit in edits_in(module))
    return frozenset(line for x in definitions if x for line in x.lines)


def nodes_of(definition: Definition | None) -> list[ast.stmt]:
    return definition.nodes if isinstance(definition, PythonDefinition) else []


def functions_of(definition: Definition | None) -> list[Function]:
    """There are several for overloads, a property's accessors, and alternatives under an `if`."""
    return [node for node in nodes_of(definition) if isinstance(node, FUNCTIONS)]


def diff_lines(module: Module) -> frozenset[int]:
    """Return the lines that the patch adds to a module or, in the original, removes."""
    if (file := file_change(module)) is None:
        return frozenset()
    return file.removed_lines if module.project.side.is_original else file.added_lines


def is_written(module: Module, node: ast.AST) -> bool:
    """Tell whether any line of a node is in the diff."""
    lines = diff_lines(module)
    return not lines.isdisjoint(lines_of(node)) if hasattr(node, "lineno") else bool(lines)


@memoized
def affected_lines(module: Module) -> frozenset[int]:
    """Return the lines of the statements and functions that the patch edits, or edits beside."""
    file, is_original = file_change(module), module.project.side.is_original
    if not file or file not in definition_edits(module.project.context):
        return frozenset(range(len(module.source.lines) + 1))
    near = file.lines_near_edits(in_original=is_original)
    sides = ((edit.kind, edit.old if is_original else edit.new) for edit in edits_in(module))
    spans = (
        span
        for kind, definition in sides
        for span in (definition.spans if definition else ())
        # The original is read to excuse a hit, which may have been anywhere in what is edited.
        if kind == "function" or is_original or not near.isdisjoint(span)
    )
    return frozenset(near.union(*spans))


@dataclass(frozen=True)
class ChangedWords:
    """Only code that spells one can have changed its meaning, which keeps a small patch cheap.

    They are the same for both sides, and so their hits still pair.
    """

    words: frozenset[str]
    removed: frozenset[str]
    """The words of the removed lines, and the paths of deleted files."""
    in_imports: frozenset[str]
    """The words of the changed lines that import something."""
    wholesale: bool

    def __contains__(self, word: str) -> bool:
        return self.wholesale or word in self.words

    def reach(self, module: Module, word: str) -> bool:
        """Tell whether code that the patch leaves alone may have lost what it means by a word."""
        words = self.words if module.project.side.is_original else self.removed
        return self.wholesale or word in words


@memoized
def changed_words(context: Context) -> ChangedWords:
    change = context.change
    gone: list[str] = []
    come: list[str] = []
    wholesale = False
    for file in change.files:
        if change.after.is_python(file.path) or change.before.is_python(file.old_path):
            removed, added = changed_lines(context, file)
            gone += [*removed, file.path * (file.status == "deleted")]
            come += added
            # Every relative import in a file that has moved means something else.
            wholesale |= file.status == "renamed" or any(map(_WHOLESALE.search, removed))
    lines = [*gone, *come]
    return ChangedWords(
        frozenset(_WORD.findall("\n".join(lines))),
        frozenset(_WORD.findall("\n".join(gone))),
        frozenset(_WORD.findall("\n".join(line for line in lines if "import " in line))),
        wholesale,
    )


@memoized
def rebound_names(module: Module) -> frozenset[str]:
    """Return the module's globals that are bound anew, and what other modules no longer have.

    Of all the changed words, only these can alter what a name means in an untouched function.
    """
    context = module.project.context
    pair = next((x for x in module_pairs(context) if module in x), (None, None))
    old, new = (_bound_globals(x) if x else set() for x in pair)
    return _lost_from_modules(context).union(name for name, _ in old ^ new)


@memoized
def _lost_from_modules(context: Context) -> frozenset[str]:
    found: set[str] = set()
    for old, new in ((old, new) for old, new in module_pairs(context) if old):
        if not new or new.path != old.path:
            found.add(old.name.rpartition(".")[2])
        found |= {name for name, _ in _bound_globals(old) - (_bound_globals(new) if new else set())}
        for node in old.source.nodes_on(diff_lines(old), ast.Attribute):
            if isinstance(node.ctx, ast.Store) and dotted(node.value) in old.globals:
                found.add(node.attr)
    return frozenset(found)


@memoized
def _bound_globals(module: Module) -> set[tuple[str, object]]:
    """Pair each name with how it is bound, which an edit inside a definition does not alter."""

    def manner(place: Binding) -> object:
        imported = (getattr(place.origin, field, None) for field in ("module", "level"))
        value = place.value and (dotted(place.value) or type(place.value))
        holder = type(module.source.parent(place.origin))
        return holder, type(place.origin), *imported, own_name(place.node), value

    return {(name, tuple(map(manner, places))) for name, places in module.globals.items()}


def nodes_near_edits(module: Module, kind: type[_Node], *, anywhere: bool = False) -> list[_Node]:
    """Like `Source.nodes`, but may leave out untouched functions that spell no rebound name."""
    context = module.project.context
    if anywhere or changed_words(context).wholesale:
        return module.source.nodes(kind)
    return module.source.nodes_near(kind, lines=affected_lines(module), words=rebound_names(module))
