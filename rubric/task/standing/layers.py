"""Reads layers that are drawn with arrows, as in "imports go one way: api -> services -> db"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from rubric.task.outline import Paragraph
from rubric.task.passage import Passage, PassageLine
from rubric.task.standing.order import Citation, StandingOrder, last_word
from rubric.task.standing.subjects import Subjects

ARROW = re.compile(r" ?(?:-+>|\u2192|\u2190|<-+) ?")
_ONE_WAY = re.compile(
    r"one.(?:way|direction)|\b(?:reverse|other way|(?:up|down|back|in)wards?|direction)\b", re.I
)
_MOST_FILES = 30


def draws_layers(paragraph: Paragraph) -> bool:
    if not ARROW.search(paragraph.text):
        return False
    around = " ".join(x.text for x in (*paragraph.above[-1:], paragraph))
    is_hedged = re.search(r"\b(?:except|unless|prefer|ideally|generally|mostly)", around, re.I)
    is_on_imports = re.search(r"\b(?:import|depend)", around, re.I)
    is_rule = re.search(r"\b(?:never|must|only|always|strict\w*|not|no)\b|one.way", around, re.I)
    return bool(is_on_imports and is_rule and _ONE_WAY.search(around) and not is_hedged)


def layer_bans(
    passage: Passage, line: PassageLine, citation: Citation, subjects: Subjects, folder: str
) -> Iterator[StandingOrder]:
    drawn = passage.shown(line.text).replace("`", "").replace("/", "")
    chains = re.findall(rf"[\w.]+(?:{ARROW.pattern}[\w.]*\w)+", drawn)
    names = ARROW.split(chains[0]) if len(chains) == 1 else []
    found = [subjects.modules(name.lower(), folder) for name in names]
    # Two names and an arrow are more often a remark than a rule.
    is_denied = re.search(r"\b(?:never|not) (?:the )?(?:reverse|other way)", drawn, re.I)
    if len(found) < (2 if is_denied else 3) or any(len(paths) != 1 for paths in found):
        return
    layers = [paths[0] for paths in found]
    # Authors draw the arrow either way, so the imports that the project has decide.
    down, up = _imports(subjects, layers), _imports(subjects, layers[::-1])
    if up > down or (up == down and re.search(r"\u2190|<-", drawn)):
        layers.reverse()
    for higher, lower in combinations(layers, 2):
        order = StandingOrder(citation, "importing", higher, folder, (lower,), is_soft=up == down)
        yield replace(order, language=subjects.language)


def _imports(subjects: Subjects, layers: Sequence[str]) -> int:
    """Count the files in which a layer imports one that comes after it."""
    count, tree = 0, subjects.tree
    for at, layer in enumerate(layers[:-1]):
        names = "|".join(re.escape(last_word(x)) for x in layers[at + 1 :])
        pattern = re.compile(rf"^\s*(?:from|import) .*\b(?:{names})\b".encode(), re.M)
        paths = filter(subjects.is_code, tree.paths.starting_with(layer[1:]))
        count += sum(bool(pattern.search(tree.searchable(x))) for x in islice(paths, _MOST_FILES))
    return count
