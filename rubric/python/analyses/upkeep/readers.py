"""Whether anything may read a name. Any doubt counts as a reader."""

import ast
import re
from collections.abc import Iterable, Iterator

from rubric.change.roles import is_test_path
from rubric.model.context import Side, memoized
from rubric.python.semantic.project import Located, Module, Project, changed_modules, project_of
from rubric.python.semantic.resolution import called_name
from rubric.python.semantic.search import FEW_FILES
from rubric.python.syntax.source import Source

_MAY_NAME_CODE = (
    *(".toml", ".cfg", ".ini", ".yaml", ".yml", ".html", ".jinja", ".jinja2", ".j2", ".mako"),
    *(".pyx", ".kv", ".ui"),
)
_LOOK_UPS = ("getattr", "globals", "vars", "dir", "getmembers", "attrgetter", "methodcaller")


def modules_near(side: Side, names: Iterable[str]) -> list[Module]:
    """Return the product's changed modules, and those that spell one of these rare names."""
    project, original = project_of(side), project_of(side.context.before).index
    rare = (name for name in sorted(names) if len(original.files_with(name)) <= FEW_FILES)
    users = (x for name in rare for x in project.index.files_with(name) if not is_test_path(x))
    every = (*changed_modules(side), *project.included(users))
    return [x for x in dict.fromkeys(every) if not (x.is_test or x.is_stub)]


def readers_of(home: Module, name: str) -> Iterator[Located]:
    """Yield each read, import and string that spells a name, in its own module first.

    A file that does not parse, or one more than is worth parsing, stands for a read.
    """
    yield from (Located(home, node) for node in _spellings(home.source, name))
    others = [path for path in home.project.index.files_with(name) if path != home.path]
    for count, path in enumerate(others):
        if count > 2 * FEW_FILES or not (module := home.project.module(path)):
            yield Located(home, ast.Constant(name))
            return
        has_own = name in module.globals and "*" not in module.globals
        found = _spellings(module.source, name)
        yield from (Located(module, x) for x in found if not (has_own and isinstance(x, ast.Name)))


def is_named_outside_code(project: Project, name: str) -> bool:
    """Look in templates, and in the files that name entry points and plug-ins."""
    pattern = re.compile(rf"[.:]{re.escape(name)}\b|\{{[{{%][^}}]*\b{re.escape(name)}\b".encode())
    texts = map(project.tree.searchable, project.tree.paths.ending_with(*_MAY_NAME_CODE))
    return any(name.encode() in text and pattern.search(text) for text in texts)


@memoized
def looks_up_by_computed_name(module: Module) -> bool:
    return bool(_computed_look_ups(module))


@memoized
def looks_up_its_globals(module: Module) -> bool:
    """A `getattr` on some object cannot reach them, unless the module takes hold of itself."""
    holds_itself = re.search(r"sys\.modules|import_module|getmodule|__import__", module.source.text)
    return any(holds_itself or not call.args for call in _computed_look_ups(module))


def _computed_look_ups(module: Module) -> list[ast.Call]:
    calls = module.source.named(_LOOK_UPS, ast.Call)
    computed = (x for x in calls if not any(isinstance(y, ast.Constant) for y in x.args[1:2]))
    return [call for call in computed if called_name(module, call)]


@memoized
def _spellings(source: Source, name: str) -> list[ast.AST]:
    found: list[ast.AST] = []
    for node in source.named([name], ast.Name, ast.Attribute, ast.alias):
        is_updated = isinstance(source.parent(node), ast.AugAssign)
        if is_updated or not isinstance(getattr(node, "ctx", None), ast.Store):
            found.append(node)
    found += [x for x in source.nodes_near(ast.MatchClass, words=[name]) if name in x.kwd_attrs]
    for text in source.nodes_near(ast.Constant, words=[name]):
        is_spelled = isinstance(text.value, str) and name in text.value
        if is_spelled and not isinstance(source.parent(text), ast.Expr):
            found += [text for word in _names_in(str(text.value)) if word == name]
    return found


def _names_in(text: str) -> list[str]:
    """A sentence names nothing, but a dotted path, an annotation or a template may."""
    is_prose = re.search(r"\w \w", text) and "{" not in text
    return [] if is_prose else re.findall(r"\w+", text)
