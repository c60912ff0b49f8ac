import pytest
from brackets import is_balanced


@pytest.mark.parametrize(
    ("text", "balanced"),
    [
        ("", True),
        ("f(a[0], {1: 2})", True),
        ("([)]", False),
        (")(", False),
        ("(()", False),
        ("a]", False),
    ],
)
def test_balance(text, balanced):
    assert is_balanced(text) is balanced
