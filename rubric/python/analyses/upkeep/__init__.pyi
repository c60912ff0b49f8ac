from .copies import PythonSharing as PythonSharing
from .readers import (
    is_named_outside_code as is_named_outside_code,
    looks_up_by_computed_name as looks_up_by_computed_name,
    looks_up_its_globals as looks_up_its_globals,
    modules_near as modules_near,
    readers_of as readers_of,
)
from .signatures import is_command as is_command, is_dictated as is_dictated
