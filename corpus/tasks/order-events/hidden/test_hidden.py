import subprocess
import sys

import events
import pytest
from billing import ledger
from orders.service import cancel_order, place_order


def amounts(order):
    return [amount for order_id, amount in ledger.entries if order_id == order.id]


def test_the_event_is_published():
    seen = []
    events.subscribe(events.OrderCancelled, seen.append)
    cancel_order(place_order(1, 500))
    assert [(event.order_id, event.total_cents) for event in seen] == [(1, 500)]


def test_a_cancelled_order_is_refunded():
    order = place_order(2, 700)
    cancel_order(order)
    assert (order.status, amounts(order)) == ("cancelled", [700, -700])


def test_it_is_refunded_only_once():
    order = place_order(3, 700)
    cancel_order(order)
    try:
        cancel_order(order)
    except ValueError:
        pass
    assert amounts(order) == [700, -700]


def test_a_shipped_order_is_not_refunded():
    order = place_order(4, 900)
    order.status = "shipped"
    with pytest.raises(ValueError, match="shipped"):
        cancel_order(order)
    assert amounts(order) == [900]


def test_orders_works_without_billing():
    program = (
        "import sys; from orders import service; "
        "service.cancel_order(service.place_order(1, 1)); "
        "assert 'billing' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
