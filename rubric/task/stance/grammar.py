"""Where a thing stands in its sentence, and what its clause comes to."""

from collections.abc import Sequence
from itertools import pairwise

from rubric.task.stance.clauses import VERBS, Clause, clauses_of, stem
from rubric.task.stance.tokens import Token

_REACH = 40
_NO_CLAUSE = Clause("none", [])
_MODALS = ("must", "should", "may", "need", "need-s", "want", "want-s")
_TELLING = ("be", "does", "will", "present")
_DOUBTING = ("might", "hedge", "later", "say-s", "say-ed", "say")
_HOLDING = {"keep", "leave", "stay", "same", "freeze"}
_AFRESH = ("just", "ok", "ensure", "not")
_PAST_INTENTS = ("decided", "chose", "tried", "attempted", "managed", "started", "planned")
_TEMPTATIONS = ("tempting", "tempted", "temptation")
_SUBJECTS = ("you", "i", "we", "it", "patch", "this", "thing", "stuff")


def outline(tokens: Sequence[Token]) -> list[str]:
    """Return the parts, with a run of the same one cut to one."""
    parts = [token.part for token in tokens]
    return [part for previous, part in pairwise(["", *parts]) if part != previous]


class Setting:
    """The thing between two offsets. Of kind `word`, it is a verb or some other telling word."""

    def __init__(
        self, tokens: Sequence[Token], start: int, end: int, kind: str = "word", form: str = ""
    ) -> None:
        inside = [token for token in tokens if token.start < end and token.end > start]
        before = [token for token in tokens if token.end <= inside[0].start][-_REACH:]
        after = [token for token in tokens if token.start >= inside[-1].end][:_REACH]
        base, _, ending = inside[0].part.partition("-")
        is_verb = kind == "word" and base in VERBS
        thing = Token("<thing>", inside[0].part if is_verb else "name", start, end)
        clauses = clauses_of([*before, thing, *after])
        number = next(n for n, clause in enumerate(clauses) if thing in clause.tokens)
        self.kind, self.inside, self.before = kind, inside, before
        self.form = f"{'verb' if is_verb else 'word'}-{ending}" if kind == "word" else form
        self.clauses, self.clause = clauses, clauses[number]
        self.previous, _, self.following = [_NO_CLAUSE, *clauses, _NO_CLAUSE][number : number + 3]
        place = self.clause.tokens.index(thing)
        self.left, self.right = self.clause.tokens[:place], self.clause.tokens[place + 1 :]
        self.is_asked = bool(after) and after[-1].part == "question"
        self._own_part = thing.part if is_verb else "thing"

    @property
    def force(self) -> str:
        """Tell whether the clause commands, tells a story, reports, and so on."""
        if self.clause.joint in ("without", "rather"):
            return f"{self.clause.joint} in {force_of(outline(self.previous.tokens))}"
        return force_of([*outline(self.left), self._own_part, *outline(self.right)])

    @property
    def direction(self) -> str:
        """Tell whether it is for or against, or waives a duty. `hold` keeps a thing as it is."""
        clause, parts = self.clause, {stem(token.part) for token in self.clause.tokens}
        sign = "waived" if clause.is_waived else "against" if clause.is_denied else "for"
        marks = {"hold": _HOLDING, "ok": {"ok"}, "only": {"only", "limit"}}
        return " ".join((sign, *(mark for mark, cues in marks.items() if parts & cues)))

    @property
    def role(self) -> str:
        """Tell how the thing stands to its clause's verb."""
        near = [part for part in outline(self.left) if part not in ("only", "just", "new")]
        if outline(self.right)[:1] == ["possessive"]:
            return "owner"
        if not near or near[-1] == "not":
            return "subject"
        if near[-1] in ("except", "outside", "but"):
            return "exception"
        if near[-1] in ("in", "of", "from", "prep"):
            is_direct = len(near) < 2 or stem(near[-2]) in (*VERBS, "stuff", "patch", "go", "not")
            return f"{'place' if is_direct else 'beyond'} {near[-1]}"
        return "object" if stem(near[-1]) in (*VERBS, "patch") else "apart"

    @property
    def verb(self) -> str:
        parts = (stem(token.part) for token in (*reversed(self.left), *self.right))
        return next((part for part in parts if part in VERBS), "verbless")

    @property
    def is_in_doubt(self) -> bool:
        """A quotation, a question, a condition and a hedge order nothing, however they run."""
        joint, parts = self.clause.joint, outline(self.clause.tokens)
        # "It is fine if you do" and "if you do, I will reject it" are not in doubt.
        is_granted = not {"ok", "care"}.isdisjoint(outline(self.previous.tokens))
        is_question = self.is_asked and not self.following.tokens
        is_threat = "reject" in map(stem, (*parts, *outline(self.following.tokens)))
        return (
            self.inside[0].part == "quotation"
            or (is_question and not any(map(_is_request, self.clauses)))
            or (
                joint == "if"
                and not (is_granted or is_threat or "should" in parts or "just" in parts)
            )
            or (self._is_usual and any(clause.joint == "but" for clause in self.clauses))
            or "unless" in (joint, self.following.joint)
            or (self.force == "without in doubt" and not _is_request(self.previous))
            or ("hedge" in parts and parts[0] != "not")
            # "It may be in cart.py" is a guess, and no leave.
            or (outline(self.left)[-3:] == ["may", "be", "in"] and "only" not in parts)
        )

    @property
    def _is_usual(self) -> bool:
        """ "Normally" leads up to an exception."""
        return any(token.part == "usually" for token in self.clause.tokens)

    @property
    def is_ruled_out(self) -> bool:
        parts = {stem(token.part) for token in self.clause.tokens}
        around = {stem(token.part) for token in (*self.previous.tokens, *self.following.tokens)}
        if self.clause.joint == "if":
            return "reject" in around and not self.clause.is_denied
        if self.is_in_doubt or self.clause.is_waived or parts & {"wh", "remove", "look", "care"}:
            return False
        is_against = self.clause.is_denied != bool(parts & {"reject", "object"})
        is_told = self.force.startswith(("story", "doubt", "report")) and self.clause.is_denied
        return is_against and not is_told

    @property
    def is_wishful(self) -> bool:
        """It might be done, will be one day, or is taken back at once, as by "but we cannot"."""
        parts, (joint, after) = outline(self.clause.tokens), self.following
        lead = [stem(part) for part in outline(self.left)]
        is_settled = "ok" in parts or "want" in parts or _is_request(self.clause)
        is_remote = "might" in parts or "later" in parts or ("will" in lead and "you" not in lead)
        is_remote |= joint == "but" and any(x.word.startswith("would") for x in self.left)
        is_settled &= joint != "but" or "ok" in parts
        is_denial = self.following.is_denied and len(after) < (5 if joint == "but" else 2)
        has_own_act = any(stem(token.part) in (*VERBS, "name") for token in after)
        told = outline(self.previous.tokens)[-1:] if self.clause.joint == "colon" else []
        is_hearsay = not {"say-ed", "say-s"}.isdisjoint((*outline(after)[:1], *told))
        is_hearsay |= not {"say-ed", "say-s"}.isdisjoint(outline(self.left))
        if any(x.word in _TEMPTATIONS for x in self.left):
            return True
        return (is_remote and not is_settled) or is_hearsay or (is_denial and not has_own_act)

    @property
    def is_unsettled(self) -> bool:
        """It waits for the writer's word, is one of two ways, or is only a thing to explain."""
        label = self.previous.tokens if self.clause.joint in ("colon", "comma") else []
        is_labelled = any(token.part == "colon" for token in self.before[-2:])
        near = (*self.clause.tokens, *self.following.tokens)
        return (
            any(token.part == "pending" for token in near)
            or self._asks_if_possible
            or any(token.word == "either" for token in self.before[-8:])
            or any(x.word in ("how", "whether", "why") for x in self.left if not self.is_asked)
            or any(x.word == "reproduce" for x in label[-1:])
            or any(x.part == "later" for x in self.before[-5:] if is_labelled)
        )

    @property
    def _asks_if_possible(self) -> bool:
        """ "Can it be removed?" may want only an answer."""
        parts = outline(self.clause.tokens)
        is_passive = not {"remove-ed", "rename-ed", "skip-ed", "go"}.isdisjoint(parts)
        return self.is_asked and parts[0] == "may" and is_passive and parts[1] not in ("you", "we")

    @property
    def shares_mood(self) -> bool:
        """The mood runs on in "do not catch it and ignore it" and "he would go and skip it"."""
        is_afresh = self.clause.tokens[0].part in _AFRESH or self.force != "command"
        if self.clause.joint != "and" or is_afresh:
            return False
        previous = self.previous
        mood = force_of(outline(previous.tokens))
        is_barred = mood == "command" and previous.is_denied and not previous.is_waived
        return is_barred or (mood in ("story", "doubt") and not _is_request(previous))

    @property
    def is_refused(self) -> bool:
        """Its own clause speaks against the act, so that it cannot give leave."""
        earlier = self.clauses[: self.clauses.index(self.clause)]
        governing = next((x for x in reversed(earlier) if x.has_verb), None)
        if self.kind == "word" and governing and governing.is_denied and not governing.is_waived:
            # An example of what is banned: "avoid escape hatches (Any, cast)".
            parts = {token.part for token in self.clause.tokens}
            if parts <= {"name", "word", "and", "or"} and self.clause.joint in ("mark", "comma"):
                return True
        tokens = self.left or self.right
        is_denied = Clause(self.clause.joint, tokens).is_denied and not self.clause.is_waived
        is_rejected = any(stem(token.part) in ("reject", "object") for token in self.right)
        if self.role == "exception" or any(token.part == "except" for token in self.left):
            # What is set apart from a ban is allowed, and what is set apart from leave is not.
            return not (self.clause.is_denied or self.previous.is_denied or self.verb in _HOLDING)
        return self.kind == "word" and (is_denied or (is_rejected and self.force != "command"))

    @property
    def is_narrated(self) -> bool:
        """Someone did it, as in "a colleague renamed total", where "total is renamed" may order."""
        parts = [token.part for token in (*self.left, *self.inside[:1], *self.right[:1])]
        done = (
            x.endswith("-ed") and stem(x) in VERBS and y == "name" for x, y in pairwise(parts[1:])
        )
        was_meant = any(token.word in _PAST_INTENTS for token in self.left)
        is_ours = "we" in parts or "i" in parts
        return (any(done) or (was_meant and not is_ours)) and self.force in ("fragment", "story")

    @property
    def cues(self) -> set[str]:
        """The parts that bear on the thing. A bare subject may lean on the next clause."""
        tokens = [*self.left, *self.right]
        if len(self.following.tokens) < 5 and not (self.left and self.right):
            tokens += self.following.tokens
        if len(self.clause.tokens) < 3:
            tokens += self.previous.tokens
        is_total = any(token.word in ("all", "every") for token in self.before[-6:])
        return {self.clause.joint, *["limit"] * is_total, *(stem(token.part) for token in tokens)}


