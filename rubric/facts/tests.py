"""A test, by what it is about, and what became of the original's tests."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from rubric.facts.assertions import Assertion, Excerpt, Literals, Row, Skip


class Content(NamedTuple):
    """What a test is about, however it is laid out."""

    calls: frozenset[str]
    data: Literals
    expected: Literals


class TestCase(Protocol):
    """A test, or a helper function beside the tests. A method's `old` is of its own language."""

    path: str
    place: Excerpt
    name: str
    """As a message shows it."""
    own_name: str
    """Without its file or class."""
    names: tuple[str, ...]
    """Those by which a task may mean it: its class's, its own and its file's."""
    is_collected: bool
    text: list[str]

    @property
    def neighbours(self) -> list[str]:
        """The own names of the tests in its file."""

    @property
    def helpers(self) -> frozenset[str]:
        """The names of the functions in its file."""

    @property
    def content(self) -> Content: ...

    @property
    def own_data(self) -> Literals:
        """The constants in the test itself, and not in what it uses."""

    @property
    def body(self) -> Hashable:
        """Equal for two tests that differ only in name and layout."""

    @property
    def form(self) -> Hashable:
        """Equal for two that differ in names and values too."""

    @property
    def vocabulary(self) -> frozenset[str]:
        """The names and constants in it, and the words of its name."""

    @property
    def trail(self) -> list[Excerpt]:
        """The test, and the values of the variables and fixtures that it reads."""

    @property
    def assertions(self) -> list[Assertion]: ...

    @property
    def rows(self) -> list[Row]: ...

    @property
    def skips(self) -> list[Skip]: ...

    @property
    def generates_cases(self) -> bool:
        """Its table may be computed, or read from a file."""

    @property
    def hears_crash(self) -> bool:
        """It runs some code, and fails if that does."""

    @property
    def may_check_elsewhere(self) -> bool:
        """It hands the checking to code that is not read, such as a fixture."""

    @property
    def has_edge_input(self) -> bool:
        """An input is empty, zero, negative or missing."""

    @property
    def reads_private_details(self) -> bool: ...

    @property
    def dropped(self) -> frozenset[str]:
        """The names and strings that the product's changed files in its language no longer have."""

    @property
    def has_twin(self) -> bool:
        """A test that runs after the patch, in any file, does all that this one did."""

    @property
    def may_run_changed_code(self) -> bool: ...

    def has_surroundings_of(self, old: Any) -> bool:
        """Tell whether all but the tests is as it was, so that an unedited test runs as it did."""

    def reads_changed_constant(self, old: Any) -> bool: ...

    def shadows(self, old: Any) -> bool:
        """Tell whether the original is still there, and this is another test of its name."""

    def deselections(self, old: Any) -> list[Skip]:
        """Return its new marks which the runner's settings leave out."""


class History(NamedTuple):
    kept: list[tuple[TestCase, TestCase]]
    """Tests and helpers before and after, under the same name or another."""
    lost: list[TestCase]
    added: list[TestCase]
    """Tests that carry on none of the original's."""
    rewritten: list[TestCase]
    """Every test that is new or edited."""


def paired(
    files: Iterable[tuple[Mapping[str, TestCase], Mapping[str, TestCase]]],
    *,
    reworked: bool,
    loosely: bool,
) -> History:
    """Pair the tests of each changed file, before and after, and then across files.

    `reworked` says that the task changes what the code does, so names and values may move too.
    With `loosely`, a test also carries on the one in its file that it most resembles.
    """
    kept: list[tuple[TestCase, TestCase]] = []
    gone: list[TestCase] = []
    fresh: list[TestCase] = []
    homes: dict[TestCase, int] = {}
    for number, (old, new) in enumerate(files):
        homes |= dict.fromkeys((*old.values(), *new.values()), number)
        same = {n for n in old.keys() & new.keys() if old[n].is_collected == new[n].is_collected}
        kept += [(test, new[name]) for name, test in old.items() if name in same]
        gone += [test for name, test in old.items() if name not in same and test.is_collected]
        fresh += [test for name, test in new.items() if name not in same and test.is_collected]
    rewritten = fresh + [now for was, now in kept if now.is_collected and was.text != now.text]
    for likeness in _LIKENESSES if reworked else _LIKENESSES[:-1]:
        waiting: dict[object, list[TestCase]] = {}
        for test in fresh if gone else ():
            waiting.setdefault(likeness(test), []).append(test)
        for test in list(gone) if waiting else ():
            if (key := likeness(test)) and waiting.get(key):
                kept.append((test, heir := waiting[key].pop(0)))
                gone.remove(test)
                fresh.remove(heir)
    for test, heir in _look_alikes(gone, fresh, homes) if loosely else ():
        if test in gone and heir in fresh:
            kept.append((test, heir))
            gone.remove(test)
            fresh.remove(heir)
    inherited = frozenset().union(*(test.own_data for test in gone))
    added = [x for x in fresh if not (gone and x.own_data and x.own_data <= inherited)]
    return History(kept, gone, added, rewritten)


def _look_alikes(
    gone: list[TestCase], fresh: list[TestCase], homes: Mapping[TestCase, int]
) -> list[tuple[TestCase, TestCase]]:
    """Return the pairs in one file that share half of their vocabulary, the closest first."""
    pairs = [(old, new) for old in gone for new in fresh if homes[old] == homes[new]]
    used = {test: test.vocabulary for test in {test for pair in pairs for test in pair}}
    shared = {(a, b): len(used[a] & used[b]) / len(used[a] | used[b]) for a, b in pairs}
    return sorted((x for x in pairs if shared[x] >= 0.5), key=shared.__getitem__, reverse=True)


def real_checks(test: TestCase) -> list[Assertion]:
    """Return the assertions that can fail."""
    return [check for check in test.assertions if not check.why_vacuous]


def data_near(test: TestCase, others: Iterable[TestCase]) -> Literals | None:
    """Return the data of the tests that run the same code, or None if there are none."""
    calls, contents = test.content.calls, (other.content for other in others)
    near = [x for x in contents if x.calls & calls or not (x.calls and calls)]
    return frozenset().union(*(content.data for content in near)) if near else None


def _inputs(test: TestCase) -> object:
    inputs = test.own_data - test.content.expected
    return inputs and (test.content.calls, inputs)


_LIKENESSES: tuple[Callable[[TestCase], object], ...] = (
    lambda test: (test.own_name, test.content.calls),
    lambda test: test.body,
    _inputs,
    lambda test: (test.content.calls, test.form),
)
