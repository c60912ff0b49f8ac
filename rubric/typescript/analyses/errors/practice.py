"""How the original treated failures, which is the standard in review."""

from posixpath import commonpath

from rubric.change.roles import is_test_path
from rubric.model.context import Context, memoized
from rubric.model.patterns import regex
from rubric.typescript.semantic.project import original_of, project_of
from rubric.typescript.syntax.nodes import Node

_QUIET = regex(
    r"catch\s*(?:\([^)]*\))?\s*\{(?:\s|//.*|/\*.*\*/)*+(?:return\b[^;\n(]{0,12};?\s*|continue;?\s*)?\}"
    r"|\.catch\(\s*\(\)\s*=>\s*(?:\{\s*\}|null|undefined|\[\])\s*\)"
)
_NEIGHBOURS = 24
_IN_THE_FILE = 2
_AROUND = 4


@memoized
def is_customary(context: Context, path: str) -> bool:
    """Tell whether a file, or those nearest to it, hid failures with no log before the patch."""
    file = context.change.by_path.get(path)
    own = (file and file.old_path) or path
    paths = (x for x in project_of(context.before).index.files_with("catch") if not is_test_path(x))
    nearest = sorted(paths, key=lambda x: (-len(commonpath([x, own])), x))[:_NEIGHBOURS]
    counts = {x: len(_QUIET.findall(context.before.tree.text(x) or "")) for x in nearest}
    return counts.get(own, 0) >= _IN_THE_FILE or sum(counts.values()) >= _AROUND


def was_there(code: Node) -> bool:
    """Tell whether the same function of the original had a step, whatever its layout."""
    old = original_of(code.source)
    wanted = "".join(code.code.split())
    alike = old.nodes(code.kind) if old else ()
    return any(
        "".join(x.code.split()) == wanted and x.definition_name == code.definition_name
        for x in alike
    )
