"""What the compiler has to say about a file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rubric.model.context import Side, memoized
from rubric.model.limits import MAX_SOURCE_BYTES
from rubric.typescript.semantic.program import program_for, program_of
from rubric.typescript.semantic.suppressions import Suppression, suppressions_in
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

_ERROR = 1


class Diagnostic(NamedTuple):
    node: Node
    code: int
    text: str
    reasons: tuple[tuple[int, str], ...] = ()
    """The code and text of each line that explains it."""
    hidden_by: Suppression | None = None
    """A comment that the patch adds."""
    is_in_jsdoc: bool = False
    """Its `node` is then only the code that follows."""


@memoized
def diagnostics_of(source: Source) -> list[Diagnostic]:
    """Return the errors in a file's names and types, but for those that an old comment hides."""
    program, found = program_of(source), []

    def lines(error: dict[str, Any]) -> Iterator[tuple[int, str]]:
        yield error["code"], error["text"].replace(f"{program.mount}/", "")
        for reason in error.get("messageChain") or ():
            yield from lines(reason)

    for error in _errors(source.side, source.path):
        start, end = source.offset(error["pos"]), source.offset(error["end"])
        hiding = [x for x in suppressions_in(source) if x.hides(source.line_at(start))]
        if all(x.is_added for x in hiding):
            first, *reasons = lines(error)
            node = source.node_at(start, end)
            hidden_by, is_in_jsdoc = next(iter(hiding), None), start < end <= node.start
            found.append(Diagnostic(node, *first, tuple(reasons), hidden_by, is_in_jsdoc))
    return found


def error_places(side: Side, path: str) -> set[tuple[int, int]]:
    """Return the code and position of each error in a file, which need not be parsed for that."""
    is_loaded = side.tree[path].size <= MAX_SOURCE_BYTES and side.tree.text(path) is not None
    return {(x["code"], x["pos"]) for x in _errors(side, path)} if is_loaded else set()


@memoized
def _errors(side: Side, path: str) -> list[dict[str, Any]]:
    program = program_for(side, path)
    found = program.ask("getSemanticDiagnostics", files=[program.file(path)]) or ()
    return [x for x in found if x["category"] == _ERROR]
