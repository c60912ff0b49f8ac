from .analysis import (
    Step as Step,
    analyses_of as analyses_of,
    analysis_of as analysis_of,
    definitions_by_name as definitions_by_name,
    homes_of as homes_of,
    starts_from_nothing as starts_from_nothing,
)
from .ci_steps import weakened_steps as weakened_steps
from .comments import DIRECTIVE as DIRECTIVE, restates as restates
from .debugging import (
    SPEAKERS as SPEAKERS,
    SWITCHES as SWITCHES,
    reads_like_debugging as reads_like_debugging,
)
from .links import used_by as used_by
from .lint_settings import (
    SHARED_FILES as SHARED_FILES,
    SettingsTable as SettingsTable,
    holds_lint_settings as holds_lint_settings,
    read_lint_settings as read_lint_settings,
    relaxed as relaxed,
    relaxed_rubric as relaxed_rubric,
)
from .packages import new_dependencies as new_dependencies, new_imports as new_imports
from .request import Remit as Remit, matches_symbol as matches_symbol, remit_of as remit_of
from .scratch import leftover_files as leftover_files, scratch_scripts as scratch_scripts
from .script_checks import loosened_for_scripts as loosened_for_scripts
from .sorting import sorted_edits as sorted_edits
