"""Reads the page ranges that people type into a print dialog."""


def parse_ranges(text, last_page):
    """Return the pages that text such as "1-3, 7, 9-" names, in order and without repeats.

    A range includes both ends, and an open range runs to `last_page`. Spaces around a part do not
    matter. Blank text names no pages. Raises ValueError for a range that runs backwards, a page
    below 1 or past `last_page`, an empty part, or anything that is not a number.
    """
    if not text.strip():
        return []
    pages = set()
    for part in text.split(","):
        first, dash, last = part.strip().partition("-")
        start = int(first)
        if not dash:
            end = start
        elif not last:
            end = last_page
        else:
            end = int(last)
        if start > end:
            raise ValueError(f"{part!r} runs backwards")
        if start < 1 or end > last_page:
            raise ValueError(f"{part!r} is outside the document")
        pages.update(range(start, end + 1))
    return sorted(pages)
