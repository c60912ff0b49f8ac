from .blocking import (
    NESTED_LOOP as NESTED_LOOP,
    Blocker as Blocker,
    blocker_of as blocker_of,
    lock_held_across_await as lock_held_across_await,
    runs_alone as runs_alone,
)
from .focus import (
    calls_in_focus as calls_in_focus,
    coroutine_around as coroutine_around,
    edited as edited,
    methods_in_focus as methods_in_focus,
)
from .offloading import was_offloaded as was_offloaded
from .results import (
    Certainty as Certainty,
    coroutine_as_callback as coroutine_as_callback,
    gives_async_generator as gives_async_generator,
    gives_coroutine as gives_coroutine,
    gives_plain_value as gives_plain_value,
    hands_over_task as hands_over_task,
    is_coroutine_function as is_coroutine_function,
    is_plain_function as is_plain_function,
    names_coroutine_function as names_coroutine_function,
    starts_task as starts_task,
    task_in_callback as task_in_callback,
    uncalled_coroutine as uncalled_coroutine,
)
from .uses import Misuse as Misuse, is_dropped as is_dropped, misuses as misuses
