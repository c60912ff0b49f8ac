from .effects import dropped_steps as dropped_steps, is_inert as is_inert
from .formatter import is_formatted as is_formatted
from .packages import new_dependencies as new_dependencies, new_imports as new_imports
from .scripts import in_old_package as in_old_package, script_at as script_at
from .uses import (
    DEFINING as DEFINING,
    index_of as index_of,
    is_called_by_original as is_called_by_original,
    is_referred_to as is_referred_to,
    places_of as places_of,
    statements_in as statements_in,
)
