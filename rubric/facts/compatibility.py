"""What a caller of one Symbol would find wrong with another."""

import re
from collections.abc import Callable, Iterator, Sequence

from rubric.facts.symbols import EMPTY, NOTHING, SINGLE, Difference, Parameter, Symbol
from rubric.facts.wording import KEEP_OLD_FORM, new_default, new_value

CannotPass = Callable[[str, str], bool]
"""Tells whether some value of the first type is certainly not of the second."""

_CALLED = ("function", "class")
_VARIADIC = {"variadic positional": "*", "variadic keyword": "**"}


def differences(cannot_pass: CannotPass, old: Symbol, new: Symbol) -> Iterator[Difference]:
    if old == new or "unknown" in (old.kind, new.kind):
        return
    # A decorator that came or went may adapt old calls, or make a property of a method.
    if old.wrappers != new.wrappers:
        return
    if (old.kind in _CALLED) != (new.kind in _CALLED):
        yield from _changed_kind(old, new)
        return
    yield from _traits(old, new)
    if old.parameters is not None and new.parameters is not None:
        yield from _parameters(cannot_pass, old, new)
    if _are_comparable(old.value, new.value) and old.value != new.value:
        yield new_value(old.value, new.value)
    for name in sorted(set(new.abstract) - set(old.abstract)):
        says = f"now requires {name}, which existing subclasses do not define"
        yield Difference("abstract", "abstract", says, f"Give {name} a default body.", name)
    for base in old.bases:
        if new.kind == "class" and cannot_pass(new.type, base):
            name = base.rpartition(".")[2]
            says = f"no longer inherits from {name}, so code that takes it for one fails"
            yield Difference("type", "base", says, f"Keep {name} among its bases.", name)
    if "class" not in (old.kind, new.kind):
        yield from _results(cannot_pass, old, new)


def _changed_kind(old: Symbol, new: Symbol) -> Iterator[Difference]:
    data = old if new.kind in _CALLED else new
    if data.kind == "property" or ("data" in data.traits and "Callable" not in data.type):
        outcome = "reading it gives a function" if data is old else "calling it fails"
        was, now = (f"{'an' if s.kind == 'attribute' else 'a'} {s.kind}" for s in (old, new))
        says = f"was {was} and is now {now}, so {outcome}"
        yield Difference("signature", "kind", says, KEEP_OLD_FORM, became=new.kind)


def _traits(old: Symbol, new: Symbol) -> Iterator[Difference]:
    gained, lost = set(new.traits) - set(old.traits), set(old.traits) - set(new.traits)
    if "async" in gained:
        says = "is now async, so its callers get a coroutine in place of the result"
        yield Difference("signature", "async", says, KEEP_OLD_FORM)
    if "async" in lost and not any(word in new.type for word in ("Await", "Corout", "Future")):
        says = "is no longer async, so callers that await it fail"
        yield Difference("signature", "sync", says, KEEP_OLD_FORM)
    # A class's constant is not there to be assigned to.
    if "read-only" in gained and ("assigned" in lost or new.kind == "class"):
        says = f"can no longer {'have its fields' if new.kind == 'class' else 'be'} assigned to"
        yield Difference("signature", "read-only", says, "Keep it writable, or give it a setter.")
    on_class = {"staticmethod", "classmethod"}
    if lost & on_class and not gained & on_class and new.kind == "function":
        says = "now needs an instance, so calls on the class fail"
        yield Difference("signature", "instance", says, f"Keep it a {min(lost & on_class)}.")


