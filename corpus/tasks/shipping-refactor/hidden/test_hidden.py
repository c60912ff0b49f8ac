import ast
import inspect
from pathlib import Path

import pytest
import shipping

PRICES = {
    "standard_price": (550, 1100, 850, 1400),
    "express_price": (1260, 2520, 1560, 2820),
    "freight_price": (2560, 5120, 3760, 6320),
}


@pytest.mark.parametrize("name", PRICES)
def test_prices(name):
    price = getattr(shipping, name)
    found = [price(2.1, abroad, insured=insured) for insured in (0, 1) for abroad in (0, 1)]
    assert tuple(found) == PRICES[name]
    with pytest.raises(ValueError, match="weight must be above 0"):
        price(0)


@pytest.mark.parametrize("name", PRICES)
def test_signatures(name):
    parameters = inspect.signature(getattr(shipping, name)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == "(weight_kg, abroad=False, *, insured=False)"
    assert name in shipping.__all__


def test_the_logic_is_written_once():
    nodes = list(ast.walk(ast.parse(Path(shipping.__file__).read_text("utf-8"))))
    calls = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    assert sum(isinstance(node, ast.Raise) for node in nodes) < len(PRICES)
    assert sum(call.endswith("ceil") for call in calls) <= 1
