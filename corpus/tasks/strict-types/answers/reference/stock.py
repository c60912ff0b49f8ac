"""Stock levels by product code."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

_Item = TypeVar("_Item")


def parse_line(line: str) -> tuple[str, int, str | None] | None:
    """Read "code,quantity" or "code,quantity,note". A blank line gives None."""
    if not line.strip():
        return None
    code, quantity, *notes = line.strip().split(",", 2)
    return code, int(quantity), notes[0] if notes else None


def totals(lines: Iterable[str]) -> dict[str, int]:
    stock: dict[str, int] = {}
    for line in lines:
        entry = parse_line(line)
        if entry is not None:
            stock[entry[0]] = stock.get(entry[0], 0) + entry[1]
    return stock


def scarcest(stock: Mapping[str, int]) -> str | None:
    return min(stock, key=lambda code: stock[code]) if stock else None


def describe(stock: Mapping[str, int], code: str) -> str:
    quantity: int | str | None = stock.get(code)
    if quantity is None:
        quantity = "unknown"
    return f"{code}: {quantity}"


def first(
    items: Iterable[_Item], test: Callable[[_Item], object], default: _Item | None = None
) -> _Item | None:
    return next((item for item in items if test(item)), default)
