"""Comments such as "rest unchanged", which stand where a patch has lost code, in any language."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from rubric.model.change import FileChange
from rubric.model.finding import Hit
from rubric.model.patterns import regex

_CODE = (
    r"(?:code|file|module|class(?:es)?|methods?|functions?|implementations?|logic|imports?|body"
    r"|definitions?|routes|endpoints|views|handlers|helpers|tests|validation|script"
    r"|initiali[sz]ation|setup)"
)
_OTHER = r"(?:rest|remainder|remaining|existing|other|previous|original|same|unchanged)"
_SAME = (
    r"(?:un(?:changed|modified|touched)|the same|as.(?:before|above|is)"
    r"|omitted|elided|not shown|here)"
)
_DOTS = r"(?:\.\.\.|…)"
ELISION = regex(
    rf"^[#\s(\[<]*{_DOTS}|{_DOTS}[\s)\]>]*$|\b{_OTHER}\b|\b{_SAME}|brevity|no changes?"
    r"|truncated|snip",
    re.IGNORECASE,
)
"""Any comment that may stand for code. It does so only if code went and nothing took its place."""
_PLAIN_ELISION = (
    rf"(?i)^\W*(?:(?:keep|all|the|your) ){{0,3}}{_OTHER}\b(?: [\w.]+){{0,4}} {_CODE}\b"
    r"(?: \w+){0,3}\W*$"
    rf"|\b(?:{_CODE}|everything else|rest) (?:\w+ ){{0,3}}{_SAME}\W*$|for brevity"
    rf"|^\W*(?:same as (?:before|above|original)|unchanged|as before|snip(?:ped)?)\W*$"
)
# A comment of several sentences explains, and so does one about what others do.
_EXPLAINS = r"leave|return|.*(?:[\w)]{2}\. \w|\b(?:do|does|did|doing) the same|\bhere\W*$)"
_SAYS_SAME = rf"(?i)^(?!{_EXPLAINS}).*{_SAME}\W*$"
_DOTTED = rf"(?i)^(?=.*{_DOTS})(?:\W*$|.*\b(?:{_OTHER}|{_SAME}|{_CODE})\b)"
_LOOSE_ELISION = rf"(?i)^\W*{_DOTS}|^\W*(?:(?:all|the) )*{_OTHER}\b.*{_SAME}\W*$"
_LONGEST_COMMENT = 16
_AROUND = 3
ELISION_HINT = "Put the original code back in place of the placeholder."


def plainly_elides(text: str) -> bool:
    return len(text.split()) <= _LONGEST_COMMENT and bool(re.search(_PLAIN_ELISION, text))


class Listings(NamedTuple):
    """A file's lines on both sides. Comments, and lines that only fill or close, are blank."""

    file: FileChange
    before: Sequence[str] | None
    after: Sequence[str]
    written: Sequence[str]
    """The modified side as it is, comments and all."""
    definition: re.Pattern[str]
    """Matches a line that defines something, with the name as its last group."""
    takes_any_noun: bool = False
    """Then "existing checks unchanged" is about code, as "existing code" is, if the code shrank."""

    def elision(self, line: int, span: tuple[int, int], text: str, kept: Set[str]) -> Iterator[Hit]:
        """Judge a comment. `kept` is the code that the patch adds anywhere, which was moved."""
        path = self.file.path
        is_short = len(text.split()) <= _LONGEST_COMMENT
        if (
            is_short
            and not self._is_in_passage(line)
            and (lost := self._lost_at(line, span[0], text, kept))
        ):
            yield Hit(
                path=path,
                line=line,
                span=span,
                subject=path,
                message=f"a comment in {path} stands in place of {lost}",
                hint=ELISION_HINT,
                cause=f"elided:{path}",
            )

    def _is_in_passage(self, line: int) -> bool:
        """A line amid a long comment is part of an explanation, or of a sample that it quotes."""
        around = range(line - _AROUND - 1, line + _AROUND)
        is_inside = around.start >= 0 and around.stop <= min(len(self.after), len(self.written))
        return is_inside and all(self.written[n].strip() and not self.after[n] for n in around)

    def _lost_at(self, line: int, column: int, text: str, kept: Set[str]) -> str:
        """Say what is missing where a comment stands, or return "" if nothing is."""
        is_plain, is_dotted = plainly_elides(text), re.search(_DOTS, text)
        own = self.after[line - 1]
        following = next(filter(None, self.after[line:]), None)
        ends_block = following is None or _indent(following) < (_indent(own) if own else column)
        if self.before is None:
            return "code that was never written" if is_plain and is_dotted and ends_block else ""
        removed, added = self._replaced(self.before, line)
        lost = [x for x in removed if x not in kept]
        still_defined = set(self._names(kept))
        names = [name for name in self._names(lost) if name not in still_defined]
        # Words about data, such as "leave the other fields unchanged", need more to be missing.
        says_same = re.search(_SAYS_SAME, text)
        is_aside = not own and text.startswith(("(", "[", "<"))
        is_item = says_same and is_aside and all(x.endswith(",") for x in lost)
        is_vague = says_same and (names or len(lost) > len(added) + 2)
        if not lost or not (is_plain or is_vague or is_item or re.search(_DOTTED, text)):
            return ""
        if names:
            return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
        shrank = len(lost) > len(added) + (0 if is_dotted else 2)
        is_loose = self.takes_any_noun and shrank and re.search(_LOOSE_ELISION, text)
        is_short = is_loose or (is_item and len(lost) > len(added))
        if not added or (is_plain and (ends_block or shrank)) or is_short:
            return f"{len(lost)} line{'s' * (len(lost) > 1)} of code"
        return ""

    def _names(self, lines: Iterable[str]) -> Iterator[str]:
        return (x[x.lastindex or 0] for x in map(self.definition.match, lines) if x)

    def _replaced(self, before: Sequence[str], line: int) -> tuple[list[str], list[str]]:
        """Return the code removed and added between the nearest untouched lines around a line."""
        lines = self.after

        def is_anchor(number: int) -> bool:
            return number not in self.file.added_lines and bool(lines[number - 1])

        first = next(filter(is_anchor, range(line, 0, -1)), 0)
        last = next(filter(is_anchor, range(line, len(lines) + 1)), len(lines) + 1)
        hunks = [hunk for hunk in self.file.hunks if first < hunk.added.start <= last]
        old = [before[number - 1].strip() for hunk in hunks for number in hunk.removed]
        new = (x.strip() for x in lines[first : last - 1])
        return list(filter(None, old)), [x for x in new if x and x not in old]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
