"""Which files are tests or their settings, and the tree in which hidden tests run."""

import re
import sys
from collections.abc import Callable, Iterable

from rubric.change.roles import TEST_FOLDERS, imports_a_framework, is_test_file
from rubric.model.change import Change
from rubric.model.file import File
from rubric.model.tree import Tree
from rubric.stages.command import Command
from rubric.stages.scratch import folders_of, laid_over

_SETTINGS = re.compile(
    r"conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|setup\.cfg|pyproject\.toml|noxfile\.py"
    r"|(site|user)customize\.py|\.coveragerc|(GNUm|[Mm])akefile|[Jj]ustfile|\.?mypy\.ini"
    r"|package\.json|\.npmrc|node\.config\.json|\.mocharc\..*|(jest|vite|vitest)\.(config|setup)\..*"
)
# Files by which a patch could load code into the runner, or stand in for a source file.
_SMUGGLED = re.compile(r"(^|/)(__pycache__|node_modules|[^/]*\.(dist|egg)-info)/")


class SuiteFiles:
    """Tells the project's tests, their data and their settings from the code that they test."""

    def __init__(self, original: Tree, hidden: Iterable[str], command: Command) -> None:
        self._original = original
        self._script = command.script if command.script in original else None
        # A folder named `testing` with no test in it is a library's own code.
        self._folders = {
            folder
            for path in (*original, *hidden)
            for folder in folders_of(path)
            if (name := folder.rpartition("/")[2]) in TEST_FOLDERS
            and (is_test_file(path) or folder in ("test", "tests") or name.startswith("__"))
        }

    def is_test(self, path: str) -> bool:
        if is_test_file(path) or not self._folders.isdisjoint(folders_of(path)):
            return True
        return imports_a_framework(self._original, path)

    def is_setting(self, path: str) -> bool:
        return path == self._script or bool(_SETTINGS.fullmatch(path.rpartition("/")[2]))

    def __contains__(self, path: str) -> bool:
        return self.is_test(path) or self.is_setting(path)


def hidden_tree(
    change: Change,
    hidden: Tree,
    suite: SuiteFiles,
    *,
    is_answer: Callable[[str], bool],
    is_installed: Callable[[str], bool],
) -> tuple[Tree, list[str]]:
    """Return the patched code under the original's tests and settings and the hidden tests.

    Also return the paths whose edits were undone. Those for which `is_answer` holds never are.
    """
    own_names = {_top_name(path) for path in change.before}
    stems = tuple(f"{path[:-3]}{end}" for path in hidden if path.endswith(".py") for end in "/.")

    def takes_over(path: str) -> bool:
        """Tell whether a new file would be imported in place of the runner's or a hidden one."""
        name = _top_name(path)
        is_taken = name in sys.stdlib_module_names or is_installed(name)
        shadows = is_taken and name not in own_names and path.endswith((".py", ".pyc", ".so"))
        return shadows or path.startswith(stems) or bool(_SMUGGLED.search(path))

    undone: dict[str, File | None] = {
        path: change.before.get(path)
        for path in sorted({*change.by_path, *change.by_old_path})
        if not is_answer(path)
        and (path in suite or (path not in change.before and takes_over(path)))
    }
    restored = Tree({path: file for path, file in undone.items() if file})
    return laid_over(laid_over(change.after.updated(undone), restored), hidden), list(undone)


def _top_name(path: str) -> str:
    return re.split(r"[/.]", path.removeprefix("src/"))[0]
