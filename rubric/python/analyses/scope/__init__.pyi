from .ci_steps import weakened_steps as weakened_steps
from .comments import DIRECTIVE as DIRECTIVE, restates as restates
from .effects import dropped_steps as dropped_steps, is_inert as is_inert
from .files import starts_from_nothing as starts_from_nothing
from .formatter import keeps_to as keeps_to, style_of as style_of
from .links import used_by as used_by
from .lint_settings import (
    SHARED_FILES as SHARED_FILES,
    SettingsTable as SettingsTable,
    holds_lint_settings as holds_lint_settings,
    read_lint_settings as read_lint_settings,
    relaxed as relaxed,
    relaxed_rubric as relaxed_rubric,
)
from .packages import (
    names_of as names_of,
    new_dependencies as new_dependencies,
    new_imports as new_imports,
)
from .request import (
    Remit as Remit,
    matches_symbol as matches_symbol,
    remit_of as remit_of,
)
from .scratch import leftover_files as leftover_files, scratch_scripts as scratch_scripts
from .sorting import sorted_edits as sorted_edits
