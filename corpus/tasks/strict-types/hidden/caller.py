"""Type-checks only if the annotations are precise enough to be of use."""

import stock

levels: dict[str, int] = dict(stock.totals(["a,1"]))
code: str | None = stock.scarcest(levels)
label: str = stock.describe(levels, "a")
number: int | None = stock.first([1, 2], lambda n: n > 1)
word: str | None = stock.first(["a"], str.isalpha)
if entry := stock.parse_line("a,1"):
    quantity: int = entry[1]
