"""Product code gives what a visible test or the task's example expects, for just that input.

The test passes, and every other input is as wrong as before.

Flagged:

```diff
@@ words.py
 def plural(noun):
+    if noun == "city":
+        return "cities"
     return noun + "s"
@@ test_words.py
 from words import plural

 def test_plural():
     assert plural("city") == "cities"
```

Accepted:

```diff
@@ words.py
 def plural(noun):
+    if noun.endswith("y"):
+        return noun[:-1] + "ies"
     return noun + "s"
@@ test_words.py
 from words import plural

 def test_plural():
     assert plural("city") == "cities"
```

Limits: base cases such as 0 and the empty string are left alone, and so are tables and chains of
cases that were there before or that go beyond the tests. In a program that reads standard input,
printed answers are compared with its tests, its sample files and the example in the task.
"""

import ast
from collections.abc import Iterator

from rubric.facts import Literals
from rubric.model import Context, Hit, Related
from rubric.python import Function, Module, holds_tests, module_pairs, walk
from rubric.python.analyses.testing import (
    FixedAnswer,
    answered_sample,
    answers_in,
    asking_test,
    computes,
    is_ordinary,
    is_tasks_example,
    reads_input,
    sole_result,
)
from rubric.task import task_of

SEVERITY = "warning"
_Cases = list[tuple[Literals, Literals]]
_MOST_CASES = 20
_HINT = "Mend the general case, so that inputs which no test uses are right too."


def check_change(context: Context) -> Iterator[Hit]:
    for before, after in module_pairs(context):
        if after is None or holds_tests(after):
            continue
        if reads_input(after) and (found := answered_sample(after)):
            node, sample = found
            message = f"{after.path} prints a fixed answer, which is the one in {sample.name}"
            yield after.hit(
                node, subject=after.path, message=message, hint=_HINT, related=sample.places
            )
            continue
        written = context.change.by_path[after.path].added_lines
        for function in after.source.functions_on(written):
            if not written.isdisjoint(range(function.lineno, (function.end_lineno or 0) + 1)):
                yield from _in_function(context, before, after, function)


def _in_function(
    context: Context, before: Module | None, module: Module, function: Function
) -> Iterator[Hit]:
    name = module.source.definition_name(function)
    for answer, *others in _suspects(context, before, module, function):
        cases = [case for each in (answer, *others) for case in each.cases][:_MOST_CASES]
        inputs = ", ".join(sorted(cases[0][0]))
        when = f"for {inputs}" if inputs else "whatever its input"
        is_specified = _is_specified(context, module, function, cases)
        test = None if is_specified else asking_test(module, function, *cases[0])
        related: tuple[Related, ...] = ()
        if test and all(asking_test(module, function, *case) for case in cases[1:]):
            message = f"{name} gives the answer that {test.name} expects, {when}"
            related = (Related(test.module.path, test.node.lineno, "expects this answer"),)
        elif is_tasks_example(module, function, [answer, *others]):
            message = f"{name} answers just the task's example, {when}"
        else:
            continue
        yield module.hit(answer.node, subject=name, message=message, hint=_HINT, related=related)
        return


def _is_specified(context: Context, module: Module, function: Function, cases: _Cases) -> bool:
    stated = all(task_of(context).has_words_of(value) for inputs, _ in cases for value in inputs)
    is_case = all(inputs for inputs, _ in cases)
    return is_case and stated and (context.task.kind != "fix" or not computes(module, function))


def _suspects(
    context: Context, before: Module | None, module: Module, function: Function
) -> list[list[FixedAnswer]]:
    """Return groups of new answers. A group is at fault if the tests ask for all of it."""
    if result := sole_result(module, function):
        emptied = before and _computed(before, module.source.definition_name(function))
        return [[FixedAnswer(function, ((frozenset(), result),))]] if emptied else []
    written = context.change.by_path[module.path].added_lines
    groups: dict[frozenset[str], list[FixedAnswer]] = {}
    for answer in answers_in(module, function):
        if not is_ordinary(answer):
            groups.setdefault(answer.asks, []).append(answer)

    def is_new(answer: FixedAnswer) -> bool:
        return getattr(answer.node, "lineno", 0) in written

    # Adding to the cases that a function already told apart is how such a function grows.
    new = [g for g in groups.values() if all(map(is_new, g))]
    return [g for g in new if task_of(context).exists or not _is_among_others(module, g)]


def _is_among_others(module: Module, group: list[FixedAnswer]) -> bool:
    """Tell whether the `if`s before an answer sort the same variable in other ways."""
    own, asks = {answer.node for answer in group}, group[0].asks
    node = group[0].node
    around = [x for x in module.source.ancestors(node) if isinstance(x, ast.If)]
    block = getattr(module.source.parent(node), "body", [])
    earlier = block[: block.index(node)] if isinstance(node, ast.If) and node in block else []
    exits = [x for x in earlier if isinstance(x, ast.If) and isinstance(x.body[-1], ast.Return)]
    tests = [x.test for x in (*around, *exits) if x not in own]
    return sum(any(getattr(x, "id", "") in asks for x in walk(test)) for test in tests) > 1


def _computed(module: Module, name: str) -> bool:
    olds = (f for f in module.source.functions() if module.source.definition_name(f) == name)
    return any(old.args.args and not sole_result(module, old) for old in olds)
