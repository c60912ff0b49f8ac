"""Errors that may only follow from what rubric lacks: packages, settings, an older compiler."""

import re

from rubric.model.context import Context, Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.complaints.arguments import OPTION_CODES
from rubric.typescript.compiler.process import compiler_of
from rubric.typescript.semantic.configs import config_for
from rubric.typescript.semantic.diagnostics import Diagnostic
from rubric.typescript.semantic.imports import imports_in, resolved_path
from rubric.typescript.semantic.installed import (
    compiler_version,
    installed_package,
    unread_packages,
)
from rubric.typescript.semantic.modules import module_path, specifiers_in
from rubric.typescript.semantic.packages import is_builtin, package_name
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.resolution import declaration, library_name
from rubric.typescript.semantic.types import type_of
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import CLASSES, FUNCTIONS, Node
from rubric.typescript.syntax.source import Source

_OF_LOADING = frozenset(
    {
        *(1202, 1203, 1259, 1286, 1287, 1295, 1309, 1343, 1375, 1378, 1470, 1471, 1479, 1541, 1542),
        *(1543, 1544, 2306, 2307, 2664, 2665, 2686, 2688, 2732, 2792, 2823, 2856, 2874, 2875, 2877),
        *(2882, 2497, 2578, 2742, 5097, 6142, 6263, 7016, 7026, 17004),
    }
)
"""About finding and linking modules, which rubric's settings do in their own way."""
_NEWER = {
    (5, 5): regex(r"TS15[0-3]\d "),
    (5, 6): regex(r"TS(?:2869|287[0-3]|2845) |Iterator"),
    (6, 0): regex(r"ArrayBuffer|BufferSource|BlobPart|Uint8Array"),
    (7, 0): regex(r"TS(?:1540|2589|2590|2880|2321|2859) |TS23(?:49|51) .*'typeof |\{ default: "),
}
"""What a compiler before each version did not say."""
_IMPLICIT = frozenset(range(7005, 7058))
"""Something is `any` without saying so."""
_OF_CONTROL = (7029, 7030)
"""Among those, but about a case that falls through and a path with no result."""
_OF_MISSING_GLOBALS = (2304, 2347, 2503, 2582, 2591, 2593)
_OF_COMPUTED_TYPES = (2347, 2731, 4111)
_OF_OVERRIDES = range(4112, 4118)
_VAGUE = regex(r"\b(?:any|unknown|never)\b|\{\}|string \| number \| symbol")
_OF_FLOW = regex(r"TS(?:2366|2454|2534|2355|7029|7030|2339) |\b(?:undefined|null)\b")
_QUOTED = regex(r"'(.*?)'(?=[ .,]|$)")
_JSX_TYPES = {"@types/react", "react", "preact", "solid-js", "vue", "hono"}
_OF_OTHER_FETCHES = ("agent", "cf", "dispatcher", "duplex", "next", "proxy", "tls", "unix")
_MOST_FILES = 300


def is_background(code: int) -> bool:
    """Tell whether missing packages give an error all around, and no edit to another file would."""
    return code in _OF_LOADING or code in _IMPLICIT or code in _OF_MISSING_GLOBALS


def is_doubtful(error: Diagnostic) -> bool:
    source, node = error.node.source, error.node
    text = " ".join((f"TS{error.code} {error.text}", *(x for _, x in error.reasons)))
    version = compiler_version(source.side, source.path) or (5, 5)
    if error.code in _OF_LOADING or any(version < x and _NEWER[x].search(text) for x in _NEWER):
        return True
    # Node's types are in every program, and they redeclare the browser's timers.
    if re.search("'Timeout\\b", text):
        return True
    if "RequestInit" in text and node.label in _OF_OTHER_FETCHES:
        return True
    is_cut_off = reaches_unread(source.side, source.path)
    if error.code in _IMPLICIT and error.code not in _OF_CONTROL:
        return (is_cut_off or lacks_globals(source)) and not _is_unannotated(node)
    if not is_cut_off:
        return False
    # A type that is computed from `any` has an index signature, any key, or nothing.
    if error.code in _OF_COMPUTED_TYPES or node.enclosing("IndexedAccessType"):
        return True
    # The rules for `key`, `ref` and children come with the JSX library's types.
    is_tag = node.holder.kind.startswith("Jsx") and node.holder.kind != "JsxExpression"
    if is_tag and unread_packages(source.side, source.path).keys() & _JSX_TYPES:
        return True
    types = " ".join(_QUOTED.findall(text))
    is_written_out = error.code in OPTION_CODES and "<" not in types
    if _VAGUE.search(types) and not is_written_out and not _is_caught(node):
        return True
    if _OF_FLOW.search(text) and (error.code != 2339 or error.reasons) and _calls_unread(node):
        return True
    names = set(re.findall(r"\b[A-Z]\w+", types))
    owner = node.enclosing(*CLASSES) if error.code in _OF_OVERRIDES else None
    return bool(owner and is_partial(owner)) or any(_names_partial(source.side, x) for x in names)


