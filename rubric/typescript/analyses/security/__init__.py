"""Untrusted values and where they end up, secrets, and unchecked connections."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
