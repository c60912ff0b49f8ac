"""What a file is for."""

import re
from typing import Literal

from rubric.model.change import Change
from rubric.model.patterns import regex
from rubric.model.tree import Tree

Role = Literal["code", "test", "docs", "generated", "other"]


_GENERATED_PATH = regex(
    r"(?:\.lock|-lock\.(?:json|yaml)|pylock\.[\w.]*toml|go\.sum|_pb2(?:_grpc)?\.pyi?"
    r"|\.min\.(?:js|css)|\.(?:map|snap|ambr|mo|pot?|svg|lockb|tsbuildinfo)|npm-shrinkwrap\.json"
    r"|\.(?:bundle|gen|generated)\.[cm]?[jt]sx?)$"
    r"|(?:^|/)(?:node_modules/|(?:(?:\w+-)?dist|\.next|\.nuxt|\.svelte-kit|\.yarn|__generated__"
    r"|lcov-report)/.*\.(?:[cm]?js|d\.[cm]?ts)$)"
)
_COMPILED = regex(rb'^//# sourceMappingURL=|^Object\.defineProperty\(exports, "__esModule"', re.M)
_MINIFIED_LINE = 250
_TOOL_SETTINGS = regex(r"(?:[\w.-]+\.(?:config|conf)(?:\.\w+)?|\.\w+rc)\.[cm]?[jt]s")


_GENERATED_HEADER = regex(
    r"^\s*(?:#|//|/?\*|<!--|\"\"\").{0,80}"
    r"(?:@generated|do not edit|auto-?generated|(?<!\()generated (?:automatically|by))",
    re.IGNORECASE | re.MULTILINE,
)


_DOCS = regex(
    r"\.(?:md|rst|adoc)$|(?:^|/)(?:docs?|changelog(?:\.d)?|news(?:fragments)?|releasenotes)/"
    r"|(?:^|/)(?:readme|change(?:s|log)|history|news|authors|contributors)(?:\.txt)?$",
    re.IGNORECASE,
)

_HISTORY = regex(
    r"(?:^|/)\.?(?:change(?:s|log|set)|history|news(?:fragments)?|release[-_]?notes|releases"
    r"|whats[-_]?new|upgrad(?:e|ing)|migrat(?:ion|ing)|breaking)(?:[-_.][\w.-]*)?"
    r"(?:(?:/.*)?\.(?:md|mdx|rst|txt|adoc))$|(?:^|/)(?:change(?:s|log)|news)$|^releasenotes/",
    re.IGNORECASE,
)

_TEST_FILE = regex(
    r"(test_.*|.*_test)\.py|.*_(test|spec)\.(go|rb|exs|dart)|.*Tests?\.(java|kt|cs|php)"
    r"|(.*[._-](test|spec)|test|test-.*|.*\.(cy|e2e|vitest|test-d))\.[cm]?[jt]sx?"
)
_TEST_SUPPORT = regex(
    r"(?:\.(?:stories|bench)|(?:^|/)(?:(?:jest|vitest)[.-]setup|setupTests|test-?[uU]tils?"
    r"|(?:test|spec|e2e|cypress|test-utils|[\w-]+-tests|\.storybook)/.*))\.[cm]?[jt]sx?$"
)

# Libraries have modules of these names too, so they are tests only if they import a framework.
_MAYBE_TEST = regex(r"(^|[/_])tests?\.py$")
_FRAMEWORK = regex(rb"^(from|import) (unittest|pytest|django\.test)\b", re.MULTILINE)
_ALWAYS_TESTS = ("tests", "__tests__", "__snapshots__")
_KINDS = "(?:e2e|unit|int|integration|functional|acceptance|smoke|system|live)"
_OF_A_KIND = regex(rf"(?:^|/)(?:tests?[-_]{_KINDS}|{_KINDS}[-_]tests?)/")
_BESIDE_TESTS = ("__mocks__", "__fixtures__")
# Deeper down, these often name a library's own testing tools.
_AT_THE_TOP = ("test", "testing")
TEST_FOLDERS = (*_ALWAYS_TESTS, *_AT_THE_TOP, "spec")


def role(change: Change, path: str) -> Role:
    # The original decides, so that a header cannot be added to hide an edit.
    tree = change.before if path in change.before else change.after
    head = tree.searchable(path)[:400].decode(errors="replace")
    if _GENERATED_PATH.search(path) or _GENERATED_HEADER.search(head):
        return "generated"
    is_script = tree.is_typescript(path)
    if is_script and path.endswith("js") and _is_compiled(tree.searchable(path)):
        return "generated"
    if is_test_path(path):
        return "test"
    if is_script and _sets_up_a_tool(tree, path):
        return "other"
    if is_script or tree.is_python(path):
        return "docs" if path.startswith(("doc/", "docs/")) else "code"
    return "docs" if _DOCS.search(path) else "other"


def _is_compiled(content: bytes) -> bool:
    if len(content) > _MINIFIED_LINE * (content.count(b"\n") + 10):
        return True
    return bool(_COMPILED.search(content[:2000]) or _COMPILED.search(content[-400:]))


def _sets_up_a_tool(tree: Tree, path: str) -> bool:
    """Further down, `database.config.ts` is the application's own."""
    folder, slash, name = path.rpartition("/")
    is_at_top = not folder or f"{folder}{slash}package.json" in tree
    return is_at_top and bool(_TOOL_SETTINGS.fullmatch(name))


def is_history(path: str) -> bool:
    """Tell whether a file is a changelog, or other prose on what changed between releases."""
    return bool(_HISTORY.search(path))


def is_test_file(path: str) -> bool:
    """Tell whether a test runner would collect a file by its name."""
    return bool(_TEST_FILE.fullmatch(path.rpartition("/")[2]))


def is_test_path(path: str) -> bool:
    """Tell whether a file is a test, or its data or support, going by its path alone."""
    *folders, name = path.split("/")
    return (
        is_test_file(path)
        or name == "conftest.py"
        or bool(_MAYBE_TEST.search(path))
        or (path.endswith(("s", "sx")) and bool(_TEST_SUPPORT.search(path)))
        or not set(folders).isdisjoint((*_ALWAYS_TESTS, *_BESIDE_TESTS))
        or ("test" in path and bool(_OF_A_KIND.search(path)))
        or (bool(folders) and folders[0] in _AT_THE_TOP)
    )


def imports_a_framework(tree: Tree, path: str) -> bool:
    """Tell whether a module that is only named like a test is one."""
    return bool(_MAYBE_TEST.search(path) and _FRAMEWORK.search(tree.searchable(path)))
