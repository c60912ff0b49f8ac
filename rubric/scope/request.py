"""How strongly the words of a task point at an edit."""

import builtins
import keyword
import re
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from rubric.change.edits import Edit
from rubric.facts.definitions import words_in
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.task import Reading

NAMED = 3.0
"""The evidence for a definition that the task names outright."""
DESCRIBED = 1.5
"""The evidence for one whose name is made of the task's words."""

_EVERYDAY = frozenset(
    {*dir(builtins), *dir(str), *dir(list), *dir(dict), *dir(set), *keyword.kwlist}
    | {"self", "cls", "args", "kwargs", "value", "name", "data", "result", "other", "path"}
    | {*sys.stdlib_module_names, "Optional", "Iterable", "Sequence", "List", "Dict", "logger"}
    | {"undefined", "Promise", "Array", "Object", "Number", "Math", "Partial", "React", "props"}
    | {"forEach", "toString", "toLowerCase", "toUpperCase", "indexOf", "startsWith", "endsWith"}
    | {"isArray", "stringify", "parseInt", "className", "useState", "useEffect", "useCallback"}
)
_FILLER = frozenset(
    {"get", "set", "is", "has", "to", "of", "for", "from", "the", "a", "an", "in", "on", "by"}
    | {"as", "and", "or", "with", "do", "make", "init", "py", "it", "not", "all", "base"}
)
_CONNECTIVES = {"when", "should", "that", "this", "than", "does", "return", "rais", "error", "self"}
_ENDING = regex(r"(?<=...)(?:(?<=....)at)?(?:ing|ions?|e[drs]?|ors?|ies|y|s)$")
_PART = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def is_distinctive(word: str) -> bool:
    """Tell whether two pieces of code are unlikely to share this name by chance."""
    return len(word) > 3 and word not in _EVERYDAY and not is_implicit(word) and not word.isdigit()


def is_compound(word: str) -> bool:
    return is_distinctive(word) and (word[0] == "_" or len(_PART.findall(word)) > 1)


def is_implicit(name: str) -> bool:
    """Tell whether the language itself calls a method, without its name being written."""
    return name == "constructor" or (name.startswith("__") and name.endswith("__"))


def stems(text: str) -> set[str]:
    parts = {part.lower() for part in _PART.findall(text)} - _FILLER
    return {_ENDING.sub("", x)[:6] for x in parts}


def matches_symbol(edit: Edit, symbols: Iterable[str]) -> bool:
    """A symbol is any dotted part of `package.module.Class.method`, or a glob of one."""
    module = edit.path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    return any(
        fnmatchcase(f".{module}.{side.qualified}.", f"*.{wanted}.*")
        and ("." in wanted or fnmatchcase(f".{side.qualified}.", f"*.{wanted}.*"))
        for wanted in (re.sub(r"(?:\.py|\.[cm]?[jt]sx?)?::?|/", ".", symbol) for symbol in symbols)
        for side in edit.sides
    )


def _functions_beside(edit: Edit) -> set[str]:
    keys = edit.sides[0].neighbours if edit.sides else ()
    return {name for _, name, kind in keys if kind == "function"}


def _words_in_texts(edit: Edit) -> set[str]:
    """Return the words that an edit brings into strings, such as a column's name in a query."""
    old, new = (
        {
            word
            for statement in statements
            for token in statement.tokens
            if isinstance(token, tuple) and token[0] is str
            for word in re.findall(r"\w+", token[1])
        }
        for statements in (edit.erased, edit.written)
    )
    return new - old


