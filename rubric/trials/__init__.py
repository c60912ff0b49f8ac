"""Many patches at once: batches, history, tasks run against models, and their comparison."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
