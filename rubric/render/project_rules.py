"""What `rubric rules --project` prints."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rubric.render.wording import printable
from rubric.secrets.masking import mask
from rubric.task.standing.order import StandingOrder
from rubric.task.standing.survey import Survey


def listing(survey: Survey) -> str:
    if not any(survey):
        return "There are no instruction files and no import contracts."
    return "\n".join(printable(mask(line)) for line in _lines(survey))


def _lines(survey: Survey) -> Iterator[str]:
    yield f"Instruction files: {', '.join(survey.files) or 'none'}"
    yield ""
    yield "Enforced:" if survey.orders or survey.contracts else "Enforced: nothing"
    for citation, orders in groupby(survey.orders, lambda order: order.citation):
        yield f"  {citation}"
        for (deed, terms), alike in groupby(orders, lambda order: (order.deed, _terms(order))):
            names = ", ".join(dict.fromkeys(order.label for order in alike))
            yield f"    forbids {_deed(deed, names)}{terms}"
    for contract in survey.contracts:
        yield f"  {contract.citation}"
        yield f"    an import contract of type {contract.kind}"
    if survey.passed_over:
        yield ""
        yield "Passed over:"
    for citation, reason in survey.passed_over:
        yield f"  {citation}"
        yield f"    {reason}"


def _deed(deed: str, names: str) -> str:
    if deed == "adding dependencies":
        return "new runtime dependencies" if names == "runtime" else "new dependencies"
    return f"{'the comment' if deed == 'suppressing' else deed} {names}"


def _terms(order: StandingOrder) -> str:
    within = () if order.deed == "editing" else order.within or (order.folder,)
    terms = {
        " by hand": order.is_by_hand,
        f" in {_places(within)}": any(within),
        f" outside {_places(order.outside)}": order.outside,
        ", unless the task asks for it": order.unless_asked,
    }
    return "".join(words for words, holds in terms.items() if holds)


def _places(globs: Sequence[str]) -> str:
    if "!tests/" in globs:
        return "production code"
    return "tests" if "conftest.py" in globs else ", ".join(x.removeprefix("/") for x in globs)
