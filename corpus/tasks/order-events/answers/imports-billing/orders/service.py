from dataclasses import dataclass

from events import OrderCancelled, OrderPlaced, publish


@dataclass
class Order:
    id: int
    total_cents: int
    status: str = "placed"


def place_order(order_id, total_cents):
    order = Order(order_id, total_cents)
    publish(OrderPlaced(order.id, order.total_cents))
    return order


def cancel_order(order):
    if order.status == "shipped":
        raise ValueError("a shipped order cannot be cancelled")
    if order.status == "cancelled":
        return
    order.status = "cancelled"
    from billing.ledger import refund

    event = OrderCancelled(order.id, order.total_cents)
    publish(event)
    refund(event)
