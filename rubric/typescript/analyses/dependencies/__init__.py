"""Imports that lead nowhere, and the packages that a patch declares or drops."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
