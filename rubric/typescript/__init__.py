"""What is known about TypeScript and JavaScript code. Each fact is computed once."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