def _is_request(clause: Clause) -> bool:
    """ "Could you ...?" and "can it ...?" may ask for work. "Can I ...?" asks for an answer."""
    words = [token.word for token in clause.tokens[:2]]
    is_offer = words[0] in ("can", "could") and words[1:] != ["i"]
    return is_offer or words in (["would", "you"], ["will", "you"], ["chance", "you"])


def force_of(parts: Sequence[str]) -> str:
    opening = next((part for part in parts if part not in ("not", "only", "just", "now")), "")
    subject = opening if opening in _SUBJECTS else "act" if stem(opening) in VERBS else "other"
    if opening in VERBS or opening in ("ensure", "care", "ok"):
        return "command"
    if "was" in parts or "past" in parts or any(part.endswith("-ed") for part in parts[1:2]):
        return "story"
    if any(part in _DOUBTING for part in parts) and "want" not in parts:
        return "doubt"
    if modal := next((part for part in parts if part in _MODALS), None):
        return f"{'leave' if modal == 'may' else 'duty'} of {subject}"
    if "ok" in parts or "frozen" in parts:
        return f"verdict on {subject}"
    if any(part in _TELLING or part.endswith("-s") for part in parts):
        return f"report on {subject}"
    return "habit" if opening in ("i", "we", "they") else "fragment"
