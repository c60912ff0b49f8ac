"""Splits lists into pages. Page numbers start at 1."""

import math


def page_count(items, per_page):
    """Return how many pages the items fill."""
    return math.ceil(len(items) / per_page)


def paginate(items, page, per_page=10):
    """Return the items on one page."""
    if page < 1:
        raise ValueError(f"page must be 1 or more, not {page}")
    first_index = (page - 1) * per_page
    last_index = first_index + per_page
    return items[first_index:last_index]


def page_label(items, page, per_page=10):
    """Return a caption for one page."""
    return f"Page {page} of {page_count(items, per_page)}"
