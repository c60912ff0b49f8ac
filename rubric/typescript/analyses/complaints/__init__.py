"""The compiler's errors, sorted by rule and weighed by what they prove."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
