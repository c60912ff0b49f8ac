from .handlers import Hidden as Hidden, hidden_failures as hidden_failures
from .practice import is_customary as is_customary, was_there as was_there
from .stubs import (
    is_literal as is_literal,
    is_meant_to_be_empty as is_meant_to_be_empty,
    only_pretends as only_pretends,
)
