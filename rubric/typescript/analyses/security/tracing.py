"""Follows a value back to the parameters and the outside inputs that it is made of."""

from collections.abc import Iterable, Iterator

from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.libraries import (
    EFFECTS,
    FETCHES,
    KEEPING_METHODS,
    LIBRARY_WORDS,
    LOOKUPS,
    VISITORS,
)
from rubric.typescript.analyses.security.sources import (
    PAGE_GLOBALS,
    PAGE_HOOKS,
    input_of,
    is_constrained,
)
from rubric.typescript.analyses.security.taint import Mark, Steps, Taint
from rubric.typescript.analyses.security.vetting import marks_of_replace, named_effect, proofs_at
from rubric.typescript.semantic.resolution import callee, library_name
from rubric.typescript.semantic.values import constant, properties_of, template_parts
from rubric.typescript.syntax.bindings import VARIABLES, assignment_to, assignments, binding, uses
from rubric.typescript.syntax.flow import may_precede, precedes, returned
from rubric.typescript.syntax.nodes import (
    ACCESSES,
    CALLS,
    FUNCTIONS,
    ITEM_LOOPS,
    STRINGS,
    Node,
)

_MOST_DEPTH = 40
_MOST_TAINTS = 24
_LONGEST_PART = 6
_SQL = regex(
    r"(?is)\bselect\b.*\bfrom\b|\b(?:insert|replace) (?:or \w+ )?into\b|\bupdate\b.*\bset\b"
    r"|\bdelete from\b|\b(?:drop|alter|truncate|create) table\b|\b(?:order|group) by\b"
    r"|\b(?:where|and|or)\s+[\w.\"`()]+\s*(?:[=<>]|i?like\b|in\b)|(?-i:\b(?:WHERE|LIMIT|SELECT)\b)"
)
_MARKUP = regex(r"</?[a-zA-Z][\w-]*(?:>|\s)")
_SCHEME = regex(r"(?:\w+:)?//|")


def vetted(node: Node, part: Steps = ()) -> list[Taint]:
    """Return a value's taints, with what the tests on the way to it have proven."""
    taints = list(traced(node, part))
    for subject, judge in proofs_at(node) if taints else ():
        for tested in filter(input_of, traced(subject)):
            taints = [x.marked(judge(tested)) if x.overlaps(tested) else x for x in taints]
    return [x for x in taints if Mark.SAFE not in x.marks]


def traced(node: Node, part: Steps = ()) -> tuple[Taint, ...]:
    """Return the taints of a value, or of the part of it that some steps lead to."""
    node, memo = node.bare, node.source.memo
    if (key := (traced, node, part)) not in memo:
        trail = node.source.side.memo.setdefault(traced, [])
        if len(trail) >= _MOST_DEPTH or len(part) > _LONGEST_PART:
            return ()
        memo[key] = ()
        trail.append(node)
        try:
            found = (x if x.read or part else x._replace(read=node) for x in _taints(node, part))
            memo[key] = tuple(dict.fromkeys(found))[:_MOST_TAINTS]
        finally:
            trail.pop()
    taints: tuple[Taint, ...] = memo[key]
    return taints


def _taints(node: Node, part: Steps) -> Iterable[Taint]:
    match node.kind:
        case "Identifier":
            return _of_name(node, part)
        case kind if kind in ACCESSES:
            step = (node.label,) if node.label and not node.label.isdigit() else ()
            is_count = node.label in ("length", "size")
            return () if is_count else traced(node.expression, (*step, *part))
        case kind if kind in CALLS:
            return _of_call(node, part)
        case "AwaitExpression" | "SpreadElement":
            return traced(node.expression, part)
        case "ConditionalExpression":
            return (*vetted(node.when_true, part), *vetted(node.when_false, part))
        case "TemplateExpression":
            return _pasted(list(template_parts(node)))
        case "ArrayLiteralExpression":
            return (x for item in node.elements for x in traced(item, part))
        case "ObjectLiteralExpression" if part:
            values = properties_of(node)
            if part[0] in values:
                return traced(values[part[0]], part[1:])
            return traced(values[""], part) if "" in values else ()
    if node.operator == "+":
        return _pasted(list(_terms(node))) if node.kind == "BinaryExpression" else ()
    if node.operator in ("||", "??", "&&"):
        left = traced(node.left, part) if node.operator != "&&" else ()
        return (*left, *vetted(node.right, part))
    return ()


