from shop.rates import fetch_rate

__all__ = ["fetch_rate"]
