"""Plain tables, for a terminal or for Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

from rubric.render.markdown_text import prose
from rubric.render.wording import cells, printable


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """This many leading columns hold text. The rest hold figures, and align right."""

    def as_text(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cells, column)) for column in zip(*lines, strict=True)]

        def padded(index: int, cell: str) -> str:
            room = " " * (widths[index] - cells(cell))
            return cell + room if index < self.text_columns else room + cell

        laid_out = ("  ".join(padded(*cell) for cell in enumerate(line)) for line in lines)
        return "\n".join((self.title, *(f"  {line}".rstrip() for line in laid_out)))

    def as_markdown(self) -> str:
        def row(texts: Sequence[str], figures_from: int) -> str:
            safe = (prose(text) if n < figures_from else text for n, text in enumerate(texts))
            return f"| {' | '.join(text.replace('|', '&#124;') for text in safe)} |"

        count = len(self.header)
        rule = "|" + "---|" * self.text_columns + "--:|" * (count - self.text_columns)
        body = (row(texts, self.text_columns) for texts in self.rows)
        return "\n".join((f"### {self.title}", "", row(self.header, count), rule, *body))