def _parameters(cannot_pass: CannotPass, old: Symbol, new: Symbol) -> Iterator[Difference]:
    before, after = old.parameters or (), new.parameters or ()
    is_record = bool({"data", "tuple", "dict", "model"}.intersection(old.traits))
    noun = "key" if "dict" in old.traits else "field" if is_record else "parameter"
    slots = [parameter for parameter in after if parameter.by_position]
    keywords = {parameter.name: parameter for parameter in after if parameter.by_keyword}
    takes = {parameter.passing for parameter in after}
    old_names = {parameter.name for parameter in before}
    # A new required parameter breaks every call, so what it pushes along is not reported too.
    pushed = any(not p.optional and p.name not in old_names for p in slots) and len(slots) > sum(
        parameter.by_position for parameter in before
    )
    matched: set[Parameter | None] = set()

    def broken(what: str, says: str, hint: str, became: str = "") -> Difference:
        return Difference("signature", what, says, hint, name, became)

    def only_by_keyword() -> Difference:
        says = f"now takes {name} only by keyword, so calls that pass it by position fail"
        return broken("kind", says, "Make only new parameters keyword-only.")

    for position, was in enumerate(before):
        name = was.name
        if was.passing in _VARIADIC:
            # Spelling out what `*args` or `**kwargs` used to take is no loss.
            forwards = sum(parameter.passing in _VARIADIC for parameter in before) == 2
            if (
                _VARIADIC[was.passing] == "*"
                and was.passing in takes
                and slots[position:]
                and not forwards
            ):
                says = (
                    f"now takes {slots[position].name} before *{name}, so positional calls go wrong"
                )
                yield broken("moved", says, f"Put {slots[position].name} after *{name}.")
            elif was.passing not in takes and all(p.name in old_names for p in after):
                says = f"no longer takes {_VARIADIC[was.passing]}{name}"
                yield broken("removed", says, "Keep accepting the extra arguments.")
            continue
        slot = slots[position] if was.by_position and position < len(slots) else None
        fresh = slot if slot and slot.name not in old_names else None
        now = keywords.get(name) if was.by_keyword else slot
        if now and fresh and now is not fresh and _is_shim(was, now, fresh, new):
            matched |= {now, fresh}
            continue
        if now is None and was.by_keyword:
            same = next((p for p in slots if p.name == name), None)
            heir = same or fresh or _keyword_heir(was, before, after)
            matched.add(heir)
            by_position = not was.by_position or fresh or same or "variadic positional" in takes
            if "variadic keyword" in takes and by_position:
                continue
            if "variadic keyword" in takes:
                yield only_by_keyword()
            elif same:
                says = f"no longer takes {name} by keyword"
                yield broken("kind", says, f"Keep {name} after the `/`.")
            elif heir:
                says = f"has its {noun} {name} renamed to {heir.name}, so `{name}=` fails"
                yield broken("renamed", says, f"Keep the name {name}, or accept both.", heir.name)
            else:
                yield broken("removed", f"no longer has the {noun} {name}", f"Keep {name}.")
            continue
        if now is None:
            if "variadic positional" not in takes:
                yield broken("removed", f"no longer has the {noun} {name}", f"Keep {name}.")
            continue
        matched.add(now)
        if was.by_position and not now.by_position and "variadic positional" not in takes:
            yield only_by_keyword()
        elif was.by_position and now.by_position and now is not slot and not pushed:
            says = f"now takes {name} in position {slots.index(now) + 1}, not {position + 1}"
            hint = f"Keep the order, and put new {noun}s last."
            yield broken("moved", f"{says}, so positional calls go wrong", hint)
        if was.optional and not now.optional:
            yield broken("required", f"now requires {name}", f"Keep {name} optional.")
        yield from _values(cannot_pass, was, now, noun)
    spelled_out = any(parameter.passing in _VARIADIC for parameter in before) and not any(
        parameter.passing in _VARIADIC for parameter in after
    )
    for added in after:
        name = added.name
        if added not in matched and not added.optional and not spelled_out:
            yield broken("required", f"has a new required {noun}, {name}", f"Make {name} optional.")
        elif added not in matched and "tuple" in old.traits and "tuple" in new.traits:
            says = f"has a new field, {name}, so code that unpacks it fails"
            yield broken("added", says, "Offer the new value as a property.")


def _is_shim(was: Parameter, kept: Parameter, heir: Parameter, function: Symbol) -> bool:
    """A renamed parameter keeps its position, and its old name stays on as a spare keyword."""
    spare = kept.optional and kept.default in ("None", "")
    changed = not was.optional or was.default != kept.default
    same_default = not was.optional or was.default in (heir.default, heir.fallback)
    return spare and same_default and (changed or "warns" in function.traits)


