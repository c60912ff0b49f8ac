"""Flagged:

```typescript
export function total(prices: number[]) {
  return prices.reduce((sum, price) => sum + price, 0);
  console.log("summed");
}
```

Accepted:

```typescript
export function total(prices: number[]) {
  return prices.reduce(add, 0);
  function add(sum: number, price: number) {
    return sum + price;
  }
}
```

Limits: a repeated `case` counts too. Hoisted declarations and checks for `never` are accepted.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side, regex
from rubric.typescript import CALLS, FUNCTIONS, JUMPS, TYPES, Node, completes
from rubric.typescript.analyses.upkeep import edited_functions

_FORMALITIES = (
    *(*FUNCTIONS, *TYPES),
    *("EmptyStatement", "BreakStatement", "ContinueStatement"),
)
_FOR_THE_CHECKER = regex(
    r"yield\b|var [\w, ]+;?$|.*(?:(?:: |satisfies |assert)[nN]ever|[uU]nreach)"
)
_MAY_ACT = (*CALLS, "AwaitExpression", "PostfixUnaryExpression", "EqualsToken")


def check_state(side: Side) -> Iterator[Hit]:
    for function in edited_functions(side):
        for node, why in _dead_in(function):
            name = function.definition_name or "a callback"
            yield node.hit(
                subject=name,
                renamable=True,
                message=f"in {name}, this can never run: {why}",
                hint="Remove it, or move it to where it can run.",
            )


def _dead_in(function: Node) -> Iterator[tuple[Node, str]]:
    for node in function.walk(into_functions=False):
        if node.kind in ("Block", "CaseClause", "DefaultClause"):
            yield from _after_the_end(node.statements)
        elif node.kind == "CaseBlock":
            cases = [(x, x.expression) for x in node.clauses if x.expression]
            yield from _repeated(cases, "has the same case")
        elif node.kind == "IfStatement":
            if _is_false(node.expression):
                yield node, "its condition is always false"
            if not (node.parent and node.parent.else_statement is node):
                yield from _repeated(list(_chain(node)), "makes the same test")


def _after_the_end(block: list[Node]) -> Iterator[tuple[Node, str]]:
    end = next((i for i, x in enumerate(block[:-1]) if not completes(x)), len(block))
    rest = [x for x in block[end + 1 :] if x.kind not in _FORMALITIES]
    if rest and not _FOR_THE_CHECKER.match(rest[0].code):
        is_lone = rest[0].kind in JUMPS and block[end].kind not in JUMPS
        yield from () if is_lone else [(rest[0], f"nothing gets past line {block[end].line}")]


def _is_false(test: Node) -> bool:
    test = test.bare
    if test.operator == "&&":
        return _is_false(test.left) or _is_false(test.right)
    return test.code in ("false", "0")


def _chain(branch: Node | None) -> Iterator[tuple[Node, Node]]:
    while branch and branch.kind == "IfStatement":
        yield branch, branch.expression
        branch = branch.else_statement


def _repeated(branches: list[tuple[Node, Node]], verb: str) -> Iterator[tuple[Node, str]]:
    seen: dict[str, Node] = {}
    for branch, test in branches if len(branches) > 1 else ():
        first = seen.setdefault(test.bare.code, branch)
        if first is not branch and not any(test.walk(*_MAY_ACT)):
            yield branch, f"line {first.line} {verb}"
