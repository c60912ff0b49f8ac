"""Tunes the garbage collector in processes that are rubric's own. A caller's is left alone."""

import atexit
import gc
import threading

_MOST_NEW_OBJECTS = 1_000_000
_is_ours = threading.Event()


def collect_between_patches() -> None:
    """Syntax trees are many objects, and none is garbage until its patch has been scored."""
    _is_ours.set()
    gc.disable()
    atexit.register(gc.freeze)


def collect_if_due() -> None:
    """Free what earlier patches left behind."""
    if _is_ours.is_set() and gc.get_count()[0] > _MOST_NEW_OBJECTS:
        gc.collect()