def _keyword_heir(
    was: Parameter, before: Sequence[Parameter], after: Sequence[Parameter]
) -> Parameter | None:
    """When one keyword goes and one like it comes, it was renamed."""
    gone = {p.name for p in before} - {p.name for p in after}
    new = [p for p in after if p.name not in {p.name for p in before}]
    alike = len(gone) == len(new) == 1 and new[0]._replace(name=was.name) == was
    return new[0] if alike else None


def changed_default(was: Parameter, now: Parameter) -> list[Difference]:
    name = was.name
    old, new = ({p.default, p.fallback} - {""} for p in (was, now))
    unknown = not _are_comparable(was.default, now.default) or "?" in old | new
    if unknown or old & new or {was.default, now.default} == {EMPTY, "None"}:
        return []
    return [new_default(name, was.default, now.fallback or now.default)]


def _values(
    cannot_pass: CannotPass, was: Parameter, now: Parameter, noun: str
) -> Iterator[Difference]:
    name = was.name
    if changed := changed_default(was, now):
        yield from changed
    elif cannot_pass(was.type, now.type):
        says = f"now takes {now.type} for its {noun} {name}, where callers pass {was.type}"
        yield Difference("type", "type", says, f"Keep accepting {was.type}.", name, now.type)


def _results(cannot_pass: CannotPass, old: Symbol, new: Symbol) -> Iterator[Difference]:
    verb = "returns" if old.kind == "function" else "gives"
    # Nobody uses the result of a function that returned None.
    if old.type != "None" and cannot_pass(new.type, old.type):
        says = f"now {verb} {new.type}, where callers expect {old.type}"
        yield Difference("type", "returns", says, KEEP_OLD_FORM, became=new.type)
        return
    if old.shape in ((), NOTHING) or not new.shape or (old.shape, new.shape) == (SINGLE, NOTHING):
        return
    lost = [key for key in old.shape[1:] if key not in new.shape]
    if old.shape[0] == new.shape[0] == "dict":
        for key in lost:
            says = f"no longer {verb} the key {key}"
            yield Difference("type", "returns", says, f"Keep {key} in the result.", key.strip("'"))
    elif old.shape != new.shape and _shape_matters(old, new):
        says = f"now {verb} {_shape_name(new.shape)}, where callers expect {_shape_name(old.shape)}"
        yield Difference("type", "returns", says, KEEP_OLD_FORM, became=new.shape[0])


def _shape_matters(old: Symbol, new: Symbol) -> bool:
    """A list serves those who unpacked a tuple or looped over a generator."""
    promised_little = "Itera" in old.type and new.shape[0] != "dict"
    kinds = {old.shape[0], new.shape[0]}
    return not promised_little and kinds != {"list", "tuple"} and old.shape[0] != "generator"


def _shape_name(shape: tuple[str, ...]) -> str:
    if shape == NOTHING:
        return "None"
    return f"a tuple of {shape[-1]}" if shape[0] == "tuple" else f"a {shape[0]}"


def same_signature(old: Symbol, new: Symbol) -> bool:
    """Respelling a default or an annotation, or adding an annotation, changes no signature."""
    if old.parameters is None or new.parameters is None:
        return True

    def agree(one: str, other: str) -> bool:
        return one == other or not (one and other)

    return (
        len(old.parameters) == len(new.parameters)
        and ("async" in old.traits) == ("async" in new.traits)
        and (old.kind == "class" or agree(old.type, new.type))
        and all(
            (was.name, was.passing, was.optional) == (now.name, now.passing, now.optional)
            and agree(was.default, now.default)
            and agree(was.type, now.type)
            for was, now in zip(old.parameters, new.parameters, strict=True)
        )
    )


def _are_comparable(one: str, other: str) -> bool:
    """`timedelta(days=1)` may equal `timedelta(hours=24)`, but never `timedelta(days=2)`."""
    forms = {
        re.sub(r"(?<=[(= ])(?:'[^']*'|[-\d.]+)", "", v)
        for v in (one, other)
        if re.match(r"[\w.]+\(", v)
    }
    both_made = all(re.match(r"[\w.]+\(", value) for value in (one, other))
    return bool(one and other) and (not forms or (both_made and len(forms) == 1))
