"""What a patch does to the exports of TypeScript, and to the code that uses them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
