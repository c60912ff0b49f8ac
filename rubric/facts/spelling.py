"""How names that are meant to be the same can differ."""


def is_one_typo(one: str, other: str) -> bool:
    """A letter is added, dropped or changed, or two neighbours are swapped."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    swapped = one[1::-1] + one[2:]
    return one[1:] in (other, other[1:]) or swapped == other or one == other[1:]
