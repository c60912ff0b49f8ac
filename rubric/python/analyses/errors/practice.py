"""How the original project already treats failures, which is the standard in review."""

from posixpath import commonpath

from rubric.change.roles import is_test_path
from rubric.model.context import Context, memoized
from rubric.python.analyses.errors.handlers import hidden_failures
from rubric.python.semantic.project import project_of

_NEIGHBOURS = 12
_IN_THE_FILE = 2
_AROUND = 4


@memoized
def is_customary(context: Context, path: str) -> bool:
    """Tell whether a file, or those nearest to it, hid failures with no log before the patch."""
    project = project_of(context.before)
    file = context.change.by_path.get(path)
    own = (file and file.old_path) or path
    paths = (x for x in project.index.files_with("except", "Exception") if not is_test_path(x))
    nearest = sorted(paths, key=lambda x: (-len(commonpath([x, own])), x))[:_NEIGHBOURS]
    count = 0
    for module in project.included(nearest):
        found = hidden_failures(module, {*range(len(module.source.lines) + 1)})
        count += sum(not hidden.is_logged for hidden in found)
        if count >= (_IN_THE_FILE if module.path == own else _AROUND):
            return True
    return False
