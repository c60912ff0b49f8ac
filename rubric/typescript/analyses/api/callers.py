"""The code that uses a changed export, and which the patch left as it was."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.api.breaks import Suspect
from rubric.typescript.analyses.api.parameters import needed
from rubric.typescript.semantic.affected import (
    MOST_REACHED,
    edited_statements,
    reached_sources,
    users_of,
)
from rubric.typescript.semantic.diagnostics import diagnostics_of
from rubric.typescript.semantic.exports import WHOLE, Export, export_named, link_of, loaded_by
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.project import original_of, project_of
from rubric.typescript.semantic.resolution import callee
from rubric.typescript.syntax.bindings import VARIABLES, binding, uses
from rubric.typescript.syntax.nodes import CALLS, PROMISE_METHODS, Node
from rubric.typescript.syntax.source import Source

_TAKERS = (
    "ImportSpecifier",
    "ImportClause",
    "BindingElement",
    "PropertyAccessExpression",
    "ExportSpecifier",
)
_MISFITS = {
    *(2314, 2322, 2339, 2341, 2345, 2349, 2351, 2353, 2416, 2420, 2445, 2511, 2515, 2540),
    *(2551, 2554, 2555, 2561, 2575, 2654, 2673, 2693, 2739, 2740, 2741, 2769),
}
_COMPUTING = ("!", "+", "-", "*", "/", "<", ">")
_FAIL_IN_JAVASCRIPT = {2339, 2349, 2351, 2551}
_PROSE = regex(r"""(["'])\w+ .*?\1""")
_LONGEST_ERROR = 160


class Caller(NamedTuple):
    node: Node
    fault: str
    """What it still does, as the rest of a sentence."""

    @property
    def causes(self) -> tuple[str, ...]:
        """Those under which the rules on names and types know the same fault."""
        node = self.node
        call = node if node.kind in CALLS else node.enclosing(*CALLS) or node
        statement = node.enclosing("ImportDeclaration", "ExportDeclaration")
        module = statement and statement.module_specifier
        lost = [x for x in (node.property_name or node.name or node, module) if x]
        return (
            f"call:{node.path}:{call.line}",
            f"type:{node.path}:{node.line}",
            *(f"missing:{x.path}:{x.line}:{x.text}" for x in lost),
        )


@memoized
def left_behind(context: Context, suspect: Suspect) -> list[Caller]:
    """Return the uses that fail now, and did not before."""
    if suspect.new_in_place is None:
        return list(_lost_imports(context, suspect))
    words = _words(suspect)
    found = []
    for source in reached_sources(context.after):
        if new := list(_misfits(source, suspect.new, words)):
            old = original_of(source)
            had = {_line(x.node) for x in _misfits(old, suspect.old, words)} if old else set()
            found += [x for x in new if _line(x.node) not in had]
    return found


@memoized
def original_uses(context: Context, suspect: Suspect, name: str) -> list[Node]:
    """Return where other files of the original spell the export, or this member of it."""
    before, (path, names) = context.before, suspect.home
    paths = users_of(before, path, names)
    sources = project_of(before).sources(paths[:MOST_REACHED])
    return [x for source in sources for x in source.nodes("Identifier") if x.text == name]


def _lost_imports(context: Context, suspect: Suspect) -> Iterator[Caller]:
    path, (name, *_) = suspect.home
    users = users_of(context.before, path, [name])
    for old in project_of(context.before).sources(users[:MOST_REACHED]):
        file = context.change.by_old_path.get(old.path)
        source = project_of(context.after).source(file.path if file else old.path)
        worked = {x.text for _, x in _takings(old, name) if _finds(x, name, suspect.old.value)}
        for node, specifier in _takings(source, name) if source and worked else ():
            is_lost = not module_path(context.after, node.path, specifier.text)
            is_lost = is_lost or bool(
                (target := loaded_by(specifier)) and not export_named(target, name)
            )
            is_idle = node.kind == "BindingElement" and not uses(node)
            if specifier.text in worked and is_lost and not is_idle:
                yield Caller(node, "still imports it")


def _takings(source: Source, name: str) -> Iterator[tuple[Node, Node]]:
    """Yield what takes a name from another module, each with the specifier."""
    for node in (x for x in source.nodes(*_TAKERS) if x.name and _taken(x) == name):
        if (link := link_of(node)) and link.name == name:
            yield node, link.specifier
        elif node.kind == "ExportSpecifier" and node.holder.holder.module_specifier:
            yield node, node.holder.holder.module_specifier


def _finds(specifier: Node, name: str, value: Node | None) -> bool:
    target = loaded_by(specifier)
    found = target and export_named(target, name)
    return bool(found and found.value is value)


def _words(suspect: Suspect) -> set[str]:
    """Return its names, and those of its members that the patch edits."""
    found = {*suspect.label.split("."), *suspect.home.names}
    for value in (x.value for x in (suspect.old, suspect.new) if x and x.value):
        edited = edited_statements(value.source)
        found |= {member.label for owner, member in edited if member and owner.holds(value)}
    return found - {"", "constructor"}


def _misfits(source: Source, export: Export | None, words: set[str]) -> Iterator[Caller]:
    value = export.value if export else None
    names = {*words, *_local_names(source, words, value)} - {"default"}
    if value and (source.is_javascript or "async" in value.code):
        for call in source.nodes(*CALLS):
            if call.expression.label in names and not source.is_written(call):
                yield from _unchecked_call(call, value)
    if any(name in source.text for name in names):
        yield from (caller for caller, about in _errors(source) if not names.isdisjoint(about))


def _local_names(source: Source, words: set[str], value: Node | None) -> Iterator[str]:
    yield from (x.label for x in source.nodes("ImportSpecifier") if _taken(x) in words)
    for node in source.nodes("ImportClause", "VariableDeclaration") if "default" in words else ():
        link = link_of(node)
        if link and link.name in ("default", WHOLE) and _finds(link.specifier, "default", value):
            yield node.label


@memoized
def _errors(source: Source) -> list[tuple[Caller, set[str]]]:
    """Return the compiler's errors in uses that the patch left, each with the words around it."""
    found = []
    codes = _FAIL_IN_JAVASCRIPT if source.is_javascript else _MISFITS
    for node, code, text, *_ in diagnostics_of(source):
        # JSDoc's `{object}` says nothing of what a value holds.
        is_vague = source.is_javascript and text.endswith("type 'object'.")
        if code in codes and not (is_vague or _is_rewritten(node)):
            whole = node if node.kind in CALLS else node.enclosing(*CALLS, "JsxAttributes") or node
            head = (whole.expression or whole.holder.tag_name or node).code
            line = _PROSE.sub("", _line(node))
            words = re.findall(r"[\w$]+", f"{text} {head} {line} {_origin(node)}")
            fault = f"still uses it as before: {text.rstrip('.')[:_LONGEST_ERROR]}"
            found.append((Caller(node, fault), set(words)))
    return found


def _taken(node: Node) -> str:
    return "default" if node.kind == "ImportClause" else node.taken.text


def _origin(node: Node) -> str:
    """Return the start of what gave a value to the variable that an error is about."""
    owner = node.holder.expression if node.holder.kind == "PropertyAccessExpression" else node
    declared = binding(owner)
    return _line(declared) if declared and declared.kind in VARIABLES else ""


def _is_rewritten(node: Node) -> bool:
    """A use that the patch wrote is judged by the rules on names and types."""
    call = node if node.kind in CALLS else node.enclosing(*CALLS)
    return node.source.is_written(call if call and len(call.lines) == 1 else node)


def _unchecked_call(call: Node, value: Node) -> Iterator[Caller]:
    """The compiler lets JavaScript leave out arguments, and any code compute with a promise."""
    function = callee(call)
    if (
        not function
        or not value.holds(function)
        or any(x.kind == "SpreadElement" for x in call.arguments)
    ):
        return
    if call.source.is_javascript and (missing := needed(function)[len(call.arguments) :]):
        yield Caller(call, f"still calls it without {missing[-1].name}")
    elif function.has("async") and not function.asterisk_token:
        held = call.holder if call.holder.kind == "VariableDeclaration" else None
        results = [call] if held is None else uses(held) if held.label else []
        if (held and not held.label) or any(map(_needs_a_value, results)):
            yield Caller(call, "still uses its result without await")


def _needs_a_value(node: Node) -> bool:
    holder = node.holder
    if holder.kind == "PropertyAccessExpression":
        return holder.label not in PROMISE_METHODS
    return holder.kind in ("IfStatement", "TemplateSpan") or holder.operator in _COMPUTING


def _line(node: Node) -> str:
    text, start = node.source.text, node.start
    return text[text.rfind("\n", 0, start) + 1 : text.find("\n", start)].strip()
