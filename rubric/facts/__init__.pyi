from .assertions import Excerpt as Excerpt, Literals as Literals, Skip as Skip
from .definitions import Definition as Definition, words_in as words_in
from .fakes import ADMISSION as ADMISSION, says_fake as says_fake
from .imports import Import as Import, Imports as Imports
from .phrases import (
    CLEANUP as CLEANUP,
    STORING as STORING,
    explains as explains,
    snake_case as snake_case,
)
from .place import Place as Place
from .retries import (
    BUG as BUG,
    DROPPED as DROPPED,
    MAYBE_PROCESSED_STATUSES as MAYBE_PROCESSED_STATUSES,
    PERMANENT_STATUSES as PERMANENT_STATUSES,
    TIMED_OUT as TIMED_OUT,
    UNSAFE_METHODS as UNSAFE_METHODS,
    Retry as Retry,
    answered as answered,
)
from .stubs import (
    ADMITTED as ADMITTED,
    SIMULATED as SIMULATED,
    STAND_IN_NAME as STAND_IN_NAME,
    TO_DO as TO_DO,
    UNFINISHED as UNFINISHED,
    UNSUPPORTED as UNSUPPORTED,
    is_asked_for as is_asked_for,
)
from .tests import TestCase as TestCase, data_near as data_near, real_checks as real_checks
