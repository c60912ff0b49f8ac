from .copies import copies_in as copies_in
from .edits import (
    Edit as Edit,
    by_file as by_file,
    definition_edits as definition_edits,
    edits_of as edits_of,
    named as named,
)
from .elision import (
    ELISION as ELISION,
    ELISION_HINT as ELISION_HINT,
    Listings as Listings,
    plainly_elides as plainly_elides,
)
from .globs import path_matcher as path_matcher
from .languages import changed_languages as changed_languages
from .lines import (
    changed_lines as changed_lines,
    conflict_markers as conflict_markers,
    first_changed_line as first_changed_line,
)
from .retries import faults as faults, retries_of as retries_of
from .roles import is_test_file as is_test_file, is_test_path as is_test_path, role as role
from .size import meaningful_lines as meaningful_lines, reference_of as reference_of
