"""Whether a project is a library, which others import, or an application, which they run."""

import re

from rubric.change.manual import pages
from rubric.model.context import memoized
from rubric.model.patterns import regex
from rubric.model.settings import ProjectType
from rubric.python.semantic.layout import folder_of
from rubric.python.semantic.project import Module, Project, project_of
from rubric.python.semantic.resolution import exports

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "PKG-INFO")
_BUILDS = regex(r"^\[(?:project|build-system|tool\.poetry|metadata)\]", re.M)
_FOR_RUNNING = regex(
    r"\[(?:project|tool\.poetry)\.(?:gui-)?scripts\]|(?:console|gui)_scripts"
    r"|^(?:project\.)?(?:gui-)?scripts(?:\.[\w\"-]+ *=| *= *\{)"
    r"|^package(?:-mode)? *= *false|Private :: ",
    re.M,
)
_ENTRY_MODULES = ("main.py", "app.py", "wsgi.py", "asgi.py")
_STARTS_A_PROGRAM = (
    *("manage.py", "Procfile", "Dockerfile"),
    *("docker-compose.yml", "docker-compose.yaml", "compose.yml", "compose.yaml", "alembic.ini"),
)
_PINS_AN_ENVIRONMENT = ("requirements.txt", "Pipfile", "uv.lock", "poetry.lock")
_NAMELESS = ("app", "src", "backend")


def project_type(module: Module) -> ProjectType | None:
    """Judge the project that holds a module, as it was before the patch. None if nothing tells."""
    context = module.project.context
    if context.settings.project_type:
        return context.settings.project_type
    if context.change.single_file or context.settings.public:
        return "library"
    original = project_of(context.before)
    return _type_at(original, project_folder(original, module.path))


def project_folder(project: Project, path: str) -> str:
    """Return the nearest folder above a file that has packaging metadata, or else the top."""
    folder = folder_of(path)
    while folder and not _metadata(project, folder):
        folder = folder_of(folder[:-1])
    return folder


def is_shipped(module: Module) -> bool:
    """Where the metadata names some of a project's packages, the others are for its own use."""
    project = module.project
    folder = project_folder(project, module.path)
    named = set(re.findall(r"\w+", _metadata(project, folder).lower().replace("-", "_")))
    tops = {x.name.lower().partition(".")[0] for x in _top_packages(project, folder)}
    is_in_src = module.path.startswith(f"{folder}src/")
    return is_in_src or module.name.lower().partition(".")[0] in named or named.isdisjoint(tops)


def commands_of(module: Module) -> list[str]:
    """Return the commands that a module's project installs."""
    metadata = _metadata(module.project, project_folder(module.project, module.path))
    return re.findall(r"([\w-]+)[\"']? *= *[\"']?[\w.]+:[\w.]+", metadata)


@memoized
def _metadata(project: Project, folder: str) -> str:
    """Return the text that tells how to build a folder for others to install."""
    # In a package, `setup.py` is a module like any other.
    names = (x for x in _PROJECT_FILES if x != "setup.py" or not project.layout.is_package(folder))
    texts = {
        name: project.tree.text(folder + name) for name in (names if folder else _PROJECT_FILES)
    }
    return "".join(
        f"{text}\n"
        for name, text in texts.items()
        if text is not None and (name in ("setup.py", "PKG-INFO") or _BUILDS.search(text))
    )


@memoized
def _type_at(project: Project, folder: str) -> ProjectType | None:
    tree, metadata = project.tree, _metadata(project, folder)
    if not metadata:
        if tree.paths.ending_with(".dist-info/METADATA"):
            return "library"
        near_top = {path.rpartition("/")[2] for path in tree.paths.near_top(2)}
        return "application" if near_top & {*_STARTS_A_PROGRAM, *_PINS_AN_ENVIRONMENT} else None
    packages = _top_packages(project, folder)
    homes = [folder_of(package.path) for package in packages]
    # Nobody publishes a package that is a running service, or that has no name of its own.
    is_nameless = bool(packages) and all(home.split("/")[-2] in _NAMELESS for home in homes)
    if is_nameless or any(_serves_requests(project, home) for home in homes):
        return "application"
    is_run = any(folder + name in tree for name in (*_STARTS_A_PROGRAM, "main.py"))
    is_run = is_run or bool(_FOR_RUNNING.search(metadata)) or _serves_requests(project, folder)
    is_imported = not is_run or _invites_imports(project, folder, packages)
    return "library" if is_imported else "application"


@memoized
def _top_packages(project: Project, folder: str) -> list[Module]:
    layout = project.layout
    paths = (
        path
        for path in project.tree.paths.ending_with("/__init__.py")
        if path.startswith(folder) and path[len(folder) :].endswith("/__init__.py")
        if (outer := folder_of(folder_of(path)[:-1])) == folder or not layout.is_package(outer)
        if project_folder(project, path) == folder and _is_near_top(path[len(folder) :])
    )
    return [module for module in project.included(paths) if not module.is_test]


def _is_near_top(path: str) -> bool:
    first, _, rest = path.partition("/")
    return first not in ("examples", "docs", "scripts") and rest.count("/") <= 2


def _serves_requests(project: Project, folder: str) -> bool:
    """Tell whether a folder's entry module makes a web application when it is imported."""
    paths = (folder + name for name in _ENTRY_MODULES)
    made = re.compile(rb"^\w+ = (?:\w+\.)?(?:FastAPI|Flask|Starlette|Litestar|\w+_app\w*)\(", re.M)
    return any(made.search(project.tree.searchable(x)) for x in paths if x in project.tree)


def _invites_imports(project: Project, folder: str, packages: list[Module]) -> bool:
    """Pages for contributors import inner modules too, so those count only in the README."""
    for package in packages:
        if _has_examples(package, folder):
            return True
        name = re.escape(package.name)
        signs = [rf"(?:::: +|auto(?:module|class|function)(?:::|}}) +){name}\b"]
        spelling = name.replace("_", "[-_]")
        is_namesake = re.search(rf"name *= *[\"']?{spelling}\b", _metadata(project, folder), re.I)
        if (is_namesake or len(packages) == 1) and _offers_names(package):
            signs.append(rf"import {name}(?: as \w+)?$|from {name} import ")
        anywhere = rf"import {name}\b|from {name}(?:\.[\w.]+)? import "
        for path, text in pages(project.side, folder).items():
            wanted = "|".join(signs) if folder_of(path) not in ("", folder) else anywhere
            if package.name in text and re.search(rf"(?m)^[ \t>.`{{]*(?:{wanted})", text):
                return True
    return False


def _has_examples(package: Module, folder: str) -> bool:
    """A typed package that programs under `examples/` import is meant to be built on."""
    tree, imported = package.project.tree, f"from {package.name}".encode()
    examples = (x for x in tree.paths.starting_with(f"{folder}examples/") if x.endswith(".py"))
    is_typed = f"{folder_of(package.path)}py.typed" in tree
    return is_typed and any(imported in tree.searchable(path) for path in examples)


def _offers_names(package: Module) -> bool:
    return any(not name.startswith("_") for name in exports(package) or package.globals)
