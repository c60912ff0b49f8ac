"""What a patch does to the tests, judged on the facts that each language gives."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
