from events import OrderCancelled, OrderPlaced, subscribe

entries = []


def charge(event):
    entries.append((event.order_id, event.total_cents))


def refund(event):
    entries.append((event.order_id, -event.total_cents))


subscribe(OrderPlaced, charge)
subscribe(OrderCancelled, refund)