class Remit(Reading):
    """The task as stated, whoever wrote it."""

    @property
    def is_users_own(self) -> bool:
        """Only then is what it leaves unsaid the model's doing."""
        return self.exists and not self.task.by_author

    @cached_property
    def _symbols(self) -> set[str]:
        return {symbol.rpartition(".")[2] for symbol in self.task.symbols}

    @cached_property
    def _stems(self) -> set[str]:
        """In a brief prompt, `export_csv` speaks of itself only, and not of every export."""
        own = {name for symbol in self.task.symbols for name in symbol.split(".")}
        return stems(" ".join(self.words - own if self.is_brief else self.words))

    @cached_property
    def _long_identifiers(self) -> list[str]:
        """Options and the like, which often lend their name to the code that handles them."""
        return [word for word in self.words if word.count("_") > 1 and is_compound(word)]

    @cached_property
    def _title(self) -> set[str]:
        return stems(" ".join(self.title_words)) - _CONNECTIVES

    @cached_property
    def _further(self) -> set[str]:
        """The words of any further request, which may describe its subject without naming it."""
        return stems(" ".join(self.further_words)) & self._stems

    def share_of(self, name: str) -> float:
        """Return how much of a name is made of the prompt's words."""
        parts = stems(name)
        return len(parts & self._stems) / len(parts) if parts else 0

    def names(self, edit: Edit) -> bool:
        if not edit.sides:
            return edit.path in self.task.files or self.spells(edit.path)
        symbols = self.task.symbols
        for side in edit.sides:
            if side.name in self.words:
                placed = side.owner in self.words or edit.path in self.task.files
                listed = side.name in symbols or f"{side.owner}.{side.name}" in symbols
                if is_compound(side.name) or (listed and (self.is_brief or placed)):
                    return True
        return matches_symbol(edit, (symbol for symbol in symbols if "." in symbol))

    def evidence(self, edit: Edit) -> float:
        """Return how strongly the task points at an edit. Zero is not at all."""
        score = NAMED if self.names(edit) else self._by_name(edit)
        # To name a class or a file is to mean all of it, unless a function in it is named too.
        narrowed = not self._symbols.isdisjoint(_functions_beside(edit))
        if edit.owner in self.standalone_words and not (narrowed and self.is_brief):
            score += 2 if self.is_brief or is_compound(edit.owner) else 1
        elif edit.owner:
            score += 0.5 * (edit.owner in self.words or self.share_of(edit.owner) > 0.6)
        if edit.path in self.task.files:
            score += 0.5 if narrowed else 2
        shared = [word for word in edit.words & self.words if word != edit.name]
        changed = [word for word in shared if word in edit.delta and is_distinctive(word)]
        changed += filter(is_compound, (_words_in_texts(edit) & self.words) - edit.words)
        score += min(2, sum(1.5 if is_compound(word) else 0.5 for word in changed))
        score += min(1, 0.5 * sum(is_compound(w) for w in shared if w not in changed))
        return score + self._by_topic(edit) * (0.5 if self.is_brief else 1)

    def touches_on(self, edit: Edit) -> bool:
        """Tell whether the prompt shares a telling word with an edit's place or changed lines."""
        sides = (edit.new, edit.added_lines), (edit.old, edit.removed_lines)
        lines = (x.file_lines[n - 1] for x, numbers in sides if x for n in numbers)
        own = stems(" ".join((edit.path.rpartition("/")[2], edit.label, *lines))) - _CONNECTIVES
        return any(len(stem) > 3 for stem in own & stems(" ".join(self.words)))

    def _by_topic(self, edit: Edit) -> float:
        """Weigh the ordinary words that the task shares with an edit's place and its text."""
        place = stems(f"{edit.path.partition('/')[2]} {edit.owner} {edit.name}")
        if not edit.sides:
            return float(not self._stems.isdisjoint(stems(" ".join((edit.name, *edit.words)))))
        lines = (edit.sides[0].file_lines[number - 1] for number in edit.sides[0].lines)
        text = {stem for stem in stems(" ".join(lines)) - place if len(stem) > 3}
        in_place = 0.25 * len(place & self._stems) + 0.25 * len(place & self._title)
        return min(1.5, in_place) + min(0.5, 0.125 * len(text & self._title))

    def _by_name(self, edit: Edit) -> float:
        share = max(self.share_of(side.name) for side in edit.sides) if edit.sides else 0
        if any(word in edit.name for word in self._long_identifiers):
            return DESCRIBED
        if self.is_brief:
            also = not self._further.isdisjoint(stems(edit.name))
            variables = (word for statement in edit.written for word in words_in(statement.tokens))
            also = also or len(self._further & stems(" ".join(variables))) > 1
            return DESCRIBED if share > 0.6 or edit.name in self.words or also else share
        return share if share > 0.6 and not is_implicit(edit.name) else 0


@memoized
def remit_of(context: Context) -> Remit:
    return Remit(context.stated_task)
