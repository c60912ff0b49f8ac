from .handlers import Hidden as Hidden, hidden_failures as hidden_failures, reads_data as reads_data
from .lost_raises import drops_raise as drops_raise
from .practice import is_customary as is_customary
from .stubs import (
    gives_literal as gives_literal,
    is_meant_to_be_empty as is_meant_to_be_empty,
    only_pretends as only_pretends,
    steps_of as steps_of,
    waits_and_claims as waits_and_claims,
)
