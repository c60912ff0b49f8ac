from .arguments import BadCall as BadCall, bad_calls as bad_calls
from .attributes import Missing as Missing, missing_attributes as missing_attributes
from .branches import (
    exhausted_loop as exhausted_loop,
    is_left_unbound as is_left_unbound,
    skipping_branch as skipping_branch,
)
from .environ import required_variables as required_variables, sets_variable as sets_variable
from .evaluated import reader_of as reader_of
from .imports import (
    Miss as Miss,
    checked_modules as checked_modules,
    import_misses as import_misses,
    is_optional as is_optional,
    touched_imports as touched_imports,
)
from .initialisation import unset_attributes as unset_attributes
from .interrupted import interrupted_binding as interrupted_binding
from .models import unknown_fields as unknown_fields
from .module_attributes import (
    attribute_misses as attribute_misses,
    missing_module_attributes as missing_module_attributes,
)
from .namespaces import unfilled_options as unfilled_options
from .nearest import nearest_name as nearest_name
from .optional import is_loaded_on_demand as is_loaded_on_demand, is_tried as is_tried
from .unread import unread_modules as unread_modules
from .variables import (
    BUILTINS as BUILTINS,
    affected_reads as affected_reads,
    is_provided as is_provided,
    unbound_reads as unbound_reads,
    undefined_reads as undefined_reads,
)
from .versions import needs_newer as needs_newer
