import pytest
from slug import slugify


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Hello World", "hello-world"),
        ("  Top 10: tips & tricks!  ", "top-10-tips-tricks"),
        ("Crème brûlée", "creme-brulee"),
        ("snake_case", "snake-case"),
        ("up—down", "up-down"),
        ("?!", ""),
    ],
)
def test_slugs(title, slug):
    assert slugify(title) == slug
