"""Parses a file by itself, which needs none of the project to be loaded."""

from base64 import b64decode
from typing import NamedTuple

from rubric.model.context import Side
from rubric.typescript.compiler.grammar import grammar_in
from rubric.typescript.compiler.process import Compiler, compiler_of
from rubric.typescript.syntax.source import Source

_ALONE = {"noResolve": True, "noLib": True, "allowJs": True, "types": []}
_LEGAL_IN_SCRIPTS = (1121, 1487, 1488, 1489)
"""Octal numbers and escapes."""


class Unparsed(NamedTuple):
    """A file's first syntax error."""

    reason: str
    line: int
    span: tuple[int, int]
    code: int


def parse(side: Side, path: str, text: str) -> Source | Unparsed:
    compiler, memo = compiler_of(side.context), side.tree[path].memo
    # The suffix decides the grammar, and a renamed file may be one object under both names.
    if (key := (parse, path)) not in memo:
        memo[key] = _compiled(compiler, path.rpartition("/")[2], text)
    data, errors = memo[key]
    source = Source(side, path, text, data, grammar_in(compiler.installation.modules))
    if source.is_javascript:
        errors = [x for x in errors if x["code"] not in _LEGAL_IN_SCRIPTS]
    if not errors:
        return source
    first = min(errors, key=lambda error: error["pos"])
    start, end = (min(source.offset(first[x]), len(text.rstrip())) for x in ("pos", "end"))
    return Unparsed(first["text"], *source.place(start, end), first["code"])


def _compiled(compiler: Compiler, name: str, text: str) -> tuple[bytes, list[dict[str, object]]]:
    file = f"/alone/{name}"
    made = compiler.ask(
        "createSnapshot",
        fileSystem={"kind": "full", "files": {file: text}},
        createPrograms=[{"rootFiles": [file], "compilerOptions": _ALONE}],
    )
    program = {"snapshot": made["snapshot"], "project": made["projects"][0]["handle"]}
    data = compiler.ask("getSourceFile", **program, file=file)["data"]
    errors = compiler.ask("getSyntacticDiagnostics", **program, files=[file])
    compiler.ask("release", snapshot=made["snapshot"])
    return b64decode(data), errors or []
