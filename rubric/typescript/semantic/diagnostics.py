"""What the compiler has to say about a file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rubric.model.context import memoized
from rubric.typescript.semantic.program import program_of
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


@memoized
def diagnostics_of(source: Source) -> list[Diagnostic]:
    """Return the errors in a file's names and types, but for those that an old comment hides."""
    program, found = program_of(source), []

    def lines(error: dict[str, Any]) -> Iterator[tuple[int, str]]:
        yield error["code"], error["text"].replace(f"{program.mount}/", "")
        for reason in error.get("messageChain") or ():
            yield from lines(reason)

    for error in program.ask("getSemanticDiagnostics", files=[program.file(source.path)]) or ():
        start, end = source.offset(error["pos"]), source.offset(error["end"])
        hiding = [x for x in suppressions_in(source) if x.hides(source.line_at(start))]
        if error["category"] == _ERROR and all(x.is_added for x in hiding):
            first, *reasons = lines(error)
            node = source.node_at(start, end)
            found.append(Diagnostic(node, *first, tuple(reasons), next(iter(hiding), None)))
    return found
