"""Reads the orders in instruction files. Where a reading is unsure, the rule is passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from rubric.model.tree import Tree
from rubric.task.outline import Paragraph, paragraphs_of
from rubric.task.passage import SPAN, Passage, PassageLine
from rubric.task.standing.files import InstructionFile, text_of
from rubric.task.standing.habits import contrasts_in
from rubric.task.standing.layers import ARROW, draws_layers, layer_bans
from rubric.task.standing.meaning import Interpreter
from rubric.task.standing.order import Citation, PassedOver, StandingOrder
from rubric.task.standing.scripts import ScriptSubjects
from rubric.task.standing.setting import Heading, UnsureError, makes_exception, narrows
from rubric.task.standing.subjects import Subjects
from rubric.task.standing.wording import Ban, bans_in, is_list, items_of

_MOST_CHARACTERS = 300_000
_MAY_BAN = re.compile(
    r"\b(?:never|do\W+not|don.?ts?|(?:must|should|shall|may|can)\W*n.t|not (?:allowed|permitted|to)"
    r"|anti.?patterns|avoid|banned|forbidden|prohibited|disallowed|off.limits|frozen|protected"
    r"|read.only|alone|untouched|hands off|(?:stay|keep) out"
    r"|only (?:import|depend|the standard|stdlib)|(?:may|can) (?:import|use|call)"
    r"|(?:stdlib|library)[ -]only|use\b.{1,80}\b(?:not|instead of|rather than)|absolute imports)\b"
    r"|\b(?:not|instead of) `|(?:no|zero) imports|(?:^|[^\w\s] ?)no |[\u274c\u26d4\U0001f6ab]",
    re.I | re.M,
)
_DENIAL = re.compile(r"\b(?:no|not|never|\w+n't|cannot|avoid|instead|rather)\b", re.I)
# Only what has one of these is worth a line in the list of rules that were passed over.
_SOUNDS_LIKE_A_BAN = re.compile(
    r"\b(?:never|do not|don't|(?:must|should) not|avoid) (?:\w+ly |hand-)?(?:edit|modify|touch"
    r"|change|import|us[ei]|call|add|depend)|\b(?:banned|forbidden|prohibited|off.limits)\b",
    re.I,
)
_LEADS = (
    (r"\b(?:never|do not|don't|must not)(?: ever)? (?:hand-)?(?:edit|modify|touch|change)", "edit"),
    (r"^(?:off.limits|(?:protected|read.only|frozen) (?:files|paths|directories|folders))", "edit"),
    (r"^(?:banned|forbidden|prohibited) (?:imports|modules|packages|libraries)$", "import"),
    (r"^(?:banned|forbidden|prohibited)(?: (?:patterns|apis|calls|functions))?$", "use"),
)
_NEGATING = re.compile(
    r"(?:(?:what|things) (?:you (?:must|should) )?)?(?:you (?:must|should) )?"
    r"(?:never|do not|don'?ts?|must not|not to|not|forbidden|prohibited)(?: do)?(?: th\w+)?"
    r"(?: actions)?",
    re.I,
)
_GIVES_LEAVE = re.compile(
    rf"\b(?<!not )(?:allowed|permitted|acceptable|fine|ok|okay|exempt|may use|can use|may import)\b"
    rf"|^use {SPAN}",
    re.I,
)

FileReading = StandingOrder | PassedOver


def read_orders(tree: Tree, files: Sequence[InstructionFile]) -> list[FileReading]:
    languages = [Subjects(tree), *filter(lambda x: x.has_code(""), [ScriptSubjects(tree)])]
    readers = [_Reader(file, languages) for file in files]
    found: dict[object, FileReading] = {}
    for each in (each for reader in readers for each in reader.read()):
        if isinstance(each, StandingOrder):
            each = _after_leave(each, readers)
        # CLAUDE.md is often a copy of AGENTS.md.
        bare = Citation("", 0, each.citation.words)
        key = replace(each, citation=bare) if isinstance(each, StandingOrder) else bare
        found.setdefault(key, each)
    return list(found.values())


def _after_leave(order: StandingOrder, readers: Sequence["_Reader"]) -> FileReading:
    """Another paragraph may allow the same thing somewhere, and a nested file overrules."""
    word = order.word
    for reader in readers if order.deed not in ("editing", "adding dependencies") else ():
        folder, line = reader.file.folder, reader.leave_for(word, order)
        if line and folder != order.folder and folder.startswith(order.folder):
            order = replace(order, outside=(*order.outside, f"/{folder}"))
        elif line and folder == order.folder and not order.within:
            return PassedOver(order.citation, f"{reader.file.path}:{line} makes an exception")
    return order


class _Reader:
    def __init__(self, file: InstructionFile, languages: Sequence[Subjects]) -> None:
        self.file = file
        self._languages = languages
        self._tree = languages[0].tree
        self._paragraphs = paragraphs_of(text_of(self._tree, file.path)[:_MOST_CHARACTERS])
        self._passage = cache(Passage)

    def read(self) -> Iterator[FileReading]:
        if self._tree[self.file.path].size > _MOST_CHARACTERS:
            reason = f"only its first {_MOST_CHARACTERS:,} characters are read"
            yield PassedOver(Citation(self.file.path, 1, "the end of this file"), reason)
        for index, paragraph in enumerate(self._paragraphs):
            lead = "".join(x.text[-80:] for x in paragraph.above[-1:])
            if _MAY_BAN.search(f"{lead}\n{paragraph.text}") or draws_layers(paragraph):
                passage = self._passage(paragraph)
                following = self._paragraphs[index + 1 : index + 6]
                for number in range(len(passage.sentences)):
                    yield from self._sentence(passage, number, following)

    def leave_for(self, word: str, order: StandingOrder) -> int:
        """Return the line of a sentence that allows what has this name, or else 0."""
        if order.deed == "writing":
            return self._leave_to_write(order)
        pattern = re.compile(rf"(?:[\w.]+\.|# ?)?{re.escape(word)}(?:\(.*\)|\[.*\]|/)?")
        for passage in (self._passage(x) for x in self._paragraphs if word in x.text):
            for line in passage.sentences if any(map(pattern.fullmatch, passage.spans)) else ():
                plain = (clause for clause in line.clauses if not _DENIAL.search(clause))
                named = (x for y in filter(_GIVES_LEAVE.search, plain) for x in passage.spans_in(y))
                is_own = order.citation.words.endswith(passage.shown(line.text))
                others = (name for name in named if name not in order.named_beside)
                if not is_own and any(map(pattern.fullmatch, others)):
                    return passage.line_of(line)
        return 0

    def _leave_to_write(self, order: StandingOrder) -> int:
        kind = order.name.split()[0]
        pattern = re.compile(rf"\b{kind} (?:imports?|except|for|within)\b", re.I)
        for passage in (self._passage(x) for x in self._paragraphs if kind in x.text.lower()):
            for line in passage.sentences:
                plain = (x for x in (*line.clauses, *line.asides) if not _DENIAL.search(x))
                if any(map(pattern.search, plain)) and not order.citation.words.endswith(
                    passage.shown(line.text)
                ):
                    return passage.line_of(line)
        return 0

    def _sentence(
        self, passage: Passage, number: int, following: Sequence[Paragraph]
    ) -> Iterator[FileReading]:
        line = passage.sentences[number]
        citation = Citation(self.file.path, passage.line_of(line), passage.shown(line.text))
        orders: list[StandingOrder] = []
        reason = ""
        for at in range(len(line.clauses)):
            frames = self._frames(passage, number, at)
            for lead, wording in _wordings(passage, line, at, frames):
                quoted = citation._replace(words=f"{lead}: " * bool(lead) + citation.words)
                try:
                    if found := self._orders(bans_in(wording), passage, frames, quoted):
                        self._check_remarks(passage, number, at, following)
                        orders += found
                        break
                except UnsureError as error:
                    reason = reason or str(error)
        try:
            orders = orders or self._contrasts(passage, number, citation, following)
        except UnsureError as error:
            reason = reason or str(error)
        if not orders and ARROW.search(line.text) and draws_layers(passage.paragraph):
            for subjects in self._languages:
                orders += layer_bans(passage, line, citation, subjects, self.file.folder)
        # A label such as "No new dependencies:" is spelled out by what follows it.
        is_label = orders and orders[0].deed == "adding dependencies"
        yield from {x.language: x for x in orders}.values() if is_label else orders
        if not orders and (reason or _SOUNDS_LIKE_A_BAN.search(line.text)):
            is_advice = re.search(r"\b(?:avoid|prefer|try)\b", line.text, re.I)
            usual = "it is advice" if is_advice else "it has a condition, or names no code"
            yield PassedOver(citation, reason or usual)

    def _contrasts(
        self, passage: Passage, number: int, citation: Citation, following: Sequence[Paragraph]
    ) -> list[StandingOrder]:
        line = passage.sentences[number]
        orders = []
        for things, is_firm in contrasts_in(line.text):
            at = next((n for n, x in enumerate(line.clauses) if things in x), len(line.clauses) - 1)
            ban = Ban("contrast", "use", items_of(things), is_soft=not is_firm)
            if found := self._orders([ban], passage, self._frames(passage, number, at), citation):
                self._check_remarks(passage, number, at, following)
                orders += found
        return orders

    def _orders(
        self, bans: Iterable[Ban], passage: Passage, frames: Sequence[Heading], citation: Citation
    ) -> list[StandingOrder]:
        for ban in bans:
            found, doubts = [], []
            for subjects in self._languages[: 1 if ban.verb == "edit" else None]:
                meaning = Interpreter(ban, passage, frames, subjects, self.file.folder)
                try:
                    found += meaning.orders(citation)
                except UnsureError as error:
                    doubts.append(error)
            if found:
                return found
            if doubts:
                raise doubts[0]
        return []

    def _frames(self, passage: Passage, number: int, at: int) -> list[Heading]:
        """Return what stands over a clause, from the outermost heading to the clause before."""
        frames = []
        for outer in map(self._passage, passage.paragraph.above):
            is_heading = outer.paragraph.kind == "heading"
            # The file's title is about the whole project.
            is_first = outer.paragraph is self._paragraphs[0] and outer.paragraph.depth == 1
            if is_first and not _NEGATING.fullmatch(outer.text):
                continue
            for line in outer.sentences:
                is_title = is_heading or line is outer.sentences[-1] or len(line.clauses) > 1
                frames += [Heading(outer, x, is_title) for x in (*line.asides, *line.clauses)]
        for line in passage.sentences[: number + 1]:
            is_own = line is passage.sentences[number]
            for index, clause in enumerate(line.clauses[:at] if is_own else line.clauses):
                is_label = index == 0 and line is passage.sentences[0] and len(clause.split()) < 5
                is_label = is_label and f"{clause}," not in line.text and not _is_statement(clause)
                is_place = is_own and bool(re.match("(?:in|inside|within|under) ", clause, re.I))
                frames.append(Heading(passage, clause, is_label or is_place))
        return frames

    def _check_remarks(
        self, passage: Passage, number: int, at: int, following: Sequence[Paragraph]
    ) -> None:
        line, paragraph = passage.sentences[number], passage.paragraph
        near = [*line.asides, *line.clauses[at + 1 : at + 2]]
        later = [x.text for x in passage.sentences[number + 1 : number + 3]]
        inner = [self._passage(x).text for x in following if paragraph in x.above]
        next_one = [self._passage(x).text for x in following[:1]]
        remarks = [*line.asides, *line.clauses[:at], *line.clauses[at + 1 :], *later, *inner]
        # "If you need the time, call the clock" says what to do instead.
        remarks = [re.sub(r"^if\b[^,]*, (?=(?!.*\bask))", "", x, flags=re.I) for x in remarks]
        remarks += [x for x in next_one if re.match(r"(?:the )?(?:only )?exceptions?\b", x, re.I)]
        if any(map(makes_exception, remarks)) or any(map(narrows, near)):
            raise UnsureError("it has an exception or a condition")


def _as_command(clause: str) -> str:
    """A list of faults may have "using" for "use"."""
    first, _, rest = clause.partition(" ")
    verb = {"using": "use", "changing": "change"}.get(first.lower(), first.removesuffix("ing"))
    return f"{verb} {rest}" if first.endswith("ing") else clause


def _is_statement(clause: str) -> bool:
    return bool(re.search(r"\b(?:is|are|use|never|not|no|don't|always|must)\b", clause, re.I))


def _wordings(
    passage: Passage, line: PassageLine, at: int, frames: Sequence[Heading]
) -> Iterator[tuple[str, str]]:
    """Yield a clause as it stands, and then as each heading or lead-in over it completes it."""
    clause = line.clauses[at]
    yield "", clause
    if at and re.match("(?:not|never) ", clause, re.I):
        yield "", f"{line.clauses[at - 1]}, {clause}"
    is_first = at == 0 and line is passage.sentences[0]
    if passage.is_crossed and is_first:
        yield "Never", f"never {_as_command(clause)}"
    nearest = [x for x in frames if x.is_title or x.passage is passage][-1:]
    for home, lead, _ in (x for x in nearest if is_first or (x.passage is passage and at)):
        quoted = "" if home is passage else home.shown(lead)
        is_fault = re.match("anti.?patterns", lead, re.I) and _as_command(clause) != clause
        if _NEGATING.fullmatch(lead) or is_fault:
            yield quoted, f"never {_as_command(clause)}"
        if re.search(SPAN, clause) and is_list(clause):
            yield from ((quoted, wording) for wording in _as_object(lead, clause, home is passage))


def _as_object(lead: str, things: str, is_own: bool) -> Iterator[str]:
    """Put the items of a list after what leads in to it, such as "Do not edit these files"."""
    bare = re.sub(r" (?:any of )?(?:these|the following)(?: \w+)?$", "", lead)
    # Another paragraph's spans have numbers of their own.
    if is_own or not re.search(SPAN, lead):
        yield f"{bare} {things}"
    for pattern, verb in _LEADS:
        if found := re.search(rf"{pattern}( directly| manually| by hand)?$", bare, re.I):
            yield f"never {verb} {things}" + " by hand" * bool(found[1] or "hand" in bare.lower())
