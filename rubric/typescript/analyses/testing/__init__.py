"""Tests as jest, vitest, mocha, node:test and Playwright write them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
