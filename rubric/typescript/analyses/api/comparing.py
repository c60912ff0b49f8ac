"""What the users of one shape would find wrong with another, member by member."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from rubric.facts.symbols import Difference, Parameter
from rubric.facts.wording import KEEP_OLD_FORM, new_value
from rubric.typescript.analyses.api.atoms import PRIMITIVES, PROMISE
from rubric.typescript.analyses.api.faults import (
    RESULT,
    Fault,
    Spot,
    arity_faults,
    default_changes,
    demanded_member,
    kind_faults,
    lost_member,
    trait_faults,
)
from rubric.typescript.analyses.api.headers import header_faults
from rubric.typescript.analyses.api.shapes import Shape
from rubric.typescript.analyses.api.typed import Typed

_DEEPEST = 7


@dataclass
class Comparer:
    may_differ: Callable[[Shape], bool] = bool
    """Tells whether a type that reads as it did may yet have changed."""
    named: Collection[str] = ()
    """The types that are compared under their own names, and so not where they are used."""
    seen: set[Hashable] = field(default_factory=set)

    def faults(self, old: Shape, new: Shape) -> list[Fault]:
        return list(self._compare(old, new, Spot((), old, new)))

    def _compare(self, old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
        if old.value and new.value and old.value != new.value:
            yield at.fault(None, new_value(old.value, new.value))
        key: Hashable = old.identity, new.identity
        if at.depth and (old.text == new.text or key in self.seen):
            name = re.sub(r"<.*>| \| (?:undefined|null)", "", old.text)
            is_read_alike = not (self.may_differ(old) or self.may_differ(new))
            if name in self.named or (is_read_alike and old.text == new.text):
                return
            # A generic type is one type, whatever its arguments.
            key = name if name.isidentifier() and not _is_a_librarys(old) else key
        if "any" in old.atoms:
            return
        yield from kind_faults(old, new, at)
        yield from header_faults(old, new, at)
        if at.depth > _DEEPEST or key in self.seen or _cores(old) != _cores(new):
            return
        self.seen.add(key)
        if old.parameters is not None and new.parameters is not None:
            yield from self._overloads(old, new, at)
        if "listed" in old.nature & new.nature:
            yield from self._members(old, new, at)
        if isinstance(new, Typed):
            yield from self._cases(old, new, at)
        for step in sorted({"[]", "<1>", "<2>"} & old.parts.keys() & new.parts.keys()):
            where = f"{at.where or 'it'}[]" if step == "[]" and " " not in at.where else at.where
            inner = at._replace(where=where or "its value", depth=at.depth + 1)
            yield from self._compare(old.parts[step], new.parts[step], inner)

    def _cases(self, old: Shape, new: Typed, at: Spot) -> Iterator[Fault]:
        for step, was in (x for x in old.parts.items() if x[0][0] == "{"):
            tag = step[1:-1]
            if now := new.cases.get(step):
                inner = at._replace(where=at.where or f"the case {tag}", depth=at.depth + 1)
                yield from self._compare(was, now, inner)
            elif "" not in new.cases:
                says = f"no longer takes the case {tag}" + f" for {at.where}" * bool(at.where)
                yield at.fault("taken", Difference("type", "type", says, f"Keep {tag}.", tag))

    def _overloads(self, old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
        """Each old signature needs one new one that serves its callers."""
        olds, news = ([x, *(v for k, v in x.parts.items() if k[0] == "#")] for x in (old, new))
        olds, news = ([x for x in y if x.parameters is not None] for y in (olds, news))
        if len(olds) == len(news) == 1:
            yield from self._call(old, new, at)
            return
        texts = {x.signature for x in news}
        for was in (x for x in olds if not x.signature or x.signature not in texts):
            last = at._replace(depth=_DEEPEST)
            tried = (list(Comparer(self.may_differ)._call(was, now, last)) for now in news)
            best = min(tried, key=lambda found: sum("given" in x.flows for x in found))
            # One signature with unions may have been split into several.
            yield from (x for x in best if len(news) == 1 or x.difference.topic == "signature")

    def _call(self, old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
        before, after = ([x for x in y.parameters or () if x.by_position] for y in (old, new))
        places = _places(before, after)
        yield from arity_faults(old, new, places, at)
        for position, (was, place) in enumerate(zip(before, places, strict=True)):
            if place is None:
                continue
            now = after[place]
            types = old.parts.get(f"({position + 1})"), new.parts.get(f"({place + 1})")
            if types[0] and types[1]:
                inner = at._replace(where=was.name, is_flipped=not at.is_flipped)
                found = self._compare(types[0], types[1], inner._replace(depth=at.depth + 1))
                is_told = was.optional or now.optional
                yield from (x for x in found if not (x.is_on_absence and is_told))
            yield from (at.fault("given", x) for x in default_changes(was, now))
        keys = {x.name: x for x in new.parameters or () if x.by_keyword}
        for was in (x for x in old.parameters or () if x.by_keyword and x.name in keys):
            yield from (at.fault("given", x) for x in default_changes(was, keys[was.name]))
        if "()" in old.parts and "()" in new.parts:
            yield from self._result(old, new, at)

    def _result(self, old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
        was, now = old.parts["()"], new.parts["()"]
        is_marked = "untyped" in old.nature and _is_async(new) and not _is_async(old)
        was_plain = is_marked or {"any", "unknown"}.isdisjoint(was.atoms)
        if now.atoms == (PROMISE,) and PROMISE not in was.atoms and was_plain:
            says = "is now async, so its callers get a promise in place of the result"
            yield at.call_fault("given", "async", says, KEEP_OLD_FORM)
        elif was.atoms == (PROMISE,) and {PROMISE, "any"}.isdisjoint(now.atoms):
            says = "no longer returns a promise, so callers that chain on it fail"
            yield at.call_fault("given", "sync", says, KEEP_OLD_FORM)
        # A first annotation of a result changes nothing.
        elif ("untyped" in old.nature) == ("untyped" in new.nature):
            where = f"the result of {at.where}" if at.where else RESULT
            found = self._compare(was, now, at._replace(where=where, depth=at.depth + 1))
            if was.atoms == ("undefined",):
                # Nobody reads it, but the callbacks that users wrote give nothing.
                found = (x for x in found if x.is_on_absence)
            is_guessed = "untyped" in old.nature
            yield from (x for x in found if not is_guessed or x.difference.what == "returns")

    def _members(self, old: Shape, new: Shape, at: Spot) -> Iterator[Fault]:
        before, after = ({k: v for k, v in x.parts.items() if k[0] in ".:"} for x in (old, new))
        for step, was in before.items():
            name, now = step.lstrip(".:"), after.get(step)
            if now is None or "protected" in now.traits - was.traits:
                if now or not (isinstance(new, Typed) and step[0] == "." and new.may_have(name)):
                    yield lost_member(was, name, at)
                continue
            inner = at._replace(where=at.inside(name), depth=at.depth + 1)
            if not at.where:
                inner = Spot((*at.members, name), was, now, "", at.is_flipped, at.depth + 1)
            found = list(trait_faults(was, now, name, inner))
            yield from found
            changes = self._compare(was, now, inner)
            yield from (x for x in changes if not (found and x.is_on_absence))
        is_class = "class" in new.nature
        if "untyped" in old.nature or (isinstance(old, Typed) and old.lacks_a_base):
            return
        for step, now in after.items():
            was_abstract = step in before and "abstract" in before[step].traits
            if "optional" in now.traits or was_abstract or (step in before and not is_class):
                continue
            if "abstract" in now.traits or not is_class:
                yield demanded_member(now, step[1:], at, is_class=is_class)


def _places(before: Sequence[Parameter], after: Sequence[Parameter]) -> list[int | None]:
    """Return where each old parameter is now. Its name counts only if it shows a move."""
    old, new = ([x.name.lstrip("_") for x in each] for each in (before, after))
    are_distinct = len({*old}) == len(old) and len({*new}) == len(new)
    if are_distinct and ({*old} <= {*new} or {*new} <= {*old}):
        return [new.index(name) if name in new else None for name in old]
    return [n if n < len(new) else None for n in range(len(old))]


def _is_async(function: Shape) -> bool:
    node = function.node
    return bool(node and (node.initializer or node).bare.has("async"))


def _is_a_librarys(shape: Shape) -> bool:
    return any(atom.startswith("library:") for atom in shape.atoms)


def _cores(shape: Shape) -> set[str]:
    return {atom for atom in shape.atoms if not atom.startswith(PRIMITIVES)}
