"""What a test is about, however it is laid out."""

import ast

from rubric.change.roles import is_test_path
from rubric.facts.tests import Content
from rubric.model.context import memoized
from rubric.python.analyses.testing.checks import checks_in
from rubric.python.analyses.testing.suite import Test, fixtures_of, functions_in, literals, trail
from rubric.python.semantic.bindings import lookup
from rubric.python.semantic.project import Module, project_of
from rubric.python.syntax.nodes import last_word, walk

_FRAMEWORK = ("raises", "warns", "approx", "parametrize", "param", "subTest", "fixture", "print")


_PLUMBING = ("len", "isinstance", "isclose", "setUp", "patch", "object", "setattr", "fail")


@memoized
def content_of(module: Module, test: Test) -> Content:
    around = [part for kind in test.classes for part in _set_up(kind)]
    nodes = trail(module, test.node, *around)
    nodes += (
        node for shared in _shared_fixtures(test) for node in trail(shared.module, shared.node)
    )
    names = (last_word(node) for node in nodes if isinstance(node, ast.Call))
    handed = (
        n.args[1]
        for n in nodes
        if isinstance(n, ast.Call) and "Raises" in last_word(n) and n.args[1:]
    )
    calls = {
        n
        for n in (*names, *map(last_word, handed))
        if n and not n.startswith("assert") and n not in (*_FRAMEWORK, *_PLUMBING)
    }
    wanted = (check.expected for check in checks_in(module, test.node) if check.expected)
    return Content(frozenset(calls), literals(nodes), literals(trail(module, *wanted)))


def _shared_fixtures(test: Test) -> list[Test]:
    wanted, folders = fixtures_of(test), test.module.path.split("/")[:-1]
    paths = ("/".join((*folders[:end], "conftest.py")) for end in range(len(folders) + 1))
    homes = filter(None, map(test.module.project.module, paths if wanted else ()))
    return [found for home in homes for name, found in functions_in(home).items() if name in wanted]


def _set_up(kind: ast.ClassDef) -> list[ast.AST]:
    shared = (s for s in kind.body if getattr(s, "name", "").lower().startswith("setup"))
    return [*kind.decorator_list, *shared]


def has_twin(test: Test) -> bool:
    project, content = project_of(test.module.project.context.after), content_of(test.module, test)
    # What a shared fixture calls is spelled in no test's file.
    own = {last_word(node) for node in walk(test.node) if isinstance(node, ast.Call)}
    paths = project.index.files_with("def", *sorted(content.calls & own))
    for module in project.index.modules(filter(is_test_path, paths)):
        for twin in functions_in(module).values():
            if twin.is_collected and _steps(test.module, test) <= _steps(twin.module, twin):
                other = content_of(module, twin)
                if content.calls <= other.calls and content.data <= other.data:
                    return _imports(test) <= _imports(twin)
    return False


@memoized
def _steps(module: Module, test: Test) -> set[str]:
    return set(map(ast.dump, test.node.body[ast.get_docstring(test.node) is not None :]))


def _imports(test: Test) -> set[tuple[str, str | None]]:
    """The same words may run other code in another file."""
    names = (node for node in walk(test.node) if isinstance(node, ast.Name))
    found = (place for name in names for place in lookup(test.module.source, name.id, name))
    return {
        (
            place.node.name if place.node.asname else place.name,
            getattr(place.origin, "module", None),
        )
        for place in found
        if isinstance(place.node, ast.alias)
    }
