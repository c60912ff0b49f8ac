"""What the compiler has to say about a file."""

from typing import NamedTuple

from rubric.model.context import memoized
from rubric.typescript.semantic.program import program_of
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

_ERROR = 1


class Diagnostic(NamedTuple):
    node: Node
    code: int
    text: str


@memoized
def diagnostics_of(source: Source) -> list[Diagnostic]:
    """Return the errors in a file's names and types. A `@ts-ignore` still hides its line's."""
    program = program_of(source)
    found = program.ask("getSemanticDiagnostics", files=[program.file(source.path)]) or ()
    return [
        Diagnostic(
            source.node_at(source.offset(x["pos"]), source.offset(x["end"])),
            x["code"],
            x["text"].replace(f"{program.mount}/", ""),
        )
        for x in found
        if x["category"] == _ERROR
    ]