def _terms(node: Node) -> Iterator[str | Node]:
    node = node.bare
    if node.kind == "BinaryExpression" and node.operator == "+":
        yield from _terms(node.left)
        yield from _terms(node.right)
    elif node.kind == "TemplateExpression":
        yield from template_parts(node)
    else:
        yield node.text if node.kind in STRINGS else node


def _pasted(pieces: list[str | Node]) -> Iterator[Taint]:
    texts = [x if isinstance(x, str) else "\0" for x in pieces]
    marks = Mark.COMPOSED if len(list(filter(None, texts))) > 1 else Mark.NONE
    for pattern, mark in (_SQL, Mark.IN_SQL), (_MARKUP, Mark.IN_MARKUP):
        marks |= mark if pattern.search("".join(texts)) else Mark.NONE
    for index, piece in enumerate(pieces):
        for taint in traced(piece) if isinstance(piece, Node) else ():
            lead = "".join(texts[:index])
            follows = Mark.NONE if _SCHEME.fullmatch(lead) else Mark.FOLLOWS | Mark.NO_ROOT
            if marks and not taint.site and isinstance(piece, Node):
                taint = taint._replace(site=piece, lead=lead[-40:])
            yield taint._replace(marks=taint.marks & ~Mark.RESOLVED | marks | follows)


def _of_name(name: Node, part: Steps) -> Iterator[Taint]:
    declared = binding(name)
    if declared is None:
        steps = (name.text, *part)
        while steps[1:2] == ("location",) and steps[0] in ("window", "document", "globalThis"):
            steps = steps[1:]
        if steps[1:] and steps[1] in PAGE_GLOBALS.get(steps[0], ()):
            yield Taint(name, steps[1:])
        return
    if declared.kind not in VARIABLES:
        return
    for store in reversed(_stores(declared, part[0] if part else "")):
        if not may_precede(store, name):
            continue
        if store.left and store.left.bare.kind in ACCESSES:
            yield from vetted(store.right, part[1:])
            if store.operator == "=" and precedes(store, name):
                return
        elif store.kind == "CallExpression":
            yield from (x for value in store.arguments for x in vetted(value, part))
        elif store.operator == "+=":
            start = declared.initializer.bare if declared.initializer else None
            opening = [x for x in _terms(start) if isinstance(x, str)] if start else []
            yield from _vetted_at(store.right, _pasted([*opening, "\0", *_terms(store.right)]))
        elif store.left and store.left.bare.kind == "Identifier":
            yield from vetted(store.right, part)
            # What was there before an assignment that always runs is gone.
            if store.operator == "=" and precedes(store, name):
                return
    yield from _of_declaration(declared, part)


def _vetted_at(node: Node, taints: Iterable[Taint]) -> Iterator[Taint]:
    left = vetted(node)
    return (x.marked(y.marks) for x in taints for y in left if x.overlaps(y))


@memoized
def _stores(declared: Node, key: str) -> list[Node]:
    """Return the assignments to a variable and to one property, and the calls that add to it."""
    members = (x.holder for x in uses(declared) if x.holder.kind in ACCESSES)
    to_key = (assignment_to(x) for x in members if key and x.label == key)
    added = (x.holder.holder for x in uses(declared) if x.holder.label in ("push", "unshift"))
    found = [*assignments(declared), *(x for x in added if x.kind == "CallExpression")]
    found += (x for x in to_key if x and x.left and x.left.bare.kind in ACCESSES)
    return sorted(found, key=lambda x: x.index)


def _of_declaration(declared: Node, part: Steps) -> Iterable[Taint]:
    owner = declared.holder
    if declared.kind == "BindingElement":
        is_key = owner.kind == "ObjectBindingPattern" and not declared.dot_dot_dot_token
        key = [declared.taken.label] * is_key
        return _of_declaration(owner.holder, (*key, *part))
    if declared.kind == "VariableDeclaration":
        if owner.holder.kind in ITEM_LOOPS:
            return traced(owner.holder.expression, part)
        return vetted(declared.initializer, part) if declared.initializer else ()
    call = owner.holder
    if call.kind == "CallExpression" and (receiver := call.expression.expression):
        word, is_first = call.expression.label, owner.parameters[0] is declared
        if word in VISITORS:
            return vetted(receiver, part) if is_first else ()
        if word == "on" and call.arguments[0].text == "data":
            return traced(receiver, ("body", *part))
    return [Taint(declared, part)] if owner.kind in FUNCTIONS else []


