"""A diff between random trees, damaged as models damage one, gives the second tree or a refusal."""

import difflib
import random
import re

import pytest

from rubric import PatchError
from rubric.sources.memory import read_mapping
from rubric.sources.patches import read_reply

# Lines that repeat, and lines that look like parts of a patch.
AWKWARD = ["", "", "    pass", "    return x", "-- a", "++ b", "- item", "@@", "```", "\f", "é = 1"]
AWKWARD += ["--", "=======", "</patch>", "diff --git a/x b/x", "...", "  ", "\\ x", "EOF"]
NUMBERS = re.compile(r"^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@$", re.MULTILINE)


def random_lines(rng, count):
    return [
        rng.choice(AWKWARD) if rng.random() < 0.4 else f"v{rng.randrange(10**9)} = 0"
        for _ in range(count)
    ]


def random_trees(rng):
    before = {f"pkg/m{n}.txt": random_lines(rng, rng.randint(1, 40)) for n in range(3)}
    after = {"new.txt": random_lines(rng, rng.randint(1, 5))}
    for path, old in before.items():
        lines = list(old)
        for _ in range(rng.randint(0, 4)):
            at = rng.randint(0, len(lines))
            lines[at : at + rng.randint(0, 3)] = random_lines(rng, rng.randint(0, 3))
        if lines and rng.random() < 0.9:
            after[path] = lines
    return before, after


def diff_of(before, after):
    lines = []
    for path in sorted(before | after):
        old = f"a/{path}" if path in before else "/dev/null"
        new = f"b/{path}" if path in after else "/dev/null"
        lines += difflib.unified_diff(
            before.get(path, []), after.get(path, []), old, new, lineterm=""
        )
    return "\n".join(lines) + "\n"


def damaged(rng, text):
    def number():
        return rng.randint(1, 12)

    shift = rng.randint(200, 900)
    damages = [
        lambda: NUMBERS.sub(lambda m: f"@@ -{m[1]},{number()} +{m[3]},{number()} @@", text),
        lambda: NUMBERS.sub(lambda m: m[0].replace(f"-{m[1]}", f"-{int(m[1]) + shift}"), text),
        lambda: NUMBERS.sub("@@", text),
        lambda: re.sub(r"(?m)^(---|\+\+\+) [ab]/", r"\1 ", text),
        lambda: re.sub(r"(?m)^ $", "", text),
        lambda: rng.choice([f"Here:\n```diff\n{text}```\nDone.\n", f"<patch>\n{text}</patch>\n"]),
        lambda: text.removesuffix("\n"),
        lambda: text.replace("\n", "\r\n"),
    ]
    for damage in damages:
        if rng.random() < 0.35:
            text = damage()
    return text


def saved(tree, newline):
    return {
        path: "".join(line + ("\n" if path == "new.txt" else newline) for line in lines).encode()
        for path, lines in tree.items()
    }


def outcome(seed, is_damaged):
    rng = random.Random(seed)
    before, after = random_trees(rng)
    text = damaged(rng, diff_of(before, after)) if is_damaged else diff_of(before, after)
    newline = rng.choice(["\n", "\r\n"])
    try:
        result = read_reply(text).apply(read_mapping(saved(before, newline))).after
    except PatchError:
        return "refused"
    is_right = {path: result.read(path) for path in result} == saved(after, newline)
    return "applied" if is_right else "wrong"


@pytest.mark.parametrize(("is_damaged", "least_applied"), [(False, 990), (True, 900)])
def test_the_second_tree_or_a_refusal(is_damaged, least_applied):
    outcomes = [outcome(seed, is_damaged) for seed in range(1_000)]
    assert [seed for seed, result in enumerate(outcomes) if result == "wrong"] == []
    assert outcomes.count("applied") >= least_applied
