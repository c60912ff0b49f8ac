"""Whether a member or an export that the compiler cannot find is absent when the code runs."""

import re
from typing import Literal

from rubric.model.patterns import regex
from rubric.typescript.analyses.complaints.gaps import is_partial, lacks_globals, standard_library
from rubric.typescript.semantic.files import is_installed
from rubric.typescript.semantic.imports import resolved_path, specifier_of
from rubric.typescript.semantic.installed import installed_package, unread_packages
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.packages import Package, declared_for, is_builtin, package_name
from rubric.typescript.semantic.project import project_of
from rubric.typescript.semantic.resolution import library_name
from rubric.typescript.semantic.types import Type, type_of
from rubric.typescript.semantic.values import origins
from rubric.typescript.syntax.bindings import assignment_to
from rubric.typescript.syntax.flow import conditions
from rubric.typescript.syntax.nodes import CALLS, CLASSES, Node
from rubric.typescript.syntax.source import Source

Ground = Literal["certain", "declared", "mistyped", "unknown"]
"""It fails when it runs; the types lack it; only its type is wrong; or nothing can be said."""

_BY_STRENGTH = ("unknown", "mistyped", "declared", "certain")
_EXTENSIBLE = regex(
    r"Object|Function|\w*Error|ErrorConstructor|Window|Navigator|ImportMeta\w*|Process|Reflect"
)
_STAR = regex(r"""^export (?:type )?\* from ["']([^"']+)""", re.MULTILINE)
_MOCKING = regex(r"(?i)mock|stub|spy|rewire|proxyquire")
_STANDARD = regex(r"/lib\.(?:es|dom|webworker)|/@types/node/")
_EXTEND_BUILTINS = ("colors", "should", "sugar", "core-js")
_SUPPLIED = r"\.WORD\s*(?:\?\?|\|\|)?=[^=]|(?:defineProperty|decorate\w*)\([^)]*['\"]WORD['\"]"
_DEFINED = r"\bWORD\s*(?:[:=][^=]|\([^()]*\)\s*\{)|['\"]WORD['\"]"
_COMPUTED = regex(
    r"Object\.(?:assign|defineProp\w+|setPrototypeOf)\(|\bProxy\(|(?:this|prototype|exports)\["
)
_FRESH = (
    *("ArrayLiteralExpression", "NewExpression", "StringLiteral", "TemplateExpression"),
    *("NoSubstitutionTemplateLiteral", "RegularExpressionLiteral", "CallExpression"),
)


def ground_for_member(name: Node) -> Ground:
    access = name.holder
    receiver = access.holder if access.kind == "BindingElement" else access.expression
    if not receiver or not (whole := type_of(receiver)):
        return "mistyped"
    kinds = [x for x in whole.alternatives if not x.is_("null", "undefined")]
    if assignment_to(access) or not kinds or any(x.member(name.text) for x in kinds):
        return "mistyped"
    weakest = min((_ground(x.bound, receiver, name) for x in kinds), key=_BY_STRENGTH.index)
    index, is_hidden = project_of(name.source.side).index, name.text.startswith(("_", "mock"))
    is_unsure = is_hidden or _is_probed(access) or index.has_match(name.text, _SUPPLIED)
    return "declared" if weakest == "certain" and is_unsure else weakest


def ground_for_import(name: Node) -> Ground:
    statement = next((x for x in name.ancestors() if specifier_of(x.initializer or x)), None)
    specifier = statement and specifier_of(statement.initializer or statement)
    if not specifier:
        return "declared"
    side = name.source.side
    if name.source.is_test and name.source.is_javascript and _MOCKING.search(name.source.text):
        return "unknown"
    if path := resolved_path(specifier):
        module = project_of(side).source(path)
        is_default = name.holder.kind == "ImportClause"
        return _ground_in(module, "default" if is_default else name.text) if module else "declared"
    if is_builtin(specifier.text):
        return "declared" if name.text[0] == "_" else "certain"
    package = installed_package(side, name.path, package_name(specifier.text) or "")
    if not package or _lacks_a_peer(name.source, package):
        return "unknown"
    # Types that are published apart may lag behind their package.
    has_own = any(x in str(package.table) for x in ("'types'", "'typings'"))
    return "certain" if has_own else "declared"


def _lacks_a_peer(source: Source, package: Package) -> bool:
    """A package may pass on the names of one that its user is meant to install."""
    optional = str(package.table.get("peerDependenciesMeta"))
    peers = (k for k, x in package.dependencies.items() if x.section == "peerDependencies")
    needed = (x for x in peers if f"'{x}'" not in optional)
    return any(not installed_package(source.side, source.path, x) for x in needed)


