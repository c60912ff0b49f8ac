"""How a tree's files map to importable module names."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from rubric.change.roles import is_test_path
from rubric.environments.manifests.package_folders import PackageFolder, package_folders
from rubric.environments.manifests.reading import manifests_of
from rubric.model.context import Memo, memoized
from rubric.model.tree import Tree, has_python_suffix
from rubric.python.semantic.modules.well_known import distribution_of

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src/", "lib/")
_SUFFIXES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def folder_of(path: str) -> str:
    """Return the folder with its final slash, or "" at the top."""
    return path[: path.rfind("/") + 1]


def _root_implied_by(declared: PackageFolder) -> str | None:
    """`shop` in `python/shop/` makes `python/` a root. `shop` in `code/` makes none."""
    ending = declared.package.replace(".", "/") + "/" if declared.package else ""
    is_named_so = f"/{declared.folder}".endswith(f"/{ending}")
    return declared.folder.removesuffix(ending) if is_named_so else None


class Layout:
    """Folders are written with a final slash, and the top of the tree is ""."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.memo: Memo = {}

    @property
    def python_paths(self) -> list[str]:
        return self._tree.python_paths

    def has_folder(self, folder: str) -> bool:
        return self._tree.paths.has_folder(folder)

    def python_paths_in(self, folder: str) -> Iterator[str]:
        return filter(self._tree.is_python, self._tree.paths.starting_with(folder))

    @cached_property
    def roots(self) -> tuple[str, ...]:
        """The folders that imports start from: each project's top, and its source folders."""
        return tuple(sorted(self._tops | self._source_folders))

    @cached_property
    def _manifests(self) -> list[str]:
        return manifests_of(self._tree)

    @cached_property
    def _project_files(self) -> list[str]:
        return [path for path in self._manifests if path.rpartition("/")[2] in _PROJECT_FILES]

    @cached_property
    def _tops(self) -> set[str]:
        return {"", *(x for x in map(folder_of, self._project_files) if not self.is_package(x))}

    @cached_property
    def _source_folders(self) -> set[str]:
        usual = {top + name for top in self._tops for name in _SOURCE_FOLDERS}
        declared = {_root_implied_by(x) for x in self._declared} - self._tops
        found = (x for x in usual | declared if x is not None and self.has_folder(x))
        return {folder for folder in found if not self.is_package(folder)}

    @cached_property
    def _declared(self) -> list[PackageFolder]:
        found = (package_folders(x, self._tree.text(x) or "") for x in self._project_files)
        return [x for each in found for x in each if self.has_folder(x.folder)]

    @cached_property
    def _renamed(self) -> list[PackageFolder]:
        """The packages that the build names otherwise than their paths do, innermost first."""
        found = (x for x in self._declared if x.package and _root_implied_by(x) not in self.roots)
        return sorted(found, key=lambda x: -len(x.folder))

    @memoized
    def is_package(self, folder: str) -> bool:
        has_init = f"{folder}__init__.py" in self._tree or f"{folder}__init__.pyi" in self._tree
        return has_init and folder == folder_of(folder)

    @memoized
    def root_of(self, path: str) -> str:
        """Return the folder from which a file's module name is counted."""
        root = max((root for root in self.roots if path.startswith(root)), key=len)
        folder, outermost = folder_of(path), None
        while len(folder) > len(root):
            outermost = folder if self.is_package(folder) else outermost
            folder = folder_of(folder[:-1])
        if outermost and root not in self._source_folders:
            return folder_of(outermost[:-1])
        return root

    def module_name(self, path: str) -> str:
        inner = path[len(self.root_of(path)) :]
        for package, folder in () if is_test_path(path) else self._renamed:
            if path.startswith(folder):
                inner = f"{package.replace('.', '/')}/{path[len(folder) :]}"
                break
        if not has_python_suffix(path):
            # No import can name a notebook or a script, or mistake it for the module beside it.
            return inner.replace(".", "-").replace("/", ".") + "-script" * ("." not in inner)
        stem = inner.rpartition(".")[0]
        return stem.removesuffix("/__init__").replace("/", ".")

    def find(self, name: str, importer: str | None = None) -> str | None:
        """Return the file of an absolute module name, or its folder if it has no `__init__`."""
        if renamed := self.find_renamed(name):
            return renamed
        relative = name.replace(".", "/")
        found = [hit for root in self._search(name, importer) if (hit := self.at(root + relative))]
        return min(found, key=lambda path: path.endswith("/"), default=None)

    def find_renamed(self, name: str) -> str | None:
        """Find a module of a package that the build takes from a folder of another name."""
        for package, folder in self._renamed:
            if f"{name}.".startswith(f"{package}."):
                stem = folder + name[len(package) + 1 :].replace(".", "/")
                if found := self.at(stem.rstrip("/")):
                    return found
        return None

    def has_renamed_below(self, name: str) -> bool:
        return any(package.startswith(f"{name}.") for package, _ in self._renamed)

    def at(self, stem: str) -> str | None:
        """Return the file or folder of the module at a path that has no suffix."""
        for suffix in _SUFFIXES:
            if (path := (stem + suffix).lstrip("/")) in self._tree:
                return path
        return f"{stem}/" if self.has_folder(f"{stem}/") else None

    def _search(self, name: str, importer: str | None) -> list[str]:
        top = name.partition(".")[0]
        packages, namespaces = self._package_roots.get(top, ()), self._namespace_roots(top)
        every = [*self.roots, *packages, *namespaces]
        if not importer:
            return every
        # A script's own folder is on its path. A package's is not.
        beside = folder_of(importer)
        near = [*([] if self.is_package(beside) else [beside]), self.root_of(importer)]
        own = [x for x in every if importer.startswith(self._project_of(x))]
        # Several services may each have an `app`, with an `__init__.py` or without.
        is_settled = any(importer.startswith(root) for root in namespaces)
        return list(dict.fromkeys((*near, *own, *(() if is_settled else every))))

    def _project_of(self, root: str) -> str:
        return folder_of(root[:-1]) if root in self._source_folders else root

    @memoized
    def _namespace_roots(self, top: str) -> list[str]:
        """Where a folder with no `__init__` is imported by its own name, as `backend/app` is."""
        if top in sys.stdlib_module_names or distribution_of(top):
            return []
        return [folder_of(x[:-1]) for x in self._plain_folders(top) if self._is_top_level(x, top)]

    def _is_top_level(self, folder: str, name: str) -> bool:
        """It is if code nearby imports one of its modules, or its parent is a project's top."""
        root = folder_of(folder[:-1])
        code = list(self.python_paths_in(root))
        if not any(path.startswith(folder) for path in code) or self.at(folder + name):
            return False
        spelled = re.escape(name.encode())
        importing = re.compile(rb"(?:from|import) +%s(?:\.| +import[\s(]+)(\w+)" % spelled)
        inner = (x for path in code for x in importing.findall(self._tree.searchable(path)))
        if any(self.at(folder + x.decode()) for x in inner):
            return True
        manifests = [path for path in self._manifests if folder_of(path) == root]
        declared = "".join(self._tree.text(path) or "" for path in manifests).lower()
        is_elsewhere = name in self._package_roots or any(self.at(x + name) for x in self.roots)
        return bool(manifests) and name.lower() not in declared and not is_elsewhere

    def _folders_named(self, name: str) -> set[str]:
        found = {f"{name}/"} if self.has_folder(f"{name}/") else set()
        inner = re.compile(f"/{re.escape(name)}(?=/)")
        for folder in set(map(folder_of, self._tree.paths.containing(f"/{name}/"))):
            found.update(folder[: match.end() + 1] for match in inner.finditer(folder))
        return found

    def _plain_folders(self, name: str) -> Iterator[str]:
        """Yield the folders of a name that are outside packages and not right under a root."""
        for folder in sorted(self._folders_named(name)):
            parent = folder_of(folder[:-1])
            if not (self.is_package(folder) or self.is_package(parent) or parent in self.roots):
                yield folder

    @cached_property
    def _package_roots(self) -> dict[str, list[str]]:
        """Where top-level packages lie outside the usual roots, as in `backend/app`."""
        roots = defaultdict(list)
        for path in self._tree.paths.ending_with("/__init__.py"):
            parent = folder_of(folder_of(path)[:-1])
            is_outermost = not (self.is_package(parent) or is_test_path(path))
            if is_outermost and self.root_of(path) == parent:
                roots[folder_of(path)[len(parent) : -1]].append(parent)
        return roots
