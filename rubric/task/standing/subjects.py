"""What the words of a ban stand for, as the tree confirms it."""

import builtins
import datetime
import posixpath
import re
import sys
from collections.abc import Sequence
from functools import cached_property

from rubric.change.globs import path_matcher
from rubric.model.context import Memo, memoized
from rubric.model.tree import Tree, has_python_suffix
from rubric.task.mentions import Mentions
from rubric.task.names import DOCS, TESTS, Names
from rubric.task.sentences import Sentence
from rubric.task.standing.habits import construct_named
from rubric.task.standing.order import Deed
from rubric.task.standing.wording import Item, Verb

_TOOLING = ("scripts/", "examples/", "benchmarks/", "/tools/", "/bin/", "/setup.py", "/noxfile.py")
NOT_PRODUCT = (*TESTS, *DOCS, *_TOOLING)
_COMMAND_LINE = ("cli/", "cli.py", "__main__.py", "cli.ts", "cli.js")
_GROUPS = ("tests", "test", "production", "application", "source", "library")
_SUPPRESSION = re.compile(
    r"(?:# ?)?((?:type|pyright|ty): ?ignore|noqa|nosec|pragma: ?no cover|pylint: ?disable)"
    r"(?:\[\.*\])?"
)
_IMPORT = re.compile(r"import ([\w.]+)(?: as \w+)?|from ([\w.]+) import (\w+(?:, \w+)*|\.\.\.)")
_NAME = re.compile(r"@?([A-Za-z_]\w*(?:\.\w+)*)(\((?:\.\.\.|…)?\))?")
_FILE = re.compile(r"\.(?:pyi?|json|ya?ml|toml|txt|md|env|ini|cfg|db)$")
# "Never use pytest" is about the shell. A ban on importing one of these says "import".
_COMMANDS = {
    *("pip", "pytest", "mypy", "ruff", "black", "flake8", "isort", "pylint", "pyright", "poetry"),
    *("uv", "venv", "virtualenv", "tox", "nox", "conda", "coverage", "setuptools", "python"),
    *("alembic", "docker", "git", "uvicorn", "pdb", "make", "build", "this"),
}
# The others are also words of other languages, as `any` is, or banned only for some values.
_BUILTINS = {"print", "eval", "exec", "getattr", "hasattr", "setattr", "breakpoint", "__import__"}
_TYPING = {"Any", "cast", "Optional", "Union", "List", "Dict", "Set", "Tuple", "Type", "FrozenSet"}
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt", "uv.lock")
_MOST_PLACES = 8


