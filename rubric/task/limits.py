"""Settles what a text says into the limits that stand at its end."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

from rubric.change.globs import path_matcher
from rubric.model.patterns import regex
from rubric.model.task import Order, Task
from rubric.task.acts import spares_definition
from rubric.task.breaks import BREAKING, REMOVING, RESHAPING
from rubric.task.mentions import Mentions
from rubric.task.names import TESTS, Name
from rubric.task.stance import POSITIVE
from rubric.task.statements import Utterance, in_same_clause, named_by

Limit = dict[str | int | bool, Utterance]
"""The values of one field of a Task, each with the statement that set it."""

# What each field means as an order. The last four are not in a Task, and excuse findings or not.
_ORDERS: dict[str, tuple[Literal["requires", "permits", "forbids"], str]] = {
    "allowed_paths": ("permits", "changing only"),
    "allowed_symbols": ("permits", "changing only"),
    "protected_paths": ("forbids", "changing"),
    "protected_symbols": ("forbids", "changing"),
    "forbidden_imports": ("forbids", "importing"),
    "frozen_signatures": ("forbids", "changing the signature of"),
    "keep_api": ("forbids", BREAKING),
    "no_new_dependencies": ("forbids", "new dependencies"),
    "line_budget": ("forbids", "changing more than {} lines"),
    "smallest_change": ("requires", "the smallest change"),
    "may_break": ("permits", BREAKING),
    "may_reshape": ("permits", RESHAPING),
    "may_go": ("permits", REMOVING),
    "must_stay": ("forbids", REMOVING),
}
_SINGLE = ("keep_api", "no_new_dependencies", "line_budget", "smallest_change")
_GROUPS = ("tests", "docs", "product")
_ADDS = regex(r"\b(?:add|writ|creat|includ|new)", re.I)
_ONE_WAY = regex(
    r"(?:import|depend|use|call).*\b(?:not|never) (?:the other way|vice.versa|(?:the|in) reverse)",
    re.I,
)
_EVERY = regex(r"\b(?:any|all|every|no|none)\b|(?<!their )signatures", re.I)


class TaskLimits:
    """A later order replaces an earlier one, but not a prohibition in the same breath."""

    def __init__(self, statements: Sequence[Utterance], mentions: Mentions) -> None:
        self.fields: dict[str, Limit] = defaultdict(dict)
        self._by_sentence = {x: [*said] for x, said in groupby(statements, lambda x: x.sentence)}
        self._mentions = mentions
        for index, statement in enumerate(statements):
            self._read(statement, statements[max(0, index - 50) : index])
            if statement is self._beside(statement)[-1]:
                self._ban_reverse(statement)

    def values(self) -> dict[str, Any]:
        """Return what was read for the fields of a Task."""
        return {
            field: next(iter(limit)) if field in _SINGLE else tuple(limit)
            for field, limit in self.fields.items()
            if limit and hasattr(Task, field)
        }

    def orders(self, leaving_out: Collection[str]) -> Iterator[Order]:
        """Yield one for each field and sentence."""
        for field in (field for field in _ORDERS if field not in leaving_out):
            stance, act = _ORDERS[field]
            for sentence, pairs in groupby(self.fields[field].items(), lambda x: x[1].sentence):
                values = [value for value, _ in pairs]
                names = tuple(value for value in values if isinstance(value, str))
                yield Order(stance, act.format(values[0]), names, sentence.text)

    def _read(self, said: Utterance, earlier: Sequence[Utterance]) -> None:
        match said.thing.kind, said.stance:
            case "name", "only":
                self._allow_only(said.thing.names, said, earlier)
            case "name", "forbidden":
                self._protect(said)
            case "name", "kept":
                self._keep(said)
            case "name", "banned":
                self._ban(said)
            case "name", stance if stance in POSITIVE:
                self._open(said)
            case "rest", "forbidden":
                self._allow_only(self._work_at_hand(said, earlier), said, earlier)
            case "rest", "permitted":
                self._lift(said, "allowed_paths", "allowed_symbols")
            case "api", "forbidden":
                self.fields["keep_api"][True] = said
                self.fields["may_break"].clear()
                if self._is_on_exported_signatures(said):
                    self._set("frozen_signatures", ["*"], said)
            case "api", "permitted":
                self._unbind_api(said)
            case "signature", "forbidden":
                self._set("frozen_signatures", self._signatures(said, earlier), said)
            case "signature", "permitted" | "ordered":
                self._thaw(said, earlier)
            case "dependencies", "forbidden":
                self.fields["no_new_dependencies"][True] = said
            case "dependencies", "permitted" | "ordered":
                self._lift(said, "no_new_dependencies")
            case "lines", "only" if said.thing.number:
                self.fields["line_budget"] = {said.thing.number: said}
            case "lines", "permitted":
                self._lift(said, "line_budget")
            case "size", "ordered":
                self.fields["smallest_change"][True] = said

    def _is_on_exported_signatures(self, said: Utterance) -> bool:
        """In TypeScript, "exported" takes in every function that another file can call."""
        words, tree = said.sentence.text[said.thing.start : said.thing.end], self._mentions.tree
        is_meant = re.fullmatch(r"exported .*signatures", words, re.I) and not self._owners(said)
        return bool(is_meant) and any(map(tree.is_typescript, tree))

    def _set(self, field: str, values: Iterable[str], said: Utterance) -> None:
        self.fields[field].update(dict.fromkeys(values, said))

    def _lift(self, said: Utterance, *fields: str, values: Iterable[str] | None = None) -> None:
        chosen = None if values is None else set(values)
        for limit in map(self.fields.__getitem__, fields):
            for value, source in list(limit.items()):
                if said.sentence.replaces(source.sentence) and (chosen is None or value in chosen):
                    del limit[value]

    def _allow_only(
        self, names: Sequence[Name], said: Utterance, earlier: Sequence[Utterance]
    ) -> None:
        names = [name for name in names if name.paths or name.symbols]
        if all(name.form == "new" for name in names):
            return
        self._lift(said, "allowed_paths", "allowed_symbols")
        symbols = [symbol for name in names for symbol in name.symbols]
        paths = [path for name in names for path in name.paths]
        self._lift(said, "protected_paths", "protected_symbols", values=(*paths, *symbols))
        if symbols and paths:
            paths += self._homes(name for name in names if not name.paths)
        if all(name.symbols or name.paths == TESTS for name in names):
            self._set("allowed_symbols", symbols, said)
        self._set("allowed_paths", paths, said)
        # "Add a test. Only touch cart.py." allows the test.
        for other in () if said.sentence.changes_mind else earlier:
            is_extra = other.thing.form in ("tests", "docs", "new")
            if other.stance in POSITIVE and (
                is_extra or not said.sentence.replaces(other.sentence)
            ):
                self._widen(other)

    def _work_at_hand(self, said: Utterance, earlier: Sequence[Utterance]) -> list[Name]:
        """Return what "anything else" is other than."""
        if any(self.fields[x] for x in ("allowed_paths", "allowed_symbols")):
            return []
        near = [x for x in earlier if x.sentence.block == earlier[-1].sentence.block]
        names = [x for x in named_by(near) if x.form not in ("tests", "docs", "package")]
        names = [name for name in names if name.form != "word"] or names
        if said.thing.form == "definitions":
            return [name._replace(paths=()) for name in names if name.symbols]
        # A function's helper may be part of what was meant, but another file is not.
        return [Name(x.form, 0, 0, x.paths or tuple(self._homes([x]))) for x in names]

    def _homes(self, names: Iterable[Name]) -> list[str]:
        symbols = (symbol.partition(".")[0] for name in names for symbol in name.symbols)
        return [f"/{path}" for symbol in symbols for path in self._mentions.homes(symbol)]

    def _widen(self, said: Utterance) -> None:
        for name in said.thing.names:
            if self.fields["allowed_symbols"]:
                self._set("allowed_symbols", name.symbols, said)
            is_inside = self._covers("allowed_paths", name.paths or self._homes([name]))
            if self.fields["allowed_paths"] and not is_inside:
                self._set("allowed_paths", name.paths or self._homes([name]), said)

    def _covers(self, field: str, paths: Sequence[str]) -> bool:
        matches = path_matcher([str(glob) for glob in self.fields[field]])
        return bool(paths) and all(matches(path.lstrip("/")) for path in paths)

    def _keep(self, said: Utterance) -> None:
        for name in (name for name in said.thing.names if name.form not in _GROUPS):
            for value in name.symbols or name.paths:
                self.fields["may_go"].pop(value, None)
                self.fields["must_stay"][value] = said

    def _let_go(self, said: Utterance, values: Sequence[str]) -> None:
        self._lift(said, "must_stay", values=values)
        self._set("may_go", (x for x in values if x not in self.fields["must_stay"]), said)

    def _protect(self, said: Utterance) -> None:
        for name in said.thing.names:
            for value in name.symbols or name.paths:
                self.fields["may_go"].pop(value, None)
            if name.symbols:
                self._set("protected_symbols", name.symbols, said)
            elif name.form != "new":
                self._set("protected_paths", name.paths, said)

    def _open(self, said: Utterance) -> None:
        """An order or leave to change a thing lifts an earlier ban on that very thing."""
        self._widen(said)
        for name in said.thing.names:
            # To ask for a new test is no leave to edit those that are there.
            if name.form == "tests" and _ADDS.search(said.sentence.text, 0, name.start):
                continue
            paths = () if name.symbols else name.paths
            is_whole = not any(spares_definition(said.sentence.text, x) for x in name.symbols)
            if said.stance == "removed" and name.form not in _GROUPS and is_whole:
                self._let_go(said, (*paths, *name.symbols))
            self._lift(said, "protected_paths", "protected_symbols", values=(*paths, *name.symbols))
            protected = self.fields["protected_paths"]
            is_exception = not any(path in protected for path in paths) and name.form == "path"
            if is_exception and self._covers("protected_paths", paths):
                self._set("protected_paths", (f"!{path}" for path in paths), said)
            bans = [str(ban) for ban in self.fields["forbidden_imports"]]
            if name.form == "package" or re.search(r"\b(?:import|use)\b", said.sentence.text):
                used = f"{name.module}."
                lifted = (ban for ban in bans if used.startswith(f"{ban.rpartition(' ')[2]}."))
                self._lift(said, "forbidden_imports", values=lifted)

    def _ban(self, said: Utterance) -> None:
        bound = [x for x in self._beside(said) if x.stance == "importer"]
        bound = [x for x in bound if in_same_clause(x, said)] or bound or self._placed(said)
        importers = [module for other in bound for module in self._modules(other.thing.names)]
        # An importer that is not understood must not turn the ban into one for all code.
        if not importers and any(other.thing.names for other in bound):
            return
        for module in filter(None, (name.module for name in said.thing.names)):
            bans = [f"{importer} -> {module}" for importer in importers] or [module]
            self._set("forbidden_imports", bans, said)

    def _placed(self, said: Utterance) -> list[Utterance]:
        """In "never import db from views", views is the importer, however it was classified."""
        text, end = said.sentence.text, said.thing.end
        beside = (x for x in self._beside(said) if x.stance != "banned")
        return [x for x in beside if text[end : x.thing.start] in (" from ", " in ", " into ")]

    def _ban_reverse(self, said: Utterance) -> None:
        """Read "views may import models, but not the other way round"."""
        text = said.sentence.text
        if not _ONE_WAY.search(text) or text.endswith("?"):
            return
        names = (name for other in self._beside(said) for name in other.thing.names)
        modules = list(dict.fromkeys(name.module for name in names if name.module))
        if len(modules) == 2:
            upper, lower = reversed(modules) if re.search(r"ed by\b", text) else modules
            self._set("forbidden_imports", [f"{lower} -> {upper}"], said)

    def _modules(self, names: Sequence[Name]) -> list[str]:
        homes = self._homes(name for name in names if not name.module)
        named = [name.module for name in names if name.module]
        return named + [self._mentions.module_name(path.lstrip("/")) for path in homes]

    def _beside(self, said: Utterance) -> list[Utterance]:
        return self._by_sentence[said.sentence]

    def _owners(self, said: Utterance) -> list[str]:
        near = (other for other in self._beside(said) if in_same_clause(said, other))
        return [symbol for other in near for name in other.thing.names for symbol in name.symbols]

    def _signatures(self, said: Utterance, earlier: Sequence[Utterance]) -> list[str]:
        text, (_, _, start, end, *_) = said.sentence.text, said.thing
        if owners := self._owners(said):
            return owners
        if re.match(
            r" (?:of|for|on) (?!any|all|exist|now|this|the (?:exist|func|meth))", text[end:]
        ):
            return []
        words = text[max(0, start - 25) : end]
        if said.thing.form == "signature" and _EVERY.search(words):
            return ["*"]
        lists = (other.thing.names for other in reversed(earlier))
        named = ([symbol for name in names for symbol in name.symbols] for names in lists)
        only = self._mentions.symbols if len(self._mentions.symbols) == 1 else []
        return next(filter(None, named), only)

    def _thaw(self, said: Utterance, earlier: Sequence[Utterance]) -> None:
        owners = self._signatures(said, earlier)
        self._lift(said, "frozen_signatures", values=None if owners == ["*"] else owners)
        if said.stance == "permitted":
            self._set("may_reshape", owners, said)

    def _unbind_api(self, said: Utterance) -> None:
        if owners := self._owners(said):
            self._set("may_break", owners, said)
            return
        self._lift(said, "keep_api", "frozen_signatures")
        if not self.fields["keep_api"]:
            self.fields["may_break"][True] = said
