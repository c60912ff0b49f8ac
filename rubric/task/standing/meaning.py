"""From a clause that bans something to the orders that it gives in this tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rubric.task.passage import SPAN, Passage
from rubric.task.standing.habits import is_habit, without_arguments
from rubric.task.standing.order import Citation, Deed, StandingOrder
from rubric.task.standing.setting import (
    Heading,
    UnsureError,
    check_unconditional,
    scope_of,
    subject_of,
)
from rubric.task.standing.subjects import Subjects
from rubric.task.standing.wording import Ban, Item

_PRONOUN = re.compile(r"it|them|they|these|those|this|that|here|there|files?|anything", re.I)
_REGENERATED = re.compile(
    r"generat|overwritten|\b(?:built|compiled|synced|managed|produced|assembled) (?:by|from)", re.I
)
_THIS_FOLDER = re.compile(r"this (?:is the (?:\w+ ){0,2})?(?:layer|package|directory)\b", re.I)
_LOCK = re.compile(r"(?:\.lock|-lock\.\w+)$")
_MANIFEST = re.compile(r"/(?:pyproject\.toml|package\.json|requirements[\w-]*\.txt)$")
_KINDS = {"generated": "gen|build|dist|proto", "vendored": "vendor|third|extern", "test": "test"}
_KINDS |= dict.fromkeys(("legacy", "old", "deprecated"), "legacy|old|archive|deprecated")
_KINDS |= {"migration": "migration|versions", "applied": "migration|versions"}
_NOT_ENGLISH = {"unittest", "subprocess", "argparse", "optparse", "urllib", "sqlite3"}
_ENVIRONMENT = ("os.environ", "os.getenv", "process.env")
_PLAIN = ("builtins.print", "console.log", "fetch")
_NO_PROSE = re.compile(r"\w+\.|(?:as )?any$")
_UNCLEAR = "it is unclear which code it binds"
_CONDITIONAL = "it has an exception or a condition"


@dataclass(frozen=True)
class Interpreter:
    ban: Ban
    passage: Passage
    frames: Sequence[Heading]
    subjects: Subjects
    folder: str

    def orders(self, citation: Citation) -> list[StandingOrder]:
        """Return none if the clause names nothing that is known. Raises UnsureError."""
        ban = self.ban
        own = {self._word(item) for item in (*ban.things, *ban.who)}
        blank = StandingOrder(
            citation,
            "editing",
            "",
            self.folder,
            named_beside=tuple(span for span in self.passage.spans if span not in own),
            is_soft=ban.is_soft,
            unless_asked=ban.unless_asked,
        )
        if ban.verb == "edit":
            found = list(self._on_files(blank))
        elif self.subjects.has_code(self.folder):
            read = self._on_dependencies if ban.form == "dependencies" else self._on_code
            found = list(read(replace(blank, language=self.subjects.language)))
        else:
            found = []
        if found:
            check_unconditional(self.frames, None if ban.verb == "edit" else self.subjects)
        return found

    def _on_files(self, blank: StandingOrder) -> Iterator[StandingOrder]:
        ban = self.ban
        if ban.who or ban.source or ban.form == "only":
            return
        named = self._files_named()
        paths = [path for name in named for path in self.subjects.paths(name, self.folder)]
        if named and not paths:
            raise UnsureError("it names no file in the tree")
        # "The generated files in `src/`" are not all of them.
        if not all(re.search(_KINDS.get(ban.kind_of_files, ""), path) for path in paths):
            raise UnsureError("it is unclear which files it means")
        spared = [self.subjects.paths(self._word(item), self.folder) for item in ban.outside]
        if not all(spared):
            raise UnsureError(_CONDITIONAL)
        outside = tuple(glob for globs in spared for glob in globs)
        around = " ".join((self.passage.text, *(frame.words for frame in self.frames[-2:])))
        is_by_hand = ban.is_by_hand or bool(_REGENERATED.search(around))
        written = [x for x in paths if _LOCK.search(x) or (is_by_hand and _MANIFEST.search(x))]
        if paths and written == paths:
            raise UnsureError("a tool writes this file, and that looks like a hand edit")
        for path in (path for path in paths if path not in written):
            # A program may be read-only, and a data class frozen.
            is_foreign = re.search("limits|vendor|third", around + path)
            if ban.form == "frozen" and not is_foreign and self.subjects.has_code(path[1:]):
                raise UnsureError("it may describe what the code does")
            beside = tuple(name for name in blank.named_beside if name not in named)
            order = replace(blank, name=path, within=(path,), outside=outside, named_beside=beside)
            yield replace(order, is_by_hand=is_by_hand)

    def _files_named(self) -> list[str]:
        things = self.ban.things
        if spans := [self._word(item) for item in things if re.fullmatch(SPAN, item.word)]:
            return spans
        if all(_PRONOUN.fullmatch(item.word) for item in things):
            # In "`a` is made from `b`. Do not edit it", "it" is the subject, `a`.
            own = [x for x in self.frames if x.passage is self.passage] or self.frames[-1:]
            return next(filter(None, map(subject_of, reversed(own))), [])
        return [item.word for item in things if item.label.startswith(("folder", "dir"))]

    def _on_dependencies(self, blank: StandingOrder) -> Iterator[StandingOrder]:
        if any(re.match(r"\w+ (?:add|install)\b", span) for span in self.passage.spans):
            raise UnsureError("it is about a shell command")
        within = [x for y in self.ban.who for x in self.subjects.paths(self._word(y), self.folder)]
        if (self.ban.who and not within) or self._scope():
            raise UnsureError("it is about a part of the project")
        # After a list of what one feature uses, "no new dependencies" is a remark on that.
        is_remark = self._said_before() and not re.search("add|introduce", self.passage.text)
        if is_remark or (self.ban.is_told and self.folder):
            raise UnsureError("it may describe what the code does")
        is_of_python = re.search("python|stdlib|standard lib", self.passage.text, re.I)
        if is_of_python and self.subjects.language != "Python":
            return
        kind = self.ban.things[0].word
        yield replace(blank, deed="adding dependencies", name=kind, within=tuple(within))

    def _on_code(self, blank: StandingOrder) -> Iterator[StandingOrder]:
        ban, members = self.ban, self._members()
        banned = members or [each for item in ban.things for each in self._banned(item)]
        if ban.form == "contrast":
            banned = [each for each in banned if is_habit(each[1])]
        if ban.verb == "read":
            banned = [each for each in banned if each[1] in _ENVIRONMENT]
        if not banned:
            return
        told = self._said_before()
        if ban.form == "instead" and told and "`" not in ban.better:
            raise UnsureError("it may be only about what comes before it")
        trails = any(
            f"{x.words}, no " in self.passage.text for x in told if x.words[:3].lower() != "no "
        )
        if ban.form == "no" and trails:
            raise UnsureError("it may be only about what comes before it")
        who = ban.who or (() if members else ban.source)
        is_pronoun = len(who) == 1 and who[0].word.lower() in ("it", "they", "this", "these")
        within = self._places(() if is_pronoun else who) or self._scope()
        outside = self._places(ban.outside)
        # With no subject, "must not import" speaks of the folder that a nested file is about.
        is_other = is_pronoun and not _THIS_FOLDER.match(self.passage.text)
        is_of_folder = self.folder and ban.verb == "import" and not (within or is_other)
        is_placed = is_of_folder or (within and within[0].startswith("/"))
        if (is_pronoun or ban.is_told) and not is_placed:
            raise UnsureError(_UNCLEAR)
        if ban.form == "nothing else":
            banned = self._all_but([name for _, name in banned], within)
        for deed, name in banned:
            # Someone must import a module of the project, unless it is on its way out.
            is_retired = re.search("legacy|deprecated|old", self.passage.text + name)
            is_foreign = self.folder and not name.startswith(f"/{self.folder}")
            if name.startswith("/") and not (within or outside or is_retired or is_foreign):
                raise UnsureError(_UNCLEAR)
            if ban.purpose and not self._is_all_it_is_for(deed, name):
                raise UnsureError(_CONDITIONAL)
            name = _beside_its_replacement(name, blank.named_beside)
            yield replace(blank, deed=deed, name=name, within=within, outside=outside)

    def _is_all_it_is_for(self, deed: Deed, name: str) -> bool:
        """ "To wait" takes nothing from a ban on `sleep`, but "for errors" does from `print`."""
        purpose = self.ban.purpose.lower()
        if purpose.startswith("to "):
            return name == "time.sleep" if "wait" in purpose else deed == "suppressing"
        if name in ("builtins.print", "console.log"):
            return bool(re.fullmatch("for (?:all )?(?:output|logging)", purpose))
        return self.subjects.is_package(name) and not re.search("async|new|test", purpose)

    def _members(self) -> list[tuple[Deed, str]]:
        """Read "`List` and `Dict` from `typing`". After a module, "from" names its importer."""
        subjects, words = self.subjects, [self._word(item) for item in self.ban.things]
        module = "".join(map(self._word, self.ban.source[:1]))
        is_code = all(re.fullmatch(SPAN, item.word) for item in self.ban.things)
        if not (is_code and all(map(str.isidentifier, words))) or not re.fullmatch(
            r"[\w.]+", module
        ):
            return []
        deed: Deed = "importing" if self.ban.verb == "import" else "using"
        if subjects.is_library(module.partition(".")[0]) and not subjects.modules(module, ""):
            return [(deed, f"{module}.{word}") for word in words]
        own = [f"{module}.{word}" for word in words if subjects.is_own(f"{module}.{word}")]
        return [(deed, "*." * (deed == "using") + name) for name in own]

    def _banned(self, item: Item) -> list[tuple[Deed, str]]:
        ban, subjects, word = self.ban, self.subjects, self._word(item)
        if construct := subjects.construct(word, item, self.folder):
            return [("writing", construct)]
        if word == item.word and word not in ("Any", "print", *_NOT_ENGLISH):
            # In prose, "code", "HTTP" and "time" are not the modules of those names.
            is_import = ban.verb == "import" or item.label.startswith("import")
            is_module = word.islower() and (is_import or item.label in ("module", "library"))
            is_standard = is_module and subjects.is_known(word) and subjects.is_library(word)
            is_own = is_import and any(x[-1] == "/" for x in subjects.modules(word.lower(), ""))
            word = word.lower()
            # "No Redis calls" is about the server.
            is_called = ban.verb == "call" or item.label.startswith("call")
            if is_called or not (is_own or is_standard or subjects.is_package(word)):
                return []
        word = without_arguments(word, self.passage.spans)
        found = subjects.banned(word, ban.verb, item.label, self.folder)
        if item.is_bare:
            return [(deed, f"{name}()") for deed, name in found if deed == "suppressing"] or [
                each for each in found if each[1] in _PLAIN
            ]
        if ban.form == "no" and ban.verb == "use" and not item.label:
            # "No `redis`" may describe the project, and "no `time`" a field.
            return [x for x in found if x[0] == "suppressing" or _NO_PROSE.match(x[1])]
        return found

    def _all_but(self, allowed: Sequence[str], within: Sequence[str]) -> list[tuple[Deed, str]]:
        is_understood = len(allowed) == len(self.ban.things) and all(x[0] == "/" for x in allowed)
        if not (is_understood and len(within) == 1 and within[0].endswith("/")):
            raise UnsureError("it is unclear what may be imported")
        others = self.subjects.siblings(within[0])
        return [("importing", x) for x in others if not any(y.startswith(x) for y in allowed)]

    def _said_before(self) -> list[Heading]:
        return [x for x in self.frames if x.passage is self.passage and not x.is_title]

    def _scope(self) -> tuple[str, ...]:
        return tuple(scope_of(self.frames, self.subjects, self.folder))

    def _places(self, items: Sequence[Item]) -> tuple[str, ...]:
        found = [
            find(self._word(item), item.label, self.folder)
            for item in items
            for find in [self.subjects.places if "`" in item.word else self.subjects.places_called]
        ]
        is_all = [item.word.lower() for item in items] in (["code"], ["python"], ["files"])
        if not (all(found) or is_all):
            raise UnsureError(_UNCLEAR)
        return tuple(glob for globs in found for glob in globs)

    def _word(self, item: Item) -> str:
        return self.passage.shown(item.word).strip("`")


def _beside_its_replacement(name: str, others: Sequence[str]) -> str:
    """In "not `now()`, but `now(UTC)`", only the call without arguments is banned."""
    tail = ".".join(name.split(".")[-2:]).removeprefix("builtins.")
    if any(re.match(rf"(?:\w+\.|# ?)?{re.escape(tail)}[(\[:][^)]", other) for other in others):
        return f"{name}()"
    part = f"{name.removeprefix('typing.')}[" if name.startswith("typing.") else f"{name}."
    if any(other.startswith(part) for other in others):
        raise UnsureError("it allows a part of what it bans")
    return name
