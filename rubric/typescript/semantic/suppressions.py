"""Comments that silence the compiler. Those that the patch adds hide nothing."""

from collections import Counter
from typing import NamedTuple

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.syntax.source import Comment, Source

_DIRECTIVE = regex(r"((?://|\*)\s*@ts)-(ignore|expect-error|nocheck)\b")
_WHOLE = regex(r"(?://+|/\*(?:[\s\S]*\n)?[\s*]*)\s*(@ts-(?:ignore|expect-error|nocheck))\b")


class Suppression(NamedTuple):
    comment: Comment
    directive: str
    line: int | None
    """That which it silences, or None for the whole file."""
    is_added: bool

    def hides(self, line: int) -> bool:
        return self.line in (None, line)


def unsuppressed(text: str) -> str:
    """Return a text of the same length in which the compiler finds no such comment."""
    return _DIRECTIVE.sub(r"\1_\2", text) if "@ts-" in text else text


@memoized
def suppressions_in(source: Source) -> list[Suppression]:
    found = []
    lines = source.text.split("\n") if "@ts-" in source.text else []
    moved = Counter() if source.side.is_original or not lines else _removed(source.side).copy()
    for comment in source.comments if lines else ():
        if not (written := _WHOLE.match(comment.code)):
            continue
        is_whole = written[1] == "@ts-nocheck"
        if is_whole and comment.start > source.root.children[0].start:
            continue
        last = source.line_at(comment.end)
        below = (n for n in range(last, len(lines)) if lines[n].strip()[:2] not in ("", "//"))
        is_written = last in source.changed_lines and not source.side.is_original
        moved[text := lines[last - 1].strip()] -= is_written
        line = None if is_whole else next(below, last) + 1
        found.append(Suppression(comment, written[1], line, moved[text] < 0))
    return found


@memoized
def _removed(side: Side) -> Counter[str]:
    """Count the comments that the patch takes from one place, and so may put in another."""
    change, found = side.context.change, Counter[str]()
    for path, file in change.by_old_path.items():
        if b"@ts-" in change.before.searchable(path):
            lines = enumerate(change.before.lines(path), 1)
            found.update(x.strip() for number, x in lines if number in file.removed_lines)
    return found