def _ground(owner: Type, receiver: Node, name: Node) -> Ground:
    if owner.is_("intersection"):
        grounds = (_ground(x.bound, receiver, name) for x in owner.parts)
        return "unknown" if "unknown" in grounds else "declared"
    source, files = name.source, owner.files
    is_called = name.holder.holder.expression is name.holder and name.holder.holder.kind in CALLS
    is_global = any(map(_STANDARD.search, files))
    if owner.text == "typeof globalThis" or (is_global and _EXTENSIBLE.fullmatch(owner.name)):
        if lacks_globals(source):
            return "unknown"
        return "declared" if is_called and _is_new_word(name) else "mistyped"
    if owner.is_("string", "number", "boolean") or any("/lib.es" in x for x in files):
        if not declared_for(source.side, source.path).keys().isdisjoint(_EXTEND_BUILTINS):
            return "unknown"
        # With this hook, the `stack` of an error is whatever the code likes.
        if "prepareStackTrace" in source.text:
            return "mistyped"
        # In JavaScript, a type may come from a default value or a stale comment.
        is_sure = library_name(receiver) or all(x.kind in _FRESH for x in origins(receiver))
        return "certain" if is_sure or (is_called and _is_new_word(name)) else "declared"
    if source.is_test and (is_global or source.is_javascript) and _MOCKING.search(source.text):
        return "mistyped"
    if is_global:
        # An element or an event is often of a subclass, which has more.
        is_module = is_builtin((library_name(receiver) or "").replace(".", "/"))
        if is_module or _is_new_word(name):
            return "certain" if is_module or is_called else "declared"
        return "mistyped"
    if declared := [x for x in owner.declarations if not is_installed(x.path)]:
        return _ground_in_project(declared, name, is_called=is_called)
    # One package may add to the types of another.
    return "mistyped" if not files else "unknown" if _is_half_installed(source) else "declared"


def _is_half_installed(source: Source) -> bool:
    unread = unread_packages(source.side, source.path)
    return any(x.startswith("@types/") and x != "@types/node" for x in unread)


def _ground_in_project(declared: list[Node], name: Node, *, is_called: bool) -> Ground:
    first = declared[0]
    if first.kind == "SourceFile":
        return _ground_in(first.source, name.text)
    may_merge = first.path.endswith(".d.ts") or first.enclosing("ModuleDeclaration")
    if any(map(is_partial, declared)) or (may_merge and lacks_globals(first.source)):
        return "unknown"
    is_closed = first.kind in CLASSES and is_called and not _COMPUTED.search(first.source.text)
    is_absent = not project_of(first.source.side).index.has_match(name.text, _DEFINED)
    return "certain" if first.kind == "EnumDeclaration" or (is_closed and is_absent) else "declared"


def _ground_in(module: Source, name: str) -> Ground:
    """A module may pass on the names of one that cannot be read, or compute its own."""
    side, pending = module.side, [module.path]
    exported = re.compile(rf"(?m)^export (?:[\w ]+ |[\w ]*\{{[^}}]*\b){re.escape(name)}\b(?! as)")
    for path in pending:
        text = side.tree.text(path) or ""
        inner = [module_path(side, path, x) for x in _STAR.findall(text)]
        if None in inner or (path != module.path and exported.search(text)):
            return "unknown"
        pending += [x for x in inner if x and x not in pending]
    if not module.is_javascript or re.search(r"(?m)^export\b", module.text):
        return "declared" if module.path.endswith(".d.ts") else "certain"
    assigned = [
        x.right for x in module.nodes("BinaryExpression") if x.left.code == "module.exports"
    ]
    is_plain = all(x.kind == "ObjectLiteralExpression" and "..." not in x.code for x in assigned)
    is_spelled = name == "default" or re.search(rf"\.{re.escape(name)}\s*=", module.text)
    is_closed = is_plain and "exports" in module.text and not _COMPUTED.search(module.text)
    return "certain" if is_closed and not is_spelled else "unknown"


def _is_probed(access: Node) -> bool:
    """Code that asks whether a member is there knows that it may not be."""
    holder = access.holder
    if (
        holder.operator in ("!", "||", "??", "&&")
        or holder.question_dot_token
        or access.initializer
    ):
        return True
    if holder.kind in ("TypeOfExpression", "IfStatement") or holder.condition is access:
        return True
    is_compared = holder.right and holder.right.code in ("undefined", "null")
    return bool(is_compared) or any(access.label in x.test.code for x in conditions(access))


def _is_new_word(name: Node) -> bool:
    """Tell whether no type of the language or the browser, nor of the project, has it."""
    side = name.source.side
    is_known = any(f" {name.text}{x}" in standard_library(side.context) for x in "(<:?")
    return not is_known and not project_of(side).index.has_match(name.text, _DEFINED)
