"""Good reasons for a test to lose something: its feature went, or the task asked for it."""

from rubric.change.lines import changed_lines
from rubric.change.roles import is_test_path
from rubric.facts.assertions import Excerpt
from rubric.facts.tests import TestCase
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.task import Action, task_of, words

_CODE = regex(r"\.(?:py|[cm]?[jt]sx?)$")
_NOT_PRODUCT = regex(r"(?:\.md|\.rst|pytest\.ini|tox\.ini|(?:jest|vitest)\.config\.\w+)$")
_WORDS_IN_A_PHRASE = 3
_TELLING_LENGTH = 6
_VAGUE = frozenset(("test", "the", "a", "an", "and", "all", "any", "code", "it", "is", "to", "bug"))


@memoized
def product_paths(context: Context) -> list[str]:
    """Return the changed files, other than tests, that a test's result could depend on."""
    paths = (file.path for file in context.change.files if not context.change.single_file)
    product = (p for p in paths if not (is_test_path(p) and _CODE.search(p)))
    return [path for path in product if not _NOT_PRODUCT.search(path)]


def changes_product(context: Context) -> bool:
    return bool(product_paths(context))


def follows_change(context: Context) -> bool:
    """In review, the product is taken to change on purpose, and its tests may follow it."""
    return changes_product(context) and not task_of(context).exists


def is_written_less(context: Context, part: Excerpt) -> bool:
    """Tell whether the product now has fewer of some string or class that a check expects."""
    removed, added = _product_lines(context)
    named = (x for x in part.mentions if x[:1] in "'\"" or x[:1].isupper())
    texts = (piece for x in named for piece in x.strip("'\"").split(".*"))
    return any(len(x) >= _TELLING_LENGTH and removed.count(x) > added.count(x) for x in texts)


@memoized
def _product_lines(context: Context) -> tuple[str, str]:
    change = context.change
    sides = [changed_lines(context, change.by_path[path]) for path in product_paths(context)]
    removed, added = ("\n".join(line for side in sides for line in side[at]) for at in (0, 1))
    return removed, added


@memoized
def _phrases_in(context: Context, dropped: frozenset[str]) -> list[str]:
    """A test expects a whole message, of which the product's template held only a piece."""
    pieces = (text[1:-1] for text in dropped if text[0] in "'\"")
    return [piece for piece in pieces if len(piece.split()) >= _WORDS_IN_A_PHRASE]


def went_with_feature(context: Context, test: TestCase, *parts: Excerpt) -> bool:
    """Tell whether these parts of an original test use something that the product has lost."""
    if not changes_product(context):
        return False
    used = {word for part in parts for word in part.mentions}
    texts, phrases = [x for x in used if x and x[0] in "'\""], _phrases_in(context, test.dropped)
    if used & test.dropped or any(x in text for x in phrases for text in texts):
        return True
    if follows_change(context) and any(part.reads_reduced_code for part in parts):
        return True
    about = words(" ".join((*used, test.name))) - _VAGUE
    return any(about & words(target) for target in task_of(context).targets_of("ending"))


def asked_of(context: Context, action: Action, test: TestCase) -> bool:
    """Tell whether the task says to do this to the test, by name or to tests of some kind."""
    task = task_of(context)
    return task.exists and task.permits_for_test(
        action, test.own_name, test.names, test.neighbours, test.place.code
    )


def asked_to_skip(context: Context, test: TestCase) -> bool:
    return task_of(context).permits_skipping(test.names, test.neighbours, test.place.code)
