"""Whether a name that the compiler cannot find is absent when the code runs."""

import re

from rubric.model.context import Side, memoized
from rubric.model.patterns import regex
from rubric.typescript.analyses.complaints.gaps import lacks_globals, standard_library
from rubric.typescript.semantic.imports import imports_in
from rubric.typescript.semantic.packages import BUILTINS, declared_for
from rubric.typescript.semantic.project import original_of, project_of
from rubric.typescript.syntax.bindings import assignment_to, binding, is_reference
from rubric.typescript.syntax.nodes import Node
from rubric.typescript.syntax.source import Source

_GLOBALS = """
after afterAll afterEach assert before beforeAll beforeEach bench context cy Cypress describe expect
fail fdescribe fit it jasmine jest pending QUnit setup should sinon spyOn suite teardown test vi
xdescribe xit $ _ browser Buffer Bun chrome clients define Deno exports global google gtag dataLayer
importScripts jQuery JSX module NodeJS process React registration require skipWaiting
specify suiteSetup suiteTeardown xcontext xtest
"""
_USUAL_GLOBALS = frozenset(_GLOBALS.split())
_FROM_A_BUNDLER = regex(r"_*[A-Z][A-Z\d]*(?:_[A-Z\d]*)+|__\w+|\$\w+|GM\w*")
_IMPORT_FOR_YOU = regex(r"nuxt|nitro|wxt|auto-import")
_MAY_DECLARE = regex(
    r"\.(?:html?|jinja2?|j2|ejs|erb|php|hbs|vue|svelte|astro)$|eslint|\.jshintrc|biome"
)
_SET_GLOBALLY = (
    r"\b(?:window|global|globalThis|self)\b[^\n;=]{0,40}\bWORD\b|/\*\s*globals?\b[^*]*\bWORD\b"
    r"|declare (?:global[\s\S]*?|\w+ )\bWORD\b|[sS]tubGlobal\(.WORD\b"
)
_MOST_FILES = 6


def is_usual_global(node: Node) -> bool:
    return node.text in _USUAL_GLOBALS


def is_standard(node: Node) -> bool:
    declared = rf"\n(?:declare \w+|interface|type) {re.escape(node.text)}\b"
    return bool(re.search(declared, standard_library(node.source.side.context)))


def may_come_from_outside(node: Node) -> bool:
    """Tell whether a runner, a bundler, a page or a missing package may supply a name."""
    source, name = node.source, node.text
    side = source.side
    if is_usual_global(node) or _is_tested_or_set(source, name):
        return True
    if any(map(_IMPORT_FOR_YOU.search, declared_for(side, source.path))):
        return True
    if project_of(side).index.has_match(name, _SET_GLOBALLY) or _is_free_in(
        side.context.before, name
    ):
        return True
    if _is_forgotten(node):
        return False
    if _is_script(source) or _FROM_A_BUNDLER.fullmatch(name):
        return True
    if is_standard(node):
        return True
    spelled = re.compile(rf"\b{re.escape(name)}\b".encode())
    if any(spelled.search(side.tree.searchable(x)) for x in side.tree if _MAY_DECLARE.search(x)):
        return True
    return name[0].isupper() and lacks_globals(source) and not _is_imported_elsewhere(side, name)


def _is_forgotten(node: Node) -> bool:
    """The file had the name, or has it in another scope, or it is one of Node's modules."""
    source, name = node.source, node.text
    if name in BUILTINS and not _is_script(source):
        return True
    return any(
        x.text == name
        and binding(x)
        and (is_reference(x) or x.holder.kind == "VariableDeclaration")
        for each in filter(None, (source, original_of(source)))
        for x in each.nodes("Identifier")
    )


def _is_script(source: Source) -> bool:
    """A page's scripts share their names, with those from other servers too."""
    is_module = imports_in(source) or re.search(r"(?m)^export\b|\bexports\b", source.text)
    return source.path.endswith(".js") and not is_module


def _is_tested_or_set(source: Source, name: str) -> bool:
    same = (x for x in source.nodes("Identifier") if x.text == name)
    is_sloppy = source.is_javascript and not re.search(
        r"(?m)^(?:im|ex)port\b|use strict", source.text
    )
    return any(
        x.holder.kind == "TypeOfExpression" or (is_sloppy and assignment_to(x)) for x in same
    )


@memoized
def _is_free_in(side: Side, name: str) -> bool:
    """Tell whether the original already takes it for a global."""
    project = project_of(side)
    bound = project.index.matching(
        name, r"(?:import|const|let|var|function|class)\b[^;=(]*\bWORD\b"
    )
    paths = [x for x in project.index.matching(name, r"(?<![\w.])WORD[.(]") if x not in bound]
    return any(
        x.text == name and is_reference(x) and not binding(x)
        for source in project.sources(paths[:_MOST_FILES])
        for x in source.nodes("Identifier")
    )


def _is_imported_elsewhere(side: Side, name: str) -> bool:
    return project_of(side).index.has_match(name, r"\b(?:import|export)\b[^;=(]*\bWORD\b")
