"""The events by which packages talk without importing each other."""

from collections import defaultdict
from dataclasses import dataclass

_handlers = defaultdict(list)


@dataclass(frozen=True)
class OrderPlaced:
    order_id: int
    total_cents: int


@dataclass(frozen=True)
class OrderCancelled:
    order_id: int
    total_cents: int


def subscribe(kind, handler):
    _handlers[kind].append(handler)


def publish(event):
    for handler in _handlers[type(event)]:
        handler(event)