def _of_call(call: Node, part: Steps) -> Iterable[Taint]:
    function, given = call.expression.bare, call.arguments
    word, receiver = function.label, function.expression if function.kind in ACCESSES else None
    if word in PAGE_HOOKS:
        return [Taint(call, part)]
    is_body = part[:1] in (("json()",), ("text()",), ("data",))
    if is_body and FETCHES.fullmatch(library_name(function) or ""):
        return [Taint(call, part)]
    if receiver and (found := _of_method(call, word, receiver, part)):
        return found
    if not any(traced(x) or x.kind == "ObjectLiteralExpression" for x in given):
        return ()
    steps = part[word == "safeParse" :] if word in ("parse", "safeParse") else ()
    if receiver and steps and is_constrained([receiver], steps[0]) is False:
        return traced(given[0], steps)
    # To find a method may load the project, which only a value from outside is worth.
    is_near = not receiver or receiver.kind == "ThisKeyword" or word in LIBRARY_WORDS
    if not (is_near or any(_is_outside(x) for value in given for x in traced(value))):
        return ()
    name = (library_name(function) or "").replace(".posix.", ".")
    if name in EFFECTS:
        return _through_library(name, given, part)
    if name == "util.format":
        return _pasted([x for value in given for x in _terms(value)])
    if name or call.kind == "NewExpression" or not (helper := callee(call)):
        return ()
    return (
        taint.marked(named_effect(word))
        for value in returned(helper)
        for inner in vetted(value, part)
        for taint in passed_for(inner, call, helper)
    )


def _of_method(call: Node, word: str, receiver: Node, part: Steps) -> list[Taint]:
    given = call.arguments
    if word == "split" and given and given[0].text == "/" and call.holder.label in ("pop", "at"):
        return [x.marked(Mark.PATH) for x in traced(receiver)]
    if word in KEEPING_METHODS:
        return list(traced(receiver, part))
    if word in ("map", "flatMap", "then") and given and given[0].kind in FUNCTIONS:
        return [x for value in returned(given[0]) for x in vetted(value, part)]
    if word in ("replace", "replaceAll") and given[1:]:
        kept = [x.marked(marks_of_replace(given[0])) for x in traced(receiver)]
        text = constant(receiver) if traced(given[1]) else None
        return [*kept, *(_pasted([text, given[1]]) if isinstance(text, str) else ())]
    if word == "join" and receiver.bare.kind == "ArrayLiteralExpression":
        return list(_pasted([x for item in receiver.bare.elements for x in (*_terms(item), " ")]))
    if word in ("join", "concat"):
        added = (x for value in given if word == "concat" for x in traced(value))
        return [*traced(receiver), *added]
    key = [given[0].text] if word in LOOKUPS and given and given[0].kind in STRINGS else []
    found = traced(receiver, (f"{word}()", *key, *part))
    # Any other method of an ordinary parameter gives what is not known.
    return [x for x in found if x.origin.kind != "Parameter" or input_of(x)]


def _through_library(name: str, given: list[Node], part: Steps) -> Iterator[Taint]:
    is_path = name in ("path.join", "path.resolve")
    for index, value in enumerate(
        given if is_path else given[-1:] if "relative" in name else given[:1]
    ):
        marks = EFFECTS[name]
        if is_path and given[1:]:
            marks |= Mark.COMPOSED | (Mark.FOLLOWS if index else Mark.NONE)
        for taint in traced(value, part if "URL" not in name else ()):
            # What a URL holds is named by the steps into it.
            steps = (*taint.part, *part) if "URL" in name and input_of(taint) else taint.part
            is_own = taint.origin.kind == "Parameter" and not _is_outside(taint)
            yield taint.marked(marks)._replace(part=taint.part if is_own else steps)


def _is_outside(taint: Taint) -> bool:
    source = input_of(taint)
    return bool(source and source.sender != "caller")


def passed_for(taint: Taint, call: Node, helper: Node) -> Iterator[Taint]:
    """Turn a helper's taint into the caller's."""
    if taint.origin not in helper.parameters or _is_outside(taint):
        yield taint
        return
    index = helper.parameters.index(taint.origin)
    for value in call.arguments[index : None if taint.origin.dot_dot_dot_token else index + 1]:
        yield from (taint.after(x) for x in vetted(value, taint.part))
