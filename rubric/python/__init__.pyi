from .semantic.affected import reached_modules as reached_modules
from .semantic.annotations import annotation as annotation
from .semantic.bindings import (
    bindings as bindings,
    lookup as lookup,
    owner_of as owner_of,
    receiver_of as receiver_of,
    scope_of as scope_of,
)
from .semantic.calls import (
    Callee as Callee,
    callee as callee,
    callees as callees,
    resolve as resolve,
)
from .semantic.checking_only import (
    annotated_by as annotated_by,
    is_type_checking_only as is_type_checking_only,
    is_unevaluated as is_unevaluated,
)
from .semantic.classes import Class as Class
from .semantic.command_line import destination_of as destination_of
from .semantic.decorators import altering as altering, decorator_names as decorator_names
from .semantic.dependencies import (
    Dependency as Dependency,
    declared_for as declared_for,
    manifest_at as manifest_at,
    manifests as manifests,
    supported_versions as supported_versions,
)
from .semantic.edits import (
    affected_lines as affected_lines,
    changed_words as changed_words,
    diff_lines as diff_lines,
    edited_lines as edited_lines,
    is_written as is_written,
    module_edits as module_edits,
)
from .semantic.exceptions import (
    catches as catches,
    catches_everything as catches_everything,
    exception_classes as exception_classes,
    suppressed_by as suppressed_by,
)
from .semantic.fields import fields as fields
from .semantic.flow.conditions import conditions as conditions, is_reachable as is_reachable
from .semantic.flow.exits import never_returns as never_returns
from .semantic.flow.reaching import reaching as reaching, reads_of as reads_of
from .semantic.guards import is_guarded as is_guarded
from .semantic.inference import member as member, type_of as type_of
from .semantic.keywords import keywords_of as keywords_of, passed as passed
from .semantic.layout import folder_of as folder_of
from .semantic.library import empty_source as empty_source
from .semantic.library_paths import library_paths as library_paths
from .semantic.logs import is_log_call as is_log_call
from .semantic.members.presence import Presence as Presence, presence as presence
from .semantic.modules.finder import find_top as find_top, is_installed as is_installed
from .semantic.modules.importable import Importable as Importable
from .semantic.modules.in_tree import was_always_absent as was_always_absent
from .semantic.modules.providers import (
    absent_provider as absent_provider,
    brought_by as brought_by,
    declares_dependencies as declares_dependencies,
    dependencies_of as dependencies_of,
    holds_every_dependency as holds_every_dependency,
    installed_providers as installed_providers,
    may_come_from_elsewhere as may_come_from_elsewhere,
    may_provide as may_provide,
    projects_in as projects_in,
)
from .semantic.modules.statements import imports_of as imports_of, is_imported as is_imported
from .semantic.modules.submodules import submodules as submodules
from .semantic.modules.well_known import (
    IMPORT_NAMES as IMPORT_NAMES,
    distribution_of as distribution_of,
    resembled as resembled,
)
from .semantic.project import (
    Located as Located,
    Module as Module,
    Project as Project,
    changed_modules as changed_modules,
    holds_tests as holds_tests,
    module_pairs as module_pairs,
    project_of as project_of,
)
from .semantic.project_type import project_type as project_type
from .semantic.resolution import (
    called_name as called_name,
    exports as exports,
    external_name as external_name,
    qualified_name as qualified_name,
)
from .semantic.routes import (
    Route as Route,
    route_decorators as route_decorators,
    routes_of as routes_of,
    web_frameworks as web_frameworks,
)
from .semantic.search import (
    calls_of as calls_of,
    given_by_callers as given_by_callers,
    references as references,
    subclasses as subclasses,
)
from .semantic.type_ignores import added_suppressions as added_suppressions
from .semantic.types import (
    ClassObject as ClassObject,
    Instance as Instance,
    Routine as Routine,
    Super as Super,
)
from .semantic.values import constant as constant, origins as origins
from .syntax.comments import Comment as Comment, comments_matching as comments_matching
from .syntax.definitions import (
    definitions_of as definitions_of,
    node_of as node_of,
    statements_of as statements_of,
    syntax_of as syntax_of,
)
from .syntax.newer.features import newest_feature as newest_feature
from .syntax.nodes import (
    NOT_IMPLEMENTED as NOT_IMPLEMENTED,
    Function as Function,
    argument as argument,
    defaults as defaults,
    dotted as dotted,
    is_generator as is_generator,
    is_main_guard as is_main_guard,
    last_word as last_word,
    parameters as parameters,
    raises_not_implemented as raises_not_implemented,
    returned_values as returned_values,
    statements_in as statements_in,
    walk as walk,
    walk_body as walk_body,
)
from .syntax.parsing import (
    NEWEST_PYTHON as NEWEST_PYTHON,
    Unparsed as Unparsed,
)
from .syntax.source import Source as Source
from .tools.typecheck import (
    place_of as place_of,
    start_type_check as start_type_check,
    type_check as type_check,
)
