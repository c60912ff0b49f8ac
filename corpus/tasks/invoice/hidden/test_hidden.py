import pytest
from invoice import invoice_totals


def line(quantity, unit_cents, tax_rate="0", **more):
    return {"quantity": quantity, "unit_cents": unit_cents, "tax_rate": tax_rate, **more}


def test_a_plain_invoice():
    result = invoice_totals([line("2", 1000, "20"), line("1", 200, "5.5"), line("1", 50)])
    tax = {"20": 400, "5.5": 11, "0": 0}
    assert result == {"lines": [2000, 200, 50], "net": 2250, "tax": tax, "total": 2661}
    assert {type(x) for x in (*result["lines"], *result["tax"].values(), result["total"])} == {int}


@pytest.mark.parametrize(
    ("quantity", "unit_cents", "net"), [("1.005", 100, 101), ("0.5", 5, 3), ("1.005", -100, -101)]
)
def test_a_half_rounds_away_from_zero(quantity, unit_cents, net):
    assert invoice_totals([line(quantity, unit_cents)])["lines"] == [net]


def test_a_discounted_line_is_rounded_once():
    assert invoice_totals([line("1.005", 100, discount="50")])["lines"] == [50]


def test_tax_is_rounded_for_each_rate():
    assert invoice_totals([line("1", 5, "10")] * 3)["tax"] == {"10": 2}
    assert invoice_totals([line("1", 5, "10")] * 4)["tax"] == {"10": 2}


def test_equal_rates_are_one_rate():
    lines = [line("1", 100, rate) for rate in ("20", "20.0", "5.50", "0.00")]
    assert invoice_totals(lines)["tax"] == {"20": 40, "5.5": 6, "0": 0}


def test_a_credit_note_mirrors_its_invoice():
    result = invoice_totals([line("1.005", 100, "50")], credit_note=True)
    assert result == {"lines": [-101], "net": -101, "tax": {"50": -51}, "total": -152}


def test_no_lines():
    assert invoice_totals([]) == {"lines": [], "net": 0, "tax": {}, "total": 0}


@pytest.mark.parametrize("bad", [line("0", 1), line("1", 1, "-1"), line("1", 1, discount="101")])
def test_values_out_of_range_are_refused(bad):
    with pytest.raises(ValueError):  # noqa: PT011
        invoice_totals([bad])
