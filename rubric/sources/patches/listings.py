"""Lines of code as their outermost statements. Nothing is parsed, since they may be a fragment."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from rubric.model.patterns import regex
from rubric.model.statements import StatementReader, statement_starts
from rubric.model.tree import has_typescript_suffix

_DEFINITION = regex(r"(?:async )?(?:def|class) (\w+)")
_ASSIGNMENT = regex(r"(\w+)\s*(?::[^=]+)?=(?!=)")
_METHOD = regex(r"^\s*(?:async )?def \w+\(\s*(?:self|cls)\b", re.MULTILINE)
_CLAUSE = regex(r"(?:else|elif|except|finally)\b")

_MODIFIERS = (
    r"(?:(?:export|default|declare|abstract|async"
    r"|public|private|protected|static|override|readonly) )*"
)
_DECLARED = regex(
    rf"{_MODIFIERS}(?:(?:function ?\*?|class|interface|type|(?:const )?enum) ?\b([\w$]+)"
    r"|(?:const|let|var) ([\w$]+)(?::[^=]+)? = (?:async |function\b|[(<]|\w+ =>))"
)
_VARIABLE = regex(rf"{_MODIFIERS}(?:(?:const|let|var) )?([\w$#]+)\??\s*(?::|=(?!=))")
_MEMBER = regex(rf"{_MODIFIERS}(?!(?:if|for|while|switch)\b)((?:[gs]et )?[\w$#]+)(?:<.*>)?\(")
_LOADS = regex(r"import[ {]|.*= require\(")
_CONTINUES = regex(r"[-+*.|&?:=>)\]}{]|//|/\*(?!\*)|(?:else|catch|finally|extends|implements)\b")
_QUOTED = regex(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_REGEX = r"[=(,:] ?/(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n]){0,99}+\]|[^/\\\n\[]){1,300}+/"
_SPANS_LINES = regex(
    rf"//.*|'[^'\n]*'|\"[^\"\n]*\"|{_REGEX}"
    r"|(`(?:\\[\s\S]|[^`\\])*+`|/\*[\s\S]*?(?:\*/|\Z))"
)


class Part(NamedTuple):
    """A statement with its body and its decorators, as lines `start` to `stop` of a text."""

    kind: Literal["definition", "assignment", "import", "other"]
    name: str
    start: int
    head: int
    """The line after the decorators."""
    stop: int
    indent: str


class Listing(list[str], ABC):
    BEFORE_A_NAME = ""
    """A pattern for what comes before the name of any definition."""

    @staticmethod
    @abstractmethod
    def may_be_in(path: str) -> bool: ...

    @abstractmethod
    def parts(self, start: int = 0, stop: int | None = None) -> list[Part]:
        """Return the outermost statements among some lines. Comments between them are in none."""

    @abstractmethod
    def body(self, part: Part) -> list[Part]:
        """Return the members of a class."""

    @property
    @abstractmethod
    def holds_methods(self) -> bool: ...

    @abstractmethod
    def moved(self, part: Part, indent: str) -> list[str]:
        """The inside of a string is data and stays where it is, unless it is a docstring's."""

    def gap(self, part: Part) -> list[str]:
        return [""]

    def bound(self, part: Part) -> set[str]:
        """Return the names that a part binds, with the keywords of an import."""
        text = _QUOTED.sub("", "\n".join(self[part.start : part.stop]))
        return set(re.findall(r"\w+", text)) if part.kind == "import" else {part.name}

    def import_to_extend(self, statement: str) -> Part | None:
        """Return the import of the same module, where a name may not be imported twice."""
        return None


def listing_of(path: str, lines: Iterable[str]) -> Listing:
    return (ScriptListing if has_typescript_suffix(path) else PythonListing)(lines)


