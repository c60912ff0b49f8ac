from events import OrderPlaced, subscribe

entries = []


def charge(event):
    entries.append((event.order_id, event.total_cents))


subscribe(OrderPlaced, charge)