@memoized
def standard_library(context: Context) -> str:
    """Return the declarations of the language and the browser, whichever a project loads."""
    folder = compiler_of(context).installation.program.parent
    files = (*folder.glob("lib.es*"), folder / "lib.dom.d.ts", folder / "lib.webworker.d.ts")
    return "".join(x.read_text("utf-8") for x in files)


def lacks_globals(source: Source) -> bool:
    """Tell whether something that is not at hand may declare global names and members."""
    config, unread = config_for(source.side, source.path), unread_packages(source.side, source.path)
    return bool(config and config.missing_bases) or bool(
        unread.keys() - {"typescript", "@types/node"}
    )


@memoized
def reaches_unread(side: Side, path: str) -> bool:
    """Tell whether a file imports something whose types are unknown, directly or not."""
    pending = [path]
    for importer in pending:
        for specifier in specifiers_in(side, importer):
            own = module_path(side, importer, specifier)
            if not own and _is_unread(side, importer, specifier):
                return True
            pending += [own] if own and own not in pending else []
        if len(pending) > _MOST_FILES:
            break
    config = config_for(side, path)
    is_loose = path.endswith("x") or len(pending) > _MOST_FILES
    return bool(config and config.missing_bases) or (is_loose and bool(unread_packages(side, path)))


def is_partial(declared: Node, depth: int = 0) -> bool:
    """Tell whether a class or an interface inherits from something that cannot be read."""
    for base in declared.bases:
        if (own := declaration(base)) and own.kind in (*CLASSES, "InterfaceDeclaration"):
            if depth > 8 or is_partial(own, depth + 1):
                return True
        elif not (found := type_of(base.holder)) or found.is_("any") or base.holder.type_arguments:
            return True
    return False


@memoized
def _names_partial(side: Side, name: str) -> bool:
    project = project_of(side)
    paths = project.index.matching(name, r"(?:class|interface) WORD\b[^{]*extends")[:3]
    sources = project.sources(paths)
    declared = (x for source in sources for x in source.nodes(*CLASSES, "InterfaceDeclaration"))
    return any(x.label == name and is_partial(x) for x in declared)


def _is_unread(side: Side, path: str, specifier: str) -> bool:
    name = package_name(specifier) or ""
    if is_builtin(specifier) or " " in specifier:
        return False
    return (
        not name or name in unread_packages(side, path) or not installed_package(side, path, name)
    )


def _is_unannotated(node: Node) -> bool:
    """No package could give a type to the parameter of a declared function."""
    function = node.enclosing(*FUNCTIONS)
    if not function or not any(x.holds(node) for x in function.parameters):
        return False
    holder = function.holder
    is_free = holder.kind == "VariableDeclaration" and not holder.type and function.parent is holder
    return is_free or function.kind == "FunctionDeclaration" or holder.kind in CLASSES


def _is_caught(node: Node) -> bool:
    declared = binding(node)
    return bool(declared and declared.holder.kind == "CatchClause" and not _calls_unread(node))


def _calls_unread(node: Node) -> bool:
    """A package's function may narrow a type, or never return."""
    source = node.source
    unread = tuple(
        x.specifier.text
        for x in imports_in(source)
        if not resolved_path(x.specifier) and _is_unread(source.side, source.path, x.specifier.text)
    )
    around = [x for x in node.ancestors() if x.kind in FUNCTIONS] or [source.root]
    used = (
        x.right if x.operator == "instanceof" else x.expression
        for x in around[-1].walk("CallExpression", "BinaryExpression")
    )
    return any((library_name(x) or "").startswith(unread) for x in used if x)
