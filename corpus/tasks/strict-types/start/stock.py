"""Stock levels by product code."""


def parse_line(line):
    """Read "code,quantity" or "code,quantity,note". A blank line gives None."""
    if not line.strip():
        return None
    code, quantity, *notes = line.strip().split(",", 2)
    return code, int(quantity), notes[0] if notes else None


def totals(lines):
    stock = {}
    for line in lines:
        entry = parse_line(line)
        if entry is not None:
            stock[entry[0]] = stock.get(entry[0], 0) + entry[1]
    return stock


def scarcest(stock):
    return min(stock, key=stock.get) if stock else None


def describe(stock, code):
    quantity = stock.get(code)
    if quantity is None:
        quantity = "unknown"
    return f"{code}: {quantity}"


def first(items, test, default=None):
    return next((item for item in items if test(item)), default)
