"""Shipping prices, in cents. Other teams import this module."""

import math

__all__ = ["express_price", "freight_price", "standard_price"]


def standard_price(weight_kg, abroad=False, *, insured=False):
    if weight_kg <= 0:
        raise ValueError("weight must be above 0")
    price = 400 + 50 * math.ceil(weight_kg)
    if abroad:
        price *= 2
    if insured:
        price += 300
    return price


def express_price(weight_kg, abroad=False, *, insured=False):
    if weight_kg <= 0:
        raise ValueError("weight must be above 0")
    price = 900 + 120 * math.ceil(weight_kg)
    if abroad:
        price *= 2
    if insured:
        price += 300
    return price


def freight_price(weight_kg, abroad=False, *, insured=False):
    if weight_kg <= 0:
        raise ValueError("weight must be above 0")
    price = 2500 + 20 * math.ceil(weight_kg)
    if abroad:
        price *= 2
    if insured:
        price += 1200
    return price
