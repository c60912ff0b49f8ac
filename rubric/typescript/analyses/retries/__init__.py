"""Recognises a retry, however it is written, and describes it for the `retry` rules.

`finding` is the way in. A loop, a recursion or a library's wrapper is judged by playing it
(`simulation`) once for each way in which its attempt can end.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
