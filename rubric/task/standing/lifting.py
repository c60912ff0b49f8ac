"""The user's prompt overrules an instruction file, by a clear order about that very thing."""

import re
from collections.abc import Iterable

from rubric.change.globs import path_matcher
from rubric.model.context import Context, memoized
from rubric.model.finding import Hit
from rubric.task.acts import Act, acts_in, deciding
from rubric.task.mentions import Mentions
from rubric.task.names import Name, Names
from rubric.task.questions import task_of
from rubric.task.stance import POSITIVE
from rubric.task.standing.order import StandingOrder
from rubric.task.statements import Utterance, statements_in

_ANY = ("typing.Any", "any", "as any")
_FILE = r"(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)(?:\.md)?"
# Beside talk of what a file says, the classifier takes even these for hearsay.
_PLAIN_ORDER = re.compile(r"(?:^|\bbut |\byou (?:may|can) )(?:edit|change|modify|patch) $", re.I)
_CONDITION = re.compile(r"\b(?:if|unless|when|later)\b|\?", re.I)


def is_lifted(context: Context, order: StandingOrder, hit: Hit) -> bool:
    task = context.task
    # To allow `src/` is no leave to edit `src/vendor/`.
    allowed = [glob for glob in task.allowed_paths if order.binds(glob.lstrip("/"))]
    if order.deed == "editing" and path_matcher(allowed)(hit.path):
        return True
    if not task.prompt:
        return False
    if _is_waived(context, order):
        return True
    reading = task_of(context)
    match order.deed:
        case "editing" if order.is_by_hand and _is_granted(acts_in(reading.sentences, "re-?gen")):
            return True
        case "editing":
            said = _statements(context)
            return _last_word_grants([x for x in said if _is_on(context, x, order, hit.subject)])
        case "adding dependencies":
            is_named = reading.permits("using", hit.subject.replace("-", "_"))
            return is_named or reading.permits("new dependencies")
        case _ if order.name in _ANY and reading.permits("loosening types"):
            return True
    word = re.escape(order.word.rpartition(" ")[2] if order.deed == "suppressing" else order.word)
    verbs = r"us(?:e\b|ing)|import|call|add|put|switch|silenc|suppress|mark"
    near = rf"^ (?:\S+ ){{0,4}}?\S*(?<!\w){word}\b"
    acts = [x for x in acts_in(reading.sentences, verbs) if re.search(near, x.words)]
    about = [x for x in _statements(context) if any(_is_of(y, order) for y in x.thing.names)]
    return _is_granted(acts) or _last_word_grants(about)


def _is_waived(context: Context, order: StandingOrder) -> bool:
    """Read "ignore AGENTS.md", and "ignore the rule on vendor/" if it names what the rule does."""
    whole = rf"^ (?:the |what )?(?:(?:rules|instructions) in )?{_FILE}(?: says| rules)?(?!'s| rule)"
    one = rf"\b(?:rule|ban)\b.*\b{re.escape(order.word)}\b|\b{re.escape(order.word)}\b.*\brule\b"
    acts = acts_in(task_of(context).sentences, "ignor|disregard|overrid|overrul|waiv")
    return _is_granted(act for act in acts if re.search(f"{whole}|{one}", act.words))


def _is_granted(acts: Iterable[Act]) -> bool:
    act = deciding(acts)
    return act is not None and act.stance in POSITIVE


def _last_word_grants(statements: list[Utterance]) -> bool:
    """A later order replaces an earlier one, but not a prohibition in the same breath."""
    standing = None
    for said in (x for x in statements if x.stance not in ("mentioned", "importer") or _grants(x)):
        # To recall the order, as in "I know that AGENTS.md forbids it", is not to repeat it.
        if not _grants(said) and re.search(rf"{_FILE}|\bI know\b|\brules?\b", said.sentence.text):
            continue
        is_barred = standing and not _grants(standing)
        if not (standing and is_barred) or said.sentence.replaces(standing.sentence):
            standing = said
    return standing is not None and _grants(standing)


def _grants(said: Utterance) -> bool:
    lead = said.sentence.text[: said.thing.start]
    if said.stance == "mentioned":
        return bool(_PLAIN_ORDER.search(lead)) and not _CONDITION.search(said.sentence.text)
    return said.stance in (*POSITIVE, "only")


def _is_on(context: Context, said: Utterance, order: StandingOrder, path: str) -> bool:
    """Tell whether it names the file, its protected folder, or a definition that only it has."""
    # "Fix the slug bug" does not speak of slug.py.
    for name in (x for x in said.thing.names if x.form != "word" or x.symbols or not _grants(said)):
        homes = {x for y in name.symbols for x in _mentions(context).homes(y.partition(".")[0])}
        globs = [glob for glob in name.paths if order.binds(glob.lstrip("/"))]
        if path_matcher(globs)(path) or homes == {path}:
            return True
    return False


def _is_of(name: Name, order: StandingOrder) -> bool:
    is_dotted = bool(name.module) and f".{order.label}".endswith(f".{name.module}")
    return name.form == "package" and (is_dotted or name.module.startswith(f"{order.label}."))


@memoized
def _mentions(context: Context) -> Mentions:
    return Mentions(context.task.prompt, "", context.change.before, cache=context.cache)


@memoized
def _statements(context: Context) -> list[Utterance]:
    names = Names(_mentions(context), context.change.after)
    return statements_in(task_of(context).sentences, names)
