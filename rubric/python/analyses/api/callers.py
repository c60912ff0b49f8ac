"""Which of a changed name's users in the modified tree the patch left broken."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rubric.facts.symbols import Difference, Parameter, Symbol
from rubric.python.analyses.api import uses
from rubric.python.analyses.api.breaks import ApiComparison, Break
from rubric.python.analyses.api.describe import describe
from rubric.python.analyses.api.hashing import is_hashed
from rubric.python.analyses.api.members import Member, heirs_of, member_named, whole
from rubric.python.analyses.api.raising import stale_handlers, swaps
from rubric.python.analyses.api.receivers import sureness_of
from rubric.python.analyses.api.uses import Use
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.calls import is_on_class
from rubric.python.semantic.checking_only import is_unevaluated
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.fields import record_style
from rubric.python.semantic.guards import expects, is_guarded
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import argument, unpacks_arguments


class Caller(NamedTuple):
    use: Use
    fault: str
    """What the caller does wrong now, as the rest of a sentence. Empty if nothing is proven."""
    difference: Difference
    cause: str = ""
    """As the rules about missing names and bad arguments put it, if they can see it too."""

    @property
    def is_suspect(self) -> bool:
        return bool(self.fault) and self.use.sureness != "possible"

    @property
    def is_broken(self) -> bool:
        return bool(self.fault) and self.use.sureness == "certain"


def callers_of(broken: Break) -> list[Caller]:
    """Return every user in the modified tree, sound or not."""
    found = {}
    for comparison in broken.comparisons:
        for caller in _callers(comparison):
            use = _looked_into(caller.use, comparison) if caller.fault else caller.use
            is_harmless = is_unevaluated(use.module, use.node) or _is_only_ignored(
                comparison, caller
            )
            if use.sureness == "certain" and caller.fault and is_harmless:
                use = use._replace(sureness="likely")
            found[use.node] = caller._replace(use=use)
    return sorted(found.values(), key=lambda c: (c.use.module.path, line_of(c.use)))


def _is_only_ignored(found: ApiComparison, caller: Caller) -> bool:
    """A pydantic model drops a keyword that it does not know, unless it is told to refuse it."""
    cls = found.new.as_class if found.new else None
    if not cls or record_style(cls) != "model" or not caller.fault.startswith("still passes"):
        return False
    return not any("forbid" in ast.unparse(each.node) for each in cls.project_mro)


def _looked_into(use: Use, found: ApiComparison) -> Use:
    is_open = use.sureness == "possible" and isinstance(use.node, ast.Attribute)
    return use._replace(sureness=sureness_of(use, found.owner)) if is_open and found.owner else use


def original_uses(found: ApiComparison) -> Iterator[Use]:
    access = found.access
    if not access.names:
        return uses.imports_of_module(access.module.project, access.module)
    owner = access._replace(names=access.names[:-1]).follow()
    if owner and owner.as_class:
        return (use for use in uses.uses_of_member(owner, access.names[-1]) if not _stores(use))
    return uses.uses_of_definition(found.old)


def _stores(use: Use) -> bool:
    return isinstance(getattr(use.node, "ctx", None), ast.Store)


def line_of(use: Use) -> int:
    return use.module.source.place(use.node)[0]


def _callers(found: ApiComparison) -> Iterator[Caller]:
    if found.new is None:
        for use in _uses_of_missing(found):
            name = found.access.dotted.rpartition(".")[2]
            cause = f"missing:{use.module.path}:{line_of(use)}:{name}"
            failure = AttributeError if isinstance(use.node, ast.Attribute) else ImportError
            if not _stores(use) and not is_guarded(use.module, use.node, failure, name):
                yield Caller(use, f"still uses {name}", found.differences[0], cause)
        return
    old, new = describe(found.old), describe(found.new)
    raised = (each for each in found.differences if each.topic == "exception")
    swapped = list(zip(swaps(found.old.module, found.old, found.new), raised, strict=True))
    for use in _uses_of_changed(found, found.new):
        faults = (_fault(use, each, old, new) for each in found.differences)
        yield next(filter(None, faults), Caller(use, "", found.differences[0]))
        for swap, difference in swapped:
            for handler in stale_handlers(_looked_into(use, found), swap):
                yield Caller(handler, f"still catches {difference.part}", difference)
    required = {each.part: each for each in found.differences if each.topic == "abstract"}
    for heir in heirs_of(found.new) if required else ():
        lacking = describe(heir).abstract
        if lacking and set(lacking) <= set(required) and not heirs_of(heir):
            fault = f"defines {heir.name} without {lacking[0]}"
            yield Caller(Use(heir.module, heir.node), fault, required[lacking[0]])
        else:
            yield Caller(Use(heir.module, heir.node), "", found.differences[0])


def _uses_of_missing(found: ApiComparison) -> Iterator[Use]:
    if found.owner is None:
        after = project_of(found.access.module.project.context.after)
        return uses.imports_of_module(after, found.access.module)
    name = found.access.names[-1]
    if found.owner.as_class:
        return uses.uses_of_member(found.owner, name)
    was = member_named(whole(found.access.module), name)
    home, was_import = found.owner.module, bool(was and was.is_import)
    return chain(
        uses.uses_of_missing(home, name, was_import=was_import), uses.uses_of_setting(home, name)
    )


def _uses_of_changed(found: ApiComparison, new: Member) -> Iterator[Use]:
    if found.owner and found.owner.as_class:
        yield from uses.uses_of_member(found.owner, found.access.names[-1])
        return
    yield from uses.uses_of_definition(new)
    for heir in heirs_of(new) if new.as_class else ():
        if describe(heir).parameters is describe(new).parameters:
            yield from uses.uses_of_definition(heir)
        for node in heir.module.source.nodes(ast.Attribute):
            if node.attr == "__init__" and new.as_class in uses.looked_up_on(heir.module, node):
                yield Use(heir.module, node)


def _fault(use: Use, difference: Difference, old: Symbol, new: Symbol) -> Caller | None:
    source, node = use.module.source, use.node
    parent = source.parent(node)
    call = parent if isinstance(parent, ast.Call) and parent.func is node else None
    fault = ""
    match difference.what:
        case "read-only" if _stores(use):
            fault = "still assigns to it"
        case "kind" if not difference.part and new.kind == "function":
            if not call and (not is_written(use.module, node) or _is_consumed(use.module, node)):
                fault = "still reads it without a call"
        case "kind" if not difference.part:
            fault = "still calls it" if call else ""
        case "async" if call and _never_awaited(use.module, call):
            cause = f"call:{use.module.path}:{call.lineno}"
            return Caller(use, "calls it without await", difference, cause)
        case "sync" if call and isinstance(source.parent(call), ast.Await):
            cause = f"call:{use.module.path}:{call.lineno}"
            return Caller(use, "still awaits it", difference, cause)
        case "returns":
            fault = _misread_result(use.module, call or node, difference, new)
        case "hash" if is_hashed(use.module, node):
            fault = "still hashes it"
        case "instance" if call and is_on_class(use.module, use.node):
            fault = "still calls it on the class"
        case _ if call and difference.topic == "signature" and _proves_refusal(use.module, call):
            pass
        case _ if call and difference.topic == "signature" and difference.part:
            if fault := _bad_arguments(use, call, old, new):
                return Caller(use, fault, difference, f"call:{use.module.path}:{call.lineno}")
            fault = _misread_result(use.module, call, difference, new)
            if difference.what == "removed" and argument(call, None, difference.part):
                fault = f"still passes {difference.part}="
    return Caller(use, fault, difference) if fault else None


def _proves_refusal(module: Module, call: ast.Call) -> bool:
    """A new test may show that the old way of calling is refused."""
    return module.is_test and is_written(module, call) and expects(module, call, TypeError)


def _bad_arguments(use: Use, call: ast.Call, old: Symbol, new: Symbol) -> str:
    if unpacks_arguments(call) or old.parameters is None or new.parameters is None:
        return ""
    unbound = is_on_class(use.module, use.node) and not {
        "staticmethod",
        "classmethod",
    }.intersection(old.traits)
    nested_class = old.kind == "class" and getattr(use.node, "attr", "") != "__init__"
    count = len(call.args) - (unbound and not nested_class)
    keywords = [keyword.arg or "" for keyword in call.keywords]
    if mismatch(old.parameters, count, keywords):
        return ""
    if fault := mismatch(new.parameters, count, keywords):
        return fault
    was, now = ([p.name for p in s.parameters or () if p.by_position][:count] for s in (old, new))
    kept = {parameter.name for parameter in new.parameters}
    moved = [(a, b) for a, b in zip(was, now, strict=False) if a != b and a in kept]
    if moved and not is_written(use.module, call):
        return "passes {} where {} now goes".format(*moved[0])
    return ""


def mismatch(parameters: Sequence[Parameter], count: int, keywords: Sequence[str]) -> str:
    """Say why Python would refuse a call with these arguments."""
    takes = {parameter.passing for parameter in parameters}
    slots = [parameter.name for parameter in parameters if parameter.by_position]
    named = {parameter.name for parameter in parameters if parameter.by_keyword}
    if count > len(slots) and "variadic positional" not in takes:
        return "passes too many arguments by position"
    for keyword in keywords:
        if keyword not in named and "variadic keyword" not in takes:
            return f"still passes {keyword}="
        if keyword in named and keyword in slots[:count]:
            return f"passes {keyword} twice"
    given = {*slots[:count], *keywords}
    missing = [p.name for p in parameters if not p.optional and p.name not in given]
    return f"does not pass {missing[0]}" if missing else ""


def _is_consumed(module: Module, node: ast.AST) -> bool:
    """Tell whether a value is used in a way that a coroutine or a function cannot be."""
    match module.source.parent(node):
        case ast.Subscript(value=value) | ast.For(iter=value) | ast.comprehension(iter=value):
            return value is node
        case ast.Attribute(attr=name):
            return name not in ("send", "close", "throw") and not name.startswith("__")
        case ast.BinOp() | ast.Compare() | ast.UnaryOp() | ast.FormattedValue() | ast.If():
            return True
        case ast.Assign(targets=[ast.Tuple()]):
            return True
    return False


def _never_awaited(module: Module, call: ast.Call) -> bool:
    source = module.source
    parent = source.parent(call)
    if isinstance(parent, ast.Await):
        return False
    if isinstance(parent, ast.Expr) or _is_consumed(module, call):
        return True
    if any(_is_consumed(module, reader) for reader in _readers(module, call)):
        return True
    # A caller that the patch did not touch was written for a plain result.
    return not is_written(module, source.enclosing_function(call) or call) and not isinstance(
        source.enclosing_function(call), ast.AsyncFunctionDef
    )


def _readers(module: Module, value: ast.AST) -> list[ast.AST]:
    """Return the reads of the variable that a value is assigned to, if nothing else is."""
    source = module.source
    match source.parent(value):
        case ast.Assign([ast.Name(name) as target]) | ast.AnnAssign(ast.Name(name) as target):
            only = lookup(source, name, target)
            reads = (n for n in source.named([name], ast.Name) if n is not target)
            return [n for n in reads if len(only) == 1 and lookup(source, name, n) is only]
    return []


def _misread_result(module: Module, value: ast.AST, difference: Difference, new: Symbol) -> str:
    if isinstance(outer := module.source.parent(value), ast.Await):
        value = outer
    kind, *parts = new.shape or ("",)
    if "tuple" in new.traits:
        kind, parts = "tuple", [str(len(new.parameters or ()))]
    is_of_a_key = difference.what == "returns" or (
        "dict" in new.traits and difference.what in ("removed", "renamed")
    )
    for node in value, *_readers(module, value):
        match module.source.parent(node):
            case ast.Assign(targets=[ast.Tuple(elts=targets)]) if kind == "tuple":
                starred = any(isinstance(target, ast.Starred) for target in targets)
                if not starred and [str(len(targets))] != parts:
                    return f"unpacks {len(targets)} values from it"
            case ast.BinOp(op=ast.Sub() | ast.Div()) if kind in ("tuple", "dict"):
                return "still calculates with it"
            case ast.Assign(targets=[ast.Tuple()]) if kind == "dict":
                return "unpacks it as a tuple"
            case ast.Subscript(value=read, slice=ast.Constant(value=key), ctx=ast.Load()):
                lost = (is_of_a_key and key == difference.part) or (
                    kind == "tuple" and isinstance(key, str)
                )
                if read is node and (lost or kind == "generator"):
                    return f"still reads [{key!r}] from it"
            case ast.Call(func=ast.Name(id="len")) if kind == "generator":
                return "still takes its length"
    return ""
