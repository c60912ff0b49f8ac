"""Writes down what packages offer, and holds the modified code to what was written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rubric.facts.snapshot_file import SCRIPTS, load
from rubric.facts.symbols import Difference, Snapshot, Symbol, SymbolKind
from rubric.facts.wording import worded
from rubric.model.context import Context, Side
from rubric.model.errors import RubricError
from rubric.model.finding import Hit
from rubric.task import ASKED, Weighing, task_of
from rubric.typescript.analyses.api.comparing import Comparer
from rubric.typescript.analyses.api.flows import flows_of
from rubric.typescript.analyses.api.parameters import is_hidden
from rubric.typescript.analyses.api.shapes import STEP, Shape, header
from rubric.typescript.analyses.api.surface import DEEPEST, Access, follow, is_declared, module_name
from rubric.typescript.analyses.api.typed import Typed, shape_of
from rubric.typescript.compiler.process import compiler_of
from rubric.typescript.semantic.entry_points import SUFFIX
from rubric.typescript.semantic.exports import export_named, exported_names
from rubric.typescript.semantic.packages import package_for
from rubric.typescript.semantic.project import project_of
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

_DEEPEST = 4
_LONGEST_TYPE = 200
_THROUGH = "/"
"""Stands between the name of `export * as` and a name in it."""


class _Stored(Shape):
    text, atoms, parameters, value, nature = "", tuple[str, ...](), None, "", frozenset[str]()
    parts: Mapping[str, Shape] = {}

    def __init__(self, symbol: Symbol) -> None:
        self.symbol, self.parts = symbol, {}
        self.text, self.atoms, self.value = symbol.type, symbol.shape, symbol.value
        self.parameters = symbol.parameters
        self.traits = self.nature = frozenset(symbol.traits)


def take(side: Side, packages: Sequence[str]) -> Snapshot:
    """Describe all that is offered, or what the given packages and their entry points offer."""
    found: dict[str, Symbol] = {}
    modules = {
        k: v
        for k, v in _modules(side).items()
        if not packages or any(f"{k}/".startswith(f"{x}/") for x in packages)
    }
    if modules:
        compiler_of(side.context)
    offered = [(name, *x) for name, path in modules.items() for x in _offered(side, path, ())]
    shapes = [
        (f"{SCRIPTS}{x}:{_THROUGH.join(names)}", node and shape_of(node))
        for x, names, node in offered
    ]
    named = {shape.identity for _, shape in shapes if shape and "type" in shape.traits}
    for key, shape in shapes:
        found[key.partition(":")[0]] = Symbol("module")
        found[key] = Symbol("unknown")
        if shape and shape.node:
            flows = flows_of(shape.node, is_type="type" in shape.traits)
            shape.traits |= flows
            found |= _flattened(key, shape, named, 0)
    # A file that cannot be read would leave its names out.
    for gap in (x for x in side.unchecked if x.blocking):
        raise RubricError(gap.reason)
    for path, reason in project_of(side).unread.items():
        raise RubricError(f"cannot read the API of {path}: {reason}")
    return found


def _modules(side: Side) -> dict[str, str]:
    """Map each module that may offer names to its file."""
    paths = (x for x in project_of(side).paths if not side.context.is_excluded(x))
    # Beside Python, scripts that no package.json governs are a site's assets.
    has_python = any(map(side.tree.is_python, side.tree))
    paths = (x for x in paths if not has_python or package_for(side, x))
    offering = (
        x for x in paths if side.context.settings.public or is_declared(side, Access(x, ("a",)))
    )
    return {module_name(side, x) or f"./{SUFFIX.sub('', x)}": x for x in offering}


def _offered(
    side: Side, path: str, outer: tuple[str, ...], source: Source | None = None
) -> Iterator[tuple[tuple[str, ...], Node | None]]:
    source = source or project_of(side).source(path)
    for name in exported_names(source) if source else ():
        export, names = source and export_named(source, name), (*outer, name)
        value = export.value if export else None
        if not is_declared(side, Access(path, names)) or (value and is_hidden(value)):
            continue
        is_module = value and value.kind == "SourceFile"
        yield names, None if is_module else value
        if value and is_module and len(names) < DEEPEST:
            yield from _offered(side, path, names, value.source)


def _flattened(key: str, shape: Shape, named: set[object], depth: int) -> dict[str, Symbol]:
    """A type that has a name of its own is described there, and a class where it is exported."""
    is_instance = "class" in shape.nature and "constructor" not in shape.nature
    is_named = is_instance or (isinstance(shape, Typed) and shape.core_identity in named)
    is_overload = key.rstrip("0123456789").endswith("#")
    is_leaf = not is_overload and (depth >= _DEEPEST or (depth and is_named))
    traits = shape.traits | (shape.nature - {"listed"} if is_leaf else shape.nature)
    kind: SymbolKind = "attribute" if shape.parameters is None else "function"
    symbol = Symbol(
        "class" if "constructor" in traits else kind,
        text=header(shape.node) if shape.node and depth < 2 and key[-1] != ")" else "",
        parameters=None if is_leaf else shape.parameters,
        type=shape.text[:_LONGEST_TYPE],
        shape=shape.atoms,
        value=shape.value,
        traits=tuple(
            sorted(traits - {"listed"} if not shape.parts and kind == "function" else traits)
        ),
    )
    found = {key: symbol}
    for step, part in () if is_leaf else shape.parts.items():
        found |= _flattened(key + step, part, named, depth + 1)
    return found


def broken_promises(context: Context, file: Path) -> Iterator[tuple[str, Hit]]:
    """Yield hits with their topics. They count even if the original had the break too."""
    stored = _unflattened(load(file))
    modules, project = _modules(context.after) if stored else {}, project_of(context.after)
    comparer = Comparer()
    for module, names in stored.items():
        source = project.source(modules[module]) if module in modules else None
        if module not in modules:
            says = "is no longer a module that can be imported"
            gone = Difference("removed", "removed", says, "Keep the entry point.")
            place = Hit(
                path=_modules(context.before).get(module, "package.json"),
                subject=module,
                message="",
            )
            yield _broken(context, place, [gone], Symbol("module"), None)
        elif source is None:
            context.after.cannot_check(
                modules[module], "it cannot be read, so it is not held to the API snapshot"
            )
        for name, old in (
            sorted(names.items(), key=lambda x: "type" not in x[1].traits) if source else ()
        ):
            assert source
            yield from _compared(context, comparer, source, module, name, old)


def _compared(
    context: Context, comparer: Comparer, source: Source, module: str, name: str, old: _Stored
) -> Iterator[tuple[str, Hit]]:
    export = follow(source, tuple(name.split(_THROUGH)))
    label = export.value.label if name == "default" and export and export.value else ""
    label = label or name.replace(_THROUGH, ".")
    if export is None:
        says = f"is no longer exported by {module}, so code that imports it fails"
        lost = Difference("removed", "removed", says, f"Export it from {source.path} again.")
        yield _broken(
            context, Hit(path=source.path, subject=label, message=""), [lost], old.symbol, None
        )
        return
    value = export.value
    new = shape_of(value) if value and value.kind != "SourceFile" and old.atoms else None
    groups = defaultdict(list)
    for fault in comparer.faults(old, new) if new else ():
        if not old.traits.isdisjoint(fault.flows):
            groups[fault.members, fault.difference.topic].append(fault)
    for (members, _), faults in groups.items():
        was, now = faults[0].old, faults[0].nodes[1]
        node = now or value or export.place
        place = (node.name or node).hit(subject=".".join((label, *members)), message="")
        symbol = was.symbol if isinstance(was, _Stored) else old.symbol
        yield _broken(context, place, [x.difference for x in faults], symbol, now)


def _broken(
    context: Context, place: Hit, differences: Sequence[Difference], old: Symbol, new: Node | None
) -> tuple[str, Hit]:
    asked = all(task_of(context).permits_break(place.subject, x) for x in differences)
    severity, intent = ASKED if asked else Weighing("error")
    hit = worded(place, differences, old, Symbol("unknown", header(new)) if new else None)
    return differences[0].topic, replace(hit, severity=severity, intent=intent)


def _unflattened(snapshot: Snapshot) -> dict[str, dict[str, _Stored]]:
    """Return the exports of each module, by name."""
    found: dict[str, dict[str, _Stored]] = defaultdict(dict)
    shapes = {k: _Stored(v) for k, v in snapshot.items() if k.startswith(SCRIPTS) and ":" in k}
    for key, shape in shapes.items():
        module, _, rest = key.removeprefix(SCRIPTS).partition(":")
        step = "".join(STEP.findall(rest)[-1:])
        if not step:
            found[module][rest] = shape
        elif owner := shapes.get(key.removesuffix(step)):
            owner.parts = {**owner.parts, step: shape}
    return found
