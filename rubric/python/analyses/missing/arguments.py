"""Finds calls whose arguments cannot be bound."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rubric.environments.environment import Version
from rubric.model.context import Context, Side, memoized
from rubric.python.analyses.missing.doubles import may_be_double
from rubric.python.analyses.missing.models import model_signature
from rubric.python.analyses.missing.receivers import modified_receivers, receivers
from rubric.python.analyses.missing.suspects import counterparts, suspect_calls
from rubric.python.analyses.missing.versions import added_in, oldest_supported
from rubric.python.semantic.bindings import scope_of
from rubric.python.semantic.checking_only import is_type_checking_only
from rubric.python.semantic.classes import Class
from rubric.python.semantic.dynamics import hides_construction
from rubric.python.semantic.exceptions import catches
from rubric.python.semantic.guards import expects, is_conditional
from rubric.python.semantic.inference import is_requests_patched, member, type_of
from rubric.python.semantic.keywords import keywords_of
from rubric.python.semantic.members.mentions import is_in_library, libraries_of
from rubric.python.semantic.members.presence import (
    is_interface,
    is_set_from_outside,
    possible_subclasses,
)
from rubric.python.semantic.members.usage import is_made_by_library, likely_classes
from rubric.python.semantic.modules.outdated import is_from_outdated
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import definitions, qualified_name
from rubric.python.semantic.signatures import (
    Mismatch,
    Signature,
    constructors,
    faults,
    forwarding_call,
    signature_of,
)
from rubric.python.semantic.types import (
    EVERYDAY_NAMES,
    ClassObject,
    Instance,
    Routine,
    Super,
    Type,
    Types,
    either,
)
from rubric.python.syntax.nodes import last_word, walk
from rubric.python.tools.astroid_types import Read

_MOST_FORWARDINGS = 4
_MOST_FILES = 12
# Their stubs describe what a type checker accepts, which is less than what runs.
_SPECIAL_FORMS = ("typing.", "builtins.super", "builtins.type", "enum.")


class BadCall(NamedTuple):
    module: Module
    node: ast.Call
    fault: Mismatch
    proven: bool = True
    """Otherwise the receiver is unknown, and no method of that name takes these arguments."""
    since: Version | None = None
    """The Python from which the call works, if the project supports an older one."""
    key: Located | None = None
    """Where the argument is put into a dictionary that the call unpacks."""
    relayed: ast.Call | None = None
    """The call that a thread is to make, if the fault lies there."""


def bad_calls(side: Side) -> list[BadCall]:
    found = _in_modified(side.context)
    if not side.is_original:
        return found
    calls = counterparts(side.context, [(x.module, x.node) for x in found], ast.Call)
    methods = [(m, x.func) for m, x in calls if isinstance(x.func, ast.Attribute)]
    return list(_judged(calls, receivers(side, methods)))


@memoized
def _in_modified(context: Context) -> list[BadCall]:
    return list(_judged(suspect_calls(context), modified_receivers(context)))


def _judged(
    calls: Sequence[tuple[Module, ast.Call]], known: Mapping[Read, Types]
) -> Iterator[BadCall]:
    for module, call in calls:
        module.project.context.deadline.check()
        if qualified_name(module, call).startswith(_SPECIAL_FORMS) or _is_operator(call):
            continue
        kinds, func = type_of(module, call.func), call.func
        if None in kinds and isinstance(func, ast.Attribute) and (module, func) in known:
            kinds = either(member(owner, func.attr) for owner in known[module, func])
        found = _bad_call(module, call, kinds) if kinds and all(kinds) else _by_name(module, call)
        found = found or (_bad_option(module, call, kinds) if kinds and all(kinds) else None)
        found = found or _bad_relay(module, call)
        if found and not _is_guarded(module, call) and not _tries_validation(module, call):
            subject = f"the call of {found.fault.signature.name}"
            if not is_from_outdated(module, call.func, _homes(kinds), subject):
                yield found


def _homes(kinds: Types) -> Iterator[Module]:
    """Yield the modules that have a say in what a call takes."""
    for kind in kinds:
        if isinstance(kind, Routine):
            yield kind.module
        owner = kind.receiver if isinstance(kind, Routine) else kind
        if isinstance(owner, Instance | ClassObject | Super):
            yield from (cls.module for cls in owner.cls.mro)


def _is_operator(call: ast.Call) -> bool:
    """Code that spells out `__setitem__` and its like expects them to have been instrumented."""
    name = last_word(call)
    return name.endswith("__") and name not in ("__init__", "__new__")


def _is_guarded(module: Module, call: ast.Call) -> bool:
    source = module.source
    if expects(module, call, TypeError) or is_type_checking_only(source, call):
        return True
    if isinstance(call.func, ast.Attribute) and may_be_double(module, call.func):
        return True
    for outer in source.ancestors(call):
        # The fallback for another version's signature.
        if isinstance(outer, ast.ExceptHandler) and catches(
            module, outer.type, TypeError, broad=False
        ):
            return True
    return is_conditional(module, call)


def _tries_validation(module: Module, call: ast.Call) -> bool:
    """A model refuses a call with a ValidationError, which is a ValueError."""
    classes = [x.cls for x in type_of(module, call.func) if isinstance(x, ClassObject)]
    if not classes:
        return False
    around = module.source.ancestors(call)
    if not any(map(model_signature, classes)):
        # So does a dataclass of pydantic's.
        items = (item for x in around if isinstance(x, ast.With) for item in x.items)
        return any(last_word(x) == "ValidationError" for item in items for x in walk(item))
    is_tested = module.is_test and any(
        isinstance(x, ast.With | ast.Try | ast.Lambda) for x in around
    )
    return is_tested or expects(module, call, ValueError)


def _signatures(kind: Type | None) -> list[Signature | None]:
    if isinstance(kind, Routine):
        return [signature_of(kind)]
    if isinstance(kind, ClassObject) and (of_model := model_signature(kind.cls)):
        return [of_model]
    if isinstance(kind, ClassObject) and not kind.cls.is_enum:
        own_new = any("__new__" in x.body for x in kind.cls.mro)
        return constructors(kind.cls) if own_new or not hides_construction(kind.cls) else [None]
    return [None]


def _bad_call(module: Module, call: ast.Call, kinds: Types) -> BadCall | None:
    signatures = [signature for kind in kinds for signature in _signatures(kind)]
    if None in signatures:
        return None
    found = [_fault(call, signature) for signature in signatures if signature]
    if not all(found):
        return _too_new(module, call, signatures, found)
    overriding = (x for kind in kinds for x in _overriding(module, kind))
    if not all(signature and _fault(call, signature) for signature in overriding):
        return None
    fault = _shared(call, list(filter(None, found)))
    return fault and BadCall(module, call, fault)


def _bad_option(module: Module, call: ast.Call, kinds: Types) -> BadCall | None:
    """Judge each key of a `**options` as if the call spelled it."""
    if all(keyword.arg for keyword in call.keywords):
        return None
    for name, value, place, is_certain in keywords_of(module, call).found:
        assert isinstance(value.node, ast.expr)
        spelled = ast.Call(call.func, call.args, [*call.keywords, ast.keyword(name, value.node)])
        found = _bad_call(module, spelled, kinds) if place.node not in call.keywords else None
        if found and found.fault[:2] == ("unknown", name):
            # The key may be set only for another call, under the opposite of this one's condition.
            around = module.source.ancestors(call)
            is_chosen = any(isinstance(x, ast.If | ast.IfExp | ast.Match) for x in around)
            if (is_certain or not is_chosen) and not is_conditional(place.module, place.node):
                return found._replace(node=call, key=place)
    return None


def _bad_relay(module: Module, call: ast.Call) -> BadCall | None:
    """Judge `to_thread(work, x)` as `work(x)`."""
    is_relay = qualified_name(module, call) == "asyncio.to_thread"
    start = 0 if is_relay else 1 if last_word(call) == "run_in_executor" else len(call.args)
    if len(call.args) <= start or any(isinstance(x, ast.Starred) for x in call.args[: start + 1]):
        return None
    work, *given = call.args[start:]
    kinds, relayed = type_of(module, work), ast.Call(work, given, call.keywords)
    found = _bad_call(module, relayed, kinds) if kinds and all(kinds) else None
    return found and found._replace(node=call, relayed=relayed)


def _shared(call: ast.Call, found: list[Mismatch]) -> Mismatch | None:
    """Overloads may each refuse a call that runs, so they must all refuse it for one reason."""
    if len(found) == 1:
        return found[0]
    every = [{x[:2] for x in faults(call, fault.signature)} | {fault[:2]} for fault in found]
    common = (fault for fault in found if all(fault[:2] in own for own in every))
    return next(common, None)


def _too_new(
    module: Module, call: ast.Call, signatures: list[Signature | None], found: list[Mismatch | None]
) -> BadCall | None:
    fitting = [x for x, fault in zip(signatures, found, strict=True) if x and not fault]
    fault = next((x for x in found if x and x.problem == "unknown"), None)
    if fault is None:
        return None
    routines = (signature.routine for signature in fitting)
    since = min(added_in(x.module, x.function) if x else (3, 0) for x in routines)
    if since > (3, 0) and since > (oldest_supported(module) or since):
        return BadCall(module, call, fault, since=since)
    return None


def _fault(call: ast.Call, signature: Signature) -> Mismatch | None:
    routine = signature.routine
    for fault in faults(call, signature):
        if fault.problem == "positional-only" and routine and _is_abstract_collections(routine):
            return None
        # Stubs leave out private parameters.
        if not (routine and routine.module.is_stub and fault.argument.startswith("_")):
            return fault
    for keyword in call.keywords:
        if keyword.arg and (refusing := _refusing(signature, keyword.arg, _MOST_FORWARDINGS)):
            known = [*signature.keywords, *refusing.keywords]
            return Mismatch("unknown", keyword.arg, Signature(signature.name, keywords=known))
    return None


def _is_abstract_collections(routine: Routine) -> bool:
    """These take by name what their stubs do not. In the stubs alone, `dict` inherits them too."""
    classes = routine.receiver.cls.mro if routine.receiver else ()
    bases = (name for cls in classes if not cls.module.is_stub for name in cls.base_names)
    return routine.module.name == "typing" and any(
        name.startswith(("collections.abc.", "typing.M")) for name in bases
    )


def _refusing(signature: Signature, keyword: str, steps: int) -> Signature | None:
    """Follow `**kwargs` to the function that would refuse this keyword."""
    routine = signature.routine
    if keyword in signature.keywords or (routine and routine.module.is_stub and keyword[0] == "_"):
        return None
    if not signature.takes_any_keyword:
        return signature
    call = routine and steps and forwarding_call(routine.module, routine.function, keyword)
    if not routine or not call:
        return None
    kinds = type_of(routine.module, call.func)
    match routine.receiver, call.func:
        case Instance(exact=True) as exact, ast.Attribute(ast.Name("self"), method):
            kinds = member(exact, method)
    for kind in kinds:
        # Which class comes next depends on the instance's own bases.
        if isinstance(kind, Routine) and isinstance(kind.receiver, Super):
            own = routine.receiver
            if not isinstance(own, Instance) or not own.exact or _is_mixed(own.cls):
                return None
    further = [
        x for kind in kinds for x in (*_signatures(kind), *_overriding(routine.module, kind))
    ]
    found = [x and _refusing(x, keyword, steps - 1) for x in further]
    return found[0] if found and all(found) else None


def _is_mixed(cls: Class) -> bool:
    return any(len(base.node.bases) > 1 for base in cls.mro)


def _overriding(user: Module, kind: Type | None) -> Iterator[Signature | None]:
    """Yield what the call would meet if the value were of a subclass."""
    if isinstance(kind, ClassObject) and not kind.exact:
        found = possible_subclasses(user, kind.cls, "__init__")
        yield from (x for cls in found for x in _signatures(ClassObject(cls)))
        # A class that is passed around as a value may stand for any with the same methods.
        yield from [None] if not kind.cls.stores and not kind.cls.node.decorator_list else []
    if not isinstance(kind, Routine) or not (receiver := kind.receiver):
        return
    name = kind.function.name
    # requests assigns `.request` on its responses, which says nothing of a session's method.
    is_session = receiver.cls.qualified_name == "requests.sessions.Session"
    if is_session and isinstance(receiver, Instance) and receiver.exact:
        yield from [None] if is_requests_patched(user.project) else []
        return
    if is_set_from_outside(user, receiver.cls, name) or (
        is_interface(receiver.cls) and not receiver.cls.in_project
    ):
        yield None
    if isinstance(receiver, Super):
        for cls in filter(_is_mixed, possible_subclasses(user, receiver.cls, name)):
            classes = cls.mro
            later = (x for x in classes[classes.index(receiver.cls) + 1 :] if name in x.body)
            owner = next(later, None) if cls.is_complete else None
            yield from _of_member(Instance(owner), name) if owner else [None]
    elif not receiver.exact:
        for cls in possible_subclasses(user, receiver.cls, name):
            yield from _of_member(type(receiver)(cls), name)


def _of_member(owner: Instance | ClassObject, name: str) -> list[Signature | None]:
    return [signature for kind in member(owner, name) for signature in _signatures(kind)]


def _by_name(module: Module, call: ast.Call) -> BadCall | None:
    """Judge a method of an unknown receiver by all of the project's methods of that name."""
    name = call.func.attr if isinstance(call.func, ast.Attribute) else ""
    if not name or name.endswith("__") or name in EVERYDAY_NAMES:
        return None
    index = module.project.index
    paths = index.files_defining(name)
    if not 0 < len(paths) <= _MOST_FILES:
        return None
    found = []
    for home in index.modules(paths):
        for function in home.source.functions_named(name):
            owner = scope_of(home.source, function)
            receiver = Instance(Class(home, owner)) if isinstance(owner, ast.ClassDef) else None
            signature = signature_of(Routine(home, function, receiver))
            if not (fault := signature and _fault(call, signature)):
                return None
            found.append(fault)
    fault = _shared(call, found) if found else None
    if not fault or not _is_projects_own(module, call, name, fault):
        return None
    return BadCall(module, call, fault, proven=False)


def _is_projects_own(module: Module, call: ast.Call, name: str, fault: Mismatch) -> bool:
    """A name of one word, such as `save`, is likely to be some library's too."""
    assert isinstance(call.func, ast.Attribute)
    assigned = r"(?m)(?:^[ \t]*|\.| as )WORD[ \t]*(?::[^=\n]{1,80})?=(?!=)|class WORD\b"
    is_module = any(isinstance(x, str) for x in definitions(module, call.func.value))
    is_method = "." in fault.signature.name
    if is_module or not is_method or module.project.index.has_match(name, assigned):
        return False
    if is_made_by_library(module, call.func.value):
        return False
    if any(cls.sets(name) for cls in likely_classes(module, call.func)):
        return True
    is_distinctive = "_" in name and fault.problem == "unknown"
    return is_distinctive and not any(is_in_library(x, name) for x in libraries_of(module))
