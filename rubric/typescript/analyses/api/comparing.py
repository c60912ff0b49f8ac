"""What the users of one shape would find wrong with another, member by member."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rubric.facts.symbols import Difference, Parameter
from rubric.typescript.analyses.api.atoms import PRIMITIVES, PROMISE, passes, widened
from rubric.typescript.analyses.api.parameters import UNKNOWN_DEFAULT
from rubric.typescript.analyses.api.shapes import Shape, Typed
from rubric.typescript.syntax.nodes import Node

Flow = Literal["given", "taken"]
"""Users are given values of an exported type, or they make them and the library takes them."""
BOTH: tuple[Flow, ...] = ("given", "taken")
_DEEPEST = 7
_LONGEST_TYPE = 70
_RESULT = "the result"
_REST = "variadic positional"
_KEEP = "Keep the old form, and offer the new one under another name."


class Fault(NamedTuple):
    difference: Difference
    flows: tuple[Flow, ...]
    """Those of the whole export in which it does harm."""
    members: tuple[str, ...]
    """The names that lead from the export to the member that it is about."""
    old: Shape
    new: Shape | None
    is_on_absence: bool = False
    """All that changed is whether it may be `undefined`."""

    @property
    def nodes(self) -> tuple[Node | None, Node | None]:
        return self.old.node, self.new.node if self.new else None


class _Spot(NamedTuple):
    """Where in an export two shapes are."""

    members: tuple[str, ...]
    old: Shape
    new: Shape
    """Those of the member."""
    where: str = ""
    """Past the member, such as `options.port` or `the result`."""
    is_flipped: bool = False
    """It is in a parameter, so values flow the other way."""
    depth: int = 0

    def fault(self, flow: Flow | None, difference: Difference) -> Fault:
        """`flow` is that of the value at this spot, or None for either."""
        flows = (BOTH[BOTH.index(flow) ^ self.is_flipped],) if flow else BOTH
        return Fault(difference, flows, self.members, self.old, self.new)

    def call_fault(
        self, flow: Flow | None, what: str, says: str, hint: str, part: str = ""
    ) -> Fault:
        says = f"has changed: {self.where} {says}" if self.where else says
        return self.fault(flow, Difference("signature", what, says, hint, part))

    def inside(self, name: str) -> str:
        return f"{self.where}.{name}" if " " not in self.where else f"{name} in {self.where}"


@dataclass
class Comparer:
    may_differ: Callable[[Shape], bool] = bool
    """Tells whether a type that reads as it did may yet have changed."""
    named: Collection[str] = ()
    """The types that are compared under their own names, and so not where they are used."""
    seen: set[Hashable] = field(default_factory=set)

    def faults(self, old: Shape, new: Shape) -> list[Fault]:
        return list(self._compare(old, new, _Spot((), old, new)))

    def _compare(self, old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
        if old.value and new.value and old.value != new.value:
            says = (
                f"now has the value {new.value}, not {old.value}, so stored values read differently"
            )
            hint = f"Keep the value {old.value}, and give new members new values."
            yield at.fault(None, Difference("value", "value", says, hint, became=new.value))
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
        yield from _kinds(old, new, at)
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

    def _cases(self, old: Shape, new: Typed, at: _Spot) -> Iterator[Fault]:
        for step, was in (x for x in old.parts.items() if x[0][0] == "{"):
            tag = step[1:-1]
            if now := new.cases.get(step):
                inner = at._replace(where=at.where or f"the case {tag}", depth=at.depth + 1)
                yield from self._compare(was, now, inner)
            elif "" not in new.cases:
                says = f"no longer takes the case {tag}" + f" for {at.where}" * bool(at.where)
                yield at.fault("taken", Difference("type", "type", says, f"Keep {tag}.", tag))

    def _overloads(self, old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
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

    def _call(self, old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
        before, after = ([x for x in y.parameters or () if x.by_position] for y in (old, new))
        places = _places(before, after)
        yield from _arity(old, new, places, at)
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
            yield from (at.fault("given", x) for x in _default(was, now))
        keys = {x.name: x for x in new.parameters or () if x.by_keyword}
        for was in (x for x in old.parameters or () if x.by_keyword and x.name in keys):
            yield from (at.fault("given", x) for x in _default(was, keys[was.name]))
        if "()" in old.parts and "()" in new.parts:
            yield from self._result(old, new, at)

    def _result(self, old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
        was, now = old.parts["()"], new.parts["()"]
        is_marked = "untyped" in old.nature and _is_async(new) and not _is_async(old)
        was_plain = is_marked or {"any", "unknown"}.isdisjoint(was.atoms)
        if now.atoms == (PROMISE,) and PROMISE not in was.atoms and was_plain:
            says = "is now async, so its callers get a promise in place of the result"
            yield at.call_fault("given", "async", says, _KEEP)
        elif was.atoms == (PROMISE,) and {PROMISE, "any"}.isdisjoint(now.atoms):
            says = "no longer returns a promise, so callers that chain on it fail"
            yield at.call_fault("given", "sync", says, _KEEP)
        # A first annotation of a result changes nothing.
        elif ("untyped" in old.nature) == ("untyped" in new.nature):
            where = f"the result of {at.where}" if at.where else _RESULT
            found = self._compare(was, now, at._replace(where=where, depth=at.depth + 1))
            if was.atoms == ("undefined",):
                # Nobody reads it, but the callbacks that users wrote give nothing.
                found = (x for x in found if x.is_on_absence)
            is_guessed = "untyped" in old.nature
            yield from (x for x in found if not is_guessed or x.difference.what == "returns")

    def _members(self, old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
        before, after = ({k: v for k, v in x.parts.items() if k[0] in ".:"} for x in (old, new))
        for step, was in before.items():
            name, now = step.lstrip(".:"), after.get(step)
            if now is None or "protected" in now.traits - was.traits:
                if now or not (isinstance(new, Typed) and step[0] == "." and new.may_have(name)):
                    yield _lost(was, name, at)
                continue
            inner = at._replace(where=at.inside(name), depth=at.depth + 1)
            if not at.where:
                inner = _Spot((*at.members, name), was, now, "", at.is_flipped, at.depth + 1)
            found = list(_traits(was, now, name, inner))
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
                yield _demanded(now, step[1:], at, is_class=is_class)


def _arity(old: Shape, new: Shape, places: Sequence[int | None], at: _Spot) -> Iterator[Fault]:
    before, after = ([x for x in y.parameters or () if x.by_position] for y in (old, new))
    had_rest, has_rest = (any(x.passing == _REST for x in y.parameters or ()) for y in (old, new))
    is_untyped = "untyped" in old.nature | new.nature
    added = [x.name for n, x in enumerate(after) if n not in places and not x.optional]
    for name in () if had_rest else added:
        says = f"has a new required parameter, {name}"
        yield at.call_fault("given", "required", says, f"Make {name} optional.", name)
    for position, (was, place) in enumerate(zip(before, places, strict=True)):
        name = was.name
        if place is None:
            says = f"no longer has the parameter {name}"
            if not has_rest:
                yield at.call_fault(None, "removed", says, f"Keep {name}.", name)
            continue
        if place != position and not added and None not in places:
            says = f"now takes {name} in position {place + 1}, not {position + 1}"
            hint = "Keep the order, and put new parameters last."
            yield at.call_fault(None, "moved", says, hint, name)
        if was.optional and not after[place].optional and (was.default or not is_untyped):
            hint = f"Keep {name} optional."
            yield at.call_fault("given", "required", f"now requires {name}", hint, name)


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


def _default(was: Parameter, now: Parameter) -> Iterator[Difference]:
    if was.default != now.default and {was.default, now.default}.isdisjoint(("", UNKNOWN_DEFAULT)):
        says = f"now defaults {was.name} to {now.default}, not {was.default}"
        says += ", so calls that leave it out behave differently"
        hint = f"Keep the default, and pass {was.name} where the new value is wanted."
        yield Difference("value", "default", says, hint, was.name, now.default)


def _lost(was: Shape, name: str, at: _Spot) -> Fault:
    if not at.where:
        says = "was removed, so code that uses it fails"
        lost = Difference("removed", "removed", says, "Keep it, and deprecate it first.")
        return Fault(lost, BOTH, (*at.members, name), was, None)
    if at.is_flipped:
        says = f"no longer takes {at.inside(name)}"
        return at.fault(None, Difference("signature", "removed", says, f"Keep {name}.", name))
    says = f"no longer gives {at.inside(name)}"
    return at.fault("given", Difference("type", "returns", says, f"Keep {name}.", name))


def _demanded(now: Shape, name: str, at: _Spot, *, is_class: bool) -> Fault:
    if is_class or ("function" in now.atoms and not at.where):
        says = f"now requires {name}, which existing implementations do not define"
        hint = f"Give {name} a default body." if is_class else f"Make {name} optional."
        return at.fault(
            None if is_class else "taken", Difference("abstract", "abstract", says, hint, name)
        )
    says = f"now requires {at.inside(name)}" if at.where else f"has a new required field, {name}"
    return at.fault(
        "taken", Difference("signature", "required", says, f"Make {name} optional.", name)
    )


def _traits(was: Shape, now: Shape, name: str, at: _Spot) -> Iterator[Fault]:
    if "optional" in was.traits - now.traits:
        says = f"now requires {at.where}" if at.where else "is now required"
        yield at.fault(
            "taken", Difference("signature", "required", says, f"Keep {name} optional.", name)
        )
    if "optional" in now.traits - was.traits:
        says = f"may now leave out {at.where}" if at.where else "is now optional"
        says += ", so code that reads it may get undefined"
        yield at.fault("given", Difference("type", "returns", says, f"Keep {name} required.", name))
    if (
        "read-only" in now.traits - was.traits
        and not at.where
        and now.node
        and now.node.kind == "GetAccessor"
    ):
        says = "can no longer be assigned to"
        yield at.fault("given", Difference("signature", "read-only", says, "Give it a setter."))


def _kinds(old: Shape, new: Shape, at: _Spot) -> Iterator[Fault]:
    """A new literal beside others is how a list of cases grows, so it harms no reader."""
    if old.atoms == new.atoms:
        return
    was, now = _short(old.text), _short(new.text)
    if "any" in new.atoms:
        written = at.new.node and at.new.node.type
        if written and written.code == now == "any" and at.where in ("", _RESULT):
            says = f"now gives any, not {was}, so its users lose their type checks"
            yield at.fault("given", Difference("type", "returns", says, f"Keep {was}.", became=now))
        return
    # An alias reads the same on both sides, or says nothing of what it was.
    is_alias = was == now or bool(at.old.node and at.old.node.label == was)
    part = "" if " " in at.where else at.where.rstrip("[]").rpartition(".")[2]
    place = f" for {at.where}" * bool(at.where)
    if gained := {x for x in new.atoms if not passes(x, [*map(widened, old.atoms)])}:
        says = f"now gives {now}{place}" if place else f"is now {now}"
        says = f"now returns {now}" if at.where == _RESULT else says
        why = f"which may now be {_listed(gained)}" if is_alias else f"where callers expect {was}"
        fault = at.fault("given", Difference("type", "returns", f"{says}, {why}", _KEEP, part, now))
        yield fault._replace(is_on_absence=gained == {"undefined"} and at.where != _RESULT)
    if lost := {x for x in old.atoms if not passes(x, new.atoms)}:
        says = f"now takes {now}{place}, where callers pass {was}"
        says = f"no longer takes {_listed(lost)}{place}" if is_alias else says
        narrowed = Difference("type", "type", says, f"Keep accepting {was}.", part, now)
        yield at.fault("taken", narrowed)._replace(is_on_absence=lost == {"undefined"})


def _is_a_librarys(shape: Shape) -> bool:
    return any(atom.startswith("library:") for atom in shape.atoms)


def _cores(shape: Shape) -> set[str]:
    return {atom for atom in shape.atoms if not atom.startswith(PRIMITIVES)}


def _listed(atoms: set[str]) -> str:
    return " or ".join(sorted(atom.partition(":")[2] or atom for atom in atoms))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TYPE else f"{text[:_LONGEST_TYPE]}..."