class Subjects:
    """Python's. Paths are returned as globs that start with `/`, and a folder ends in one too."""

    language = "Python"
    is_code = staticmethod(has_python_suffix)
    other_languages = re.compile(
        r"\b(?:typescript|javascript|front.?end|react|vue|rust|golang|java|kotlin|swift|dart)\b",
        re.I,
    )

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.memo: Memo = {}
        self._mentions = Mentions("", "", tree)

    @memoized
    def paths(self, written: str, folder: str) -> list[str]:
        """Return the files or folders in a governed folder that a path means."""
        path = re.sub(r"/(?:\*\*?|\*\*/\*|\.\.\.)$", "/", written.replace("\\", "/"))
        if not re.fullmatch(r"[\w.*/-]*\w[\w.*/-]*", path):
            return []
        if "*" in path:
            return self._globs(path.lstrip("/").removeprefix("./"), folder)
        for start in dict.fromkeys((folder, "")):
            whole = posixpath.normpath(start + path.lstrip("/"))
            if whole in self.tree or f"{whole}/" in self._mentions.folders(whole):
                is_governed = f"{whole}/".startswith(folder)
                return [f"/{whole}" + "/" * (whole not in self.tree)] * is_governed
        if path.startswith((".", "/")):
            return []
        files = [x for x in self._mentions.paths(path) if x.endswith(f"/{path}")]
        files = [x for x in files if x.startswith(folder)]
        folders = [x for x in self._mentions.folders(path) if x.startswith(folder)]
        return [f"/{x}" for x in (files if len(files) == 1 else folders)]

    def _globs(self, glob: str, folder: str) -> list[str]:
        anywhere = f"/{folder}**/{glob}"
        ending = glob.rpartition("*")[2].partition("/")[0]
        candidates = [x for x in self.tree.paths.starting_with(folder) if ending in x]
        tried = (f"/{folder}{glob}", f"/{glob}", anywhere) if "/" in glob else (anywhere,)
        return next(([x] for x in tried if any(map(path_matcher([x]), candidates))), [])

    @memoized
    def modules(self, written: str, folder: str) -> list[str]:
        """Return the project's files and folders of code that a path or a module's name means."""
        found = self.named_modules(written, folder)
        code = [x for x in found if "*" in x or self.has_code(x[1:])]
        # The tests often mirror the package's layout.
        is_test = path_matcher(TESTS)
        code = [x for x in code if not is_test(x[1:])] or code
        code = [x for x in code if x.startswith(f"/{folder}")] or code
        return code if len(code) <= _MOST_PLACES else []

    def named_modules(self, written: str, folder: str) -> list[str]:
        if "/" in written or has_python_suffix(written):
            return self.paths(written, folder) or self.paths(written, "")
        if re.fullmatch(r"\w+(?:\.\w+)*(?:\.\*)?", written):
            return [f"/{x}" for x in self._mentions.modules(written.removesuffix(".*"))]
        return []

    def product(self) -> tuple[str, ...]:
        return ("*.py", *without(NOT_PRODUCT))

    def construct(self, written: str, item: Item, folder: str) -> str:
        """Return the name of a piece of syntax, or else nothing."""
        return construct_named(written, item.label, item.is_bare)

    def places(self, written: str, label: str, folder: str) -> Sequence[str]:
        """Return globs for the code that a ban binds, or that it spares."""
        if (word := written.lower()) in _GROUPS and (label or word == "tests"):
            is_tests, is_library = word.startswith("test"), word == "library"
            return TESTS if is_tests else self.product() + without(_COMMAND_LINE) * is_library
        found = self.modules(written, folder) or self.modules(word, folder)
        return [x for x in found if x[1:].startswith(folder) or folder.startswith(x[1:])]

    def places_called(self, word: str, label: str, folder: str) -> Sequence[str]:
        """Like `places`, for a word of prose. "The main code" is not main.py."""
        found = self.places(word, label, folder) or self.places(f"{word}s", label, folder)
        is_group = not all(x.startswith("/") for x in found)
        return [x for x in found if is_group or x.endswith("/") or label == "module"]

    @memoized
    def has_code(self, start: str) -> bool:
        return any(path.startswith(start) for path in self._code_paths)

    @memoized
    def is_main(self, folder: str) -> bool:
        """Tell whether most of a folder's code is in this language."""
        every = list(filter(self.tree.is_code, self.tree.paths.starting_with(folder)))
        return 2 * sum(map(self.is_code, every)) > len(every)

    def siblings(self, package: str) -> list[str]:
        """Return the packages beside one."""
        parent = package[1:-1].rpartition("/")[0]
        inside = (x[len(parent) + 1 :] for x in self._code_paths if x.startswith(f"{parent}/"))
        names = {x.partition("/")[0] for x in inside if "/" in x}
        return sorted({f"/{parent}/{name}/" for name in names} - {package})

    def banned(self, written: str, verb: Verb, label: str, folder: str) -> list[tuple[Deed, str]]:
        """Return what a piece of code stands for, where a clause bans it by this verb."""
        if comment := _SUPPRESSION.fullmatch(written):
            return [("suppressing", re.sub(": ?", ": ", comment[1]))]
        if statement := _IMPORT.fullmatch(written):
            module, names = statement[1] or statement[2], re.findall(r"\w+", statement[3] or "")
            # To ban `import a.b` or `from a import ...` may be to ask for the other form.
            whole = [module] if statement[1] and self.is_package(module) else []
            return [("importing", x) for x in (*whole, *(f"{module}.{name}" for name in names))]
        is_import = verb == "import" or label.startswith("import")
        if verb == "add" and written not in ("Any", "print", "print()") and written[0] != "@":
            return []
        is_library = self.is_library(written.partition(".")[0])
        if is_import and not is_library and (own := self.modules(written, folder)):
            return [("importing", path) for path in own if "*" not in path]
        if not (match := _NAME.fullmatch(written)) or _FILE.search(written):
            return []
        is_call = verb == "call" or bool(match[2])
        name = self._dotted(match[1], is_call, is_import or label.startswith(("lib", "package")))
        if name in _COMMANDS and not is_import:
            return []
        is_module = "." not in name or (is_import and not name.startswith("*"))
        return [("importing" if is_module else "using", name)] if name else []

    def _dotted(self, name: str, is_call: bool, is_module: bool) -> str:
        top, _, rest = name.partition(".")
        if name in _TYPING or name in _BUILTINS:
            return f"typing.{name}" if name in _TYPING else f"builtins.{name}"
        if hasattr(builtins, top):
            return ""
        if top == "datetime" and rest in set(dir(datetime.datetime)) - set(dir(datetime)):
            return f"datetime.{name}"
        if self.is_library(top):
            return name
        if rest and self.modules(name, ""):
            return ""
        is_class = bool(re.fullmatch(r"(?:[A-Z]+[a-z\d]+){2,}", top))
        is_function = is_call and name.islower() and ("_" in name.strip("_") or name == "utcnow")
        if is_class or (self.is_own(name) if rest else is_function):
            return f"*.{name}"
        return name if is_module and name.islower() else ""

    def is_own(self, name: str) -> bool:
        """Tell whether a dotted name is one of the project's modules, or is defined in one."""
        module, _, member = name.rpartition(".")
        defining = re.compile(rf"^(?:(?:async )?def |class |from .* )?{member}\b".encode(), re.M)
        files = (x[1:] + "__init__.py" * x.endswith("/") for x in self.modules(module, ""))
        return any(self.modules(name, "")) or any(
            defining.search(self.tree.searchable(x)) for x in files
        )

    @memoized
    def is_library(self, word: str) -> bool:
        """Tell whether a name is imported from outside the project, and not from one of its own."""
        if word in sys.stdlib_module_names:
            return not any(x.endswith("/") for x in self.modules(word, ""))
        return self.is_package(word)

    def is_package(self, word: str) -> bool:
        """Tell whether it is a third party's: the manifests have it, or everyone knows it."""
        if not (word.isidentifier() and word.islower()) or word in sys.stdlib_module_names:
            return False
        return self.is_known(word) or (word in self._declared and not self.modules(word, ""))

    def is_known(self, word: str) -> bool:
        """Tell whether the prompt reader takes a word for a package, whatever the project."""
        nothing = Tree({})
        known = Names(Mentions("", "", nothing), nothing).within(Sentence(word, 0))
        return any(name.form == "package" for name in known)

    @cached_property
    def _declared(self) -> set[str]:
        text = "\n".join(self.tree.text(name) or "" for name in _MANIFESTS).replace("-", "_")
        pattern = r'^name = "(\w+)"|^\s*"?(\w+)(?:\[[\w,]+\])? ?[<>=~]=|^(\w+) = "[\^~]'
        return {"".join(groups).lower() for groups in re.findall(pattern, text, re.M)}

    @cached_property
    def _code_paths(self) -> list[str]:
        return list(filter(self.is_code, self.tree))


def without(globs: Sequence[str]) -> tuple[str, ...]:
    """Negate globs. One for files outranks one for a folder, so a folder's files are named too."""
    inside = (re.sub("^(?!/)", "**/", f"{x}**") for x in globs if x.endswith("/"))
    return tuple(f"!{glob}" for glob in (*globs, *inside))