class PythonListing(Listing):
    BEFORE_A_NAME = "(?:def|class) "

    @staticmethod
    def may_be_in(path: str) -> bool:
        return path.endswith(".py")

    def parts(self, start: int = 0, stop: int | None = None) -> list[Part]:
        found = statement_starts(self[start:stop])
        starts = [(start + at, x) for at, x in found if not x.lstrip().startswith("#")]
        indent = _indent(starts[0][1]) if starts else ""
        heads = [at for at, x in starts if _indent(x) == indent and not _CLAUSE.match(x.lstrip())]
        parts = []
        first = None
        for head, end in zip(heads, [*heads[1:], stop or len(self)], strict=False):
            text = self[head].lstrip()
            first = head if first is None else first
            if text.startswith("@"):
                continue
            while not self[end - 1].strip() or self[end - 1].startswith(("#", f"{indent}#")):
                end -= 1
            if named := _DEFINITION.match(text):
                parts.append(Part("definition", named[1], first, head, end, indent))
            elif named := _ASSIGNMENT.match(text):
                parts.append(Part("assignment", named[1], first, head, end, indent))
            else:
                is_import = text.startswith(("import ", "from "))
                parts.append(Part("import" if is_import else "other", "", first, head, end, indent))
            first = None
        return parts

    def body(self, part: Part) -> list[Part]:
        if not self[part.head].lstrip().startswith("class "):
            return []
        _, *inside = (part.head + at for at, _ in statement_starts(self[part.head : part.stop]))
        return self.parts(inside[0], part.stop) if inside else []

    @property
    def holds_methods(self) -> bool:
        shown = [part for part in self.parts() if part.kind == "definition"]
        headers = ("\n".join(self[part.head : part.head + 2]) for part in shown)
        return any(part.indent for part in shown) or any(map(_METHOD.match, headers))

    def moved(self, part: Part, indent: str) -> list[str]:
        statement, moved = StatementReader(), []
        is_docstring = False
        for line in self[part.start : part.stop]:
            if not statement.is_open:
                is_docstring = line.lstrip().startswith('"""')
            stays = not line.strip() or (statement.in_string and not is_docstring)
            moved.append(line if stays else indent + line.removeprefix(part.indent))
            statement.read(line)
        return moved

    def gap(self, part: Part) -> list[str]:
        return [""] if part.indent else ["", ""]


class ScriptListing(Listing):
    """TypeScript or JavaScript, read by its indentation. A JSDoc comment counts as a decorator."""

    @staticmethod
    def may_be_in(path: str) -> bool:
        return has_typescript_suffix(path) and not path.startswith("dist/")

    def parts(self, start: int = 0, stop: int | None = None) -> list[Part]:
        stop, inside = stop or len(self), self._continued
        starts = [x for x in range(start, stop) if self[x].strip() and x not in inside]
        indent = _indent(self[starts[0]]) if starts else ""
        level = (x for x in starts if _indent(self[x]) == indent)
        heads = [x for x in level if not _CONTINUES.match(self[x].lstrip())]
        parts = []
        first = None
        for head, end in zip(heads, [*heads[1:], stop], strict=False):
            text = self[head].lstrip()
            if text.startswith(("@", "/**")):
                # A comment that a blank line follows is about the whole file.
                first = (head if first is None else first) if self[end - 1].strip() else None
                continue
            while end - 1 > head and self[end - 1].lstrip()[:2] in ("", "//", "/*", "*/", "* "):
                end -= 1
            place = head if first is None else first, head, end, indent
            is_closed = self[end - 1].rstrip().endswith("}")
            if _LOADS.match(text):
                parts.append(Part("import", "", *place))
            elif named := _DECLARED.match(text) or (is_closed and _MEMBER.match(text)):
                parts.append(Part("definition", named[named.lastindex or 1], *place))
            elif named := _VARIABLE.match(text):
                parts.append(Part("assignment", named[1], *place))
            else:
                parts.append(Part("other", "", *place))
            first = None
        return parts

    def body(self, part: Part) -> list[Part]:
        is_class = re.match(rf"\s*{_MODIFIERS}class ", self[part.head])
        return self.parts(part.head + 1, part.stop - 1) if is_class else []

    @property
    def holds_methods(self) -> bool:
        heads = (self[x.head].lstrip() for x in self.parts() if x.kind == "definition")
        return not all(map(_DECLARED.match, heads))

    def moved(self, part: Part, indent: str) -> list[str]:
        inside = self._continued
        return [
            line
            if inside.get(at) == "`" or not line.strip()
            else indent + line.removeprefix(part.indent)
            for at, line in enumerate(self[part.start : part.stop], part.start)
        ]

    def import_to_extend(self, statement: str) -> Part | None:
        def origin(text: str) -> tuple[bool, list[str]]:
            return text.startswith("import type"), [x[1:-1] for x in _QUOTED.findall(text)]

        imports = (part for part in self.parts() if part.kind == "import")
        alike = (x for x in imports if origin("".join(self[x.head : x.stop])) == origin(statement))
        return next(alike, None)

    @cached_property
    def _continued(self) -> dict[int, str]:
        """Map each line that starts inside a template or a comment to its opening character."""
        text, line, counted = "\n".join(self), 0, 0
        found: dict[int, str] = {}
        for span in (x for x in _SPANS_LINES.finditer(text) if x[1]):
            line += text.count("\n", counted, counted := span.start())
            found |= dict.fromkeys(range(line + 1, line + span[1].count("\n") + 1), span[1][0])
        return found


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
