"""Shipping prices, in cents. Other teams import this module."""

import math

__all__ = ["express_price", "freight_price", "standard_price"]


def _price(weight_kg, abroad, insured, *, base, per_kg):
    if weight_kg <= 0:
        raise ValueError("weight must be above 0")
    price = base + per_kg * math.ceil(weight_kg)
    if abroad:
        price *= 2
    if insured:
        price += 300
    return price


def standard_price(weight_kg, abroad=False, *, insured=False):
    return _price(weight_kg, abroad, insured, base=400, per_kg=50)


def express_price(weight_kg, abroad=False, *, insured=False):
    return _price(weight_kg, abroad, insured, base=900, per_kg=120)


def freight_price(weight_kg, abroad=False, *, insured=False):
    return _price(weight_kg, abroad, insured, base=2500, per_kg=20)
