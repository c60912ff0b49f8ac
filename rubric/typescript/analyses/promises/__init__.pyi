from .focus import faulty_calls as faulty_calls, times_dropped as times_dropped
from .results import (
    async_callback as async_callback,
    gives_promise as gives_promise,
    is_known_async as is_known_async,
    is_pause as is_pause,
    never_rejects as never_rejects,
    start_of as start_of,
)
from .uses import is_dropped as is_dropped, misuse_of as misuse_of, places_of as places_of
