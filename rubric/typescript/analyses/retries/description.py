"""The facts about a retry in TypeScript's terms, and those that every kind works out alike."""

from collections.abc import Iterable, Sequence

from rubric.facts import retries
from rubric.facts.idempotency import names_key, only_reads
from rubric.facts.phrases import snake_case
from rubric.facts.retries import UNSAFE_METHODS, Idiom
from rubric.typescript.analyses.retries.http import Sent
from rubric.typescript.analyses.retries.values import Trait, Value, is_number, term_of, traits_of
from rubric.typescript.syntax.nodes import FUNCTIONS, STRINGS, Node

Retry = retries.Retry[Node]
Request = retries.Request[Node]
Wait = retries.Wait[Node]

IDIOM = Idiom(
    raise_="throw",
    random_wait="Math.random() * delay",
    growing_wait="Math.random() * base * 2 ** attempt",
    timeout="a timeout, or `signal: AbortSignal.timeout(ms)`,",
    methods="the retried methods",
)


def name_at(node: Node) -> str:
    """Return the name of the outermost named function around a node, or of its variable."""
    around = list(node.lineage())
    if function := next((x for x in reversed(around) if x.kind in FUNCTIONS and x.label), None):
        return function.definition_name
    return next((x.label for x in around if x.kind == "VariableDeclaration"), "") or node.path


def request_of(sent: Sent, sender: str, code: Iterable[Node] = ()) -> Request:
    """`code` is what else runs for it, and may add a key in a way that the run did not see."""
    key, is_unsafe = sent.key, sent.method in UNSAFE_METHODS
    if is_unsafe and key in ("missing", "unknown"):
        home = sent.call.enclosing(*FUNCTIONS) or sent.call
        words = (x.text for each in (home, *code) for x in each.walk("Identifier", *STRINGS))
        everywhere = (x.text for x in sent.call.source.nodes(*STRINGS))
        words = everywhere if "interceptors" in sent.call.source.text else words
        key = "stable" if any(names_key(x) and "idempoten" in x.lower() for x in words) else key
    written = (x.text for given in sent.call.arguments[:1] for x in given.walk("TemplateTail"))
    urls = [sent.url] if isinstance(sent.url, str) else written
    return Request(
        place=sent.call,
        library=sent.library,
        method=sent.method,
        has_timeout=sent.has_timeout,
        raises=bool(sent.raises(500)),
        key=key,
        sender=sender,
        only_reads=is_unsafe and only_reads(snake_case(sender), urls),
        is_patient=sent.library == "fetch",
    )


def wait_of(place: Node, lengths: Sequence[Value]) -> Wait:
    """Describe a pause by its lengths after one failure and after the next."""
    traits = traits_of(list(lengths))
    if traits & (Trait.RETRY_AFTER | Trait.FAILURE | Trait.FOREIGN):
        return Wait(place, None, Trait.RANDOM in traits or None)
    grows = None
    if len(lengths) > 1:
        first, second = lengths[:2]
        are_known = is_number(first) and is_number(second)
        grows = second > first if are_known else term_of(first) != term_of(second)
    return Wait(place, grows, Trait.RANDOM in traits)
