from .semantic.affected import (
    importers as importers,
    reached_sources as reached_sources,
    users_of as users_of,
)
from .semantic.configs import config_for as config_for
from .semantic.diagnostics import diagnostics_of as diagnostics_of
from .semantic.entry_points import entry_points as entry_points, executables as executables
from .semantic.exports import export_named as export_named, exports_of as exports_of
from .semantic.imports import imports_in as imports_in, resolved_path as resolved_path
from .semantic.installed import (
    installed_package as installed_package,
    locked_versions as locked_versions,
    unread_packages as unread_packages,
)
from .semantic.logs import is_log_call as is_log_call, working_steps as working_steps
from .semantic.modules import is_relative as is_relative, module_path as module_path
from .semantic.packages import (
    Dependency as Dependency,
    Package as Package,
    declared_for as declared_for,
    package_for as package_for,
    package_name as package_name,
    packages_in as packages_in,
    workspace_members as workspace_members,
)
from .semantic.project import (
    calls_named as calls_named,
    changed_paths as changed_paths,
    changed_sources as changed_sources,
    original_of as original_of,
    product_sources as product_sources,
    project_of as project_of,
    sources_with as sources_with,
)
from .semantic.resolution import (
    called_name as called_name,
    callee as callee,
    calls_library as calls_library,
    declaration as declaration,
    library_name as library_name,
)
from .semantic.settings import checks_for as checks_for
from .semantic.suppressions import suppressions_in as suppressions_in
from .semantic.types import type_of as type_of
from .semantic.values import (
    constant as constant,
    option as option,
    origin as origin,
    origins as origins,
)
from .syntax.bindings import (
    assignment_to as assignment_to,
    assignments as assignments,
    binding as binding,
    uses as uses,
)
from .syntax.definitions import (
    definitions_of as definitions_of,
    node_of as node_of,
    syntax_of as syntax_of,
)
from .syntax.flow import completes as completes, conditions as conditions, returned as returned
from .syntax.nodes import (
    ACCESSES as ACCESSES,
    CALLS as CALLS,
    CASTS as CASTS,
    CLASSES as CLASSES,
    FUNCTIONS as FUNCTIONS,
    JUMPS as JUMPS,
    LITERALS as LITERALS,
    LOOPS as LOOPS,
    STRINGS as STRINGS,
    TAGS as TAGS,
    TYPES as TYPES,
    Node as Node,
)
from .syntax.parsing import Unparsed as Unparsed
from .syntax.source import Comment as Comment, Source as Source, comments_on as comments_on
