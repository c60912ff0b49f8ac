"""The files, modules and definitions of a tree that a prompt names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rubric.change.roles import is_test_path
from rubric.change.word_index import Vocabulary, WordIndex
from rubric.host.cache import Cache
from rubric.model.context import Memo, memoized
from rubric.model.patterns import regex
from rubric.model.tree import Tree, has_python_suffix, has_typescript_suffix
from rubric.task.stance.clauses import VERBS
from rubric.task.stance.tokens import ROUTE_FOLDER, tokens_of

_PATH = regex(rf"(?:{ROUTE_FOLDER}|[\w.\-/\\])+")
_NAME = regex(r"(?<![\w/\\])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
# Each starts with a literal, which makes a search quick.
_DEFINED = tuple(
    map(re.compile, (rb"def (\w+)[(\[]", rb"class (\w+)[(:\[]", rb"\n(\w{3,})(?: = |: \S+ = )"))
)
_DECLARED = tuple(
    re.compile(pattern.encode())
    for pattern in (
        *(r"function\*? (\w+) ?[(<]", r"class (\w+)[ <]", r"exports\.(\w+) = "),
        r"\n(?:export )?(?:const|let|var|interface|type|enum) (\w{3,})\b",
        r"\n(?:  |    |\t)(?:[a-z]+ )*+#?(\w+)(?:<.*>)?"
        r"(?:\(\n|\([^'\"`\n]*\)(?::.*)? \{| = (?:async )?\()",
    )
)
_FILE_SUFFIX = regex(r"\.(?:pyi?|toml|cfg|ini|txt|md|rst|ya?ml|json|html|[cm]?[jt]sx?)$")
_CAMEL_CASE = regex(r"[a-z]{2,}(?:[A-Z][a-z]+)+")
_ARTICLES = ("a", "an", "the", "this", "that", "each", "every", "its", "their", "any")
_MARKS = ("(", " function", " method", " class")
_MOST_SYMBOLS = 50
_LONGEST_OPENING = 500
# In a tree with more files, nearly every ordinary word is the name of something.
_SMALL_TREE = 150


def looks_like_code(word: str) -> bool:
    return "_" in word or "." in word or (word[1:] != word[1:].lower() and not word.isupper())


def _is_prose(word: str, before: str) -> bool:
    """Tell whether a word is used as a noun or a verb, as in "the total" and "and add"."""
    previous = "".join(before.lower().split()[-1:])
    if previous in _ARTICLES:
        return word.islower()
    return previous in ("", "so", "and", "to") and word.islower() and _is_verb(word)


def _folders_of(paths: Iterable[str]) -> set[str]:
    homes = {path.rpartition("/")[0] + "/" for path in paths if "/" in path}
    return {home[: slash.end()] for home in homes for slash in re.finditer("/", home)}


def _is_verb(word: str) -> bool:
    return any(token.part in VERBS for token in tokens_of(word))


def _names(patterns: tuple[re.Pattern[bytes], ...]) -> Vocabulary:
    """A name that a file defines in more ways than one is also listed as `name:again`."""

    def defined_in(text: bytes) -> set[bytes]:
        ways = Counter(name for x in patterns for name in set(x.findall(b"\n" + text)))
        return {*ways, *(name + b":again" for name, count in ways.items() if count > 1)}

    return Vocabulary(f"names by {[x.pattern for x in patterns]}", defined_in)


class Mentions:
    def __init__(
        self,
        prompt: str,
        opening: str,
        tree: Tree,
        *,
        scripts: bool = False,
        cache: Path | None = None,
    ) -> None:
        """With `scripts`, TypeScript's and JavaScript's definitions count too."""
        self._reads_scripts = scripts
        self._cache = Cache(cache) if cache else None
        self.memo: Memo = {}
        self.prompt = prompt
        self.tree = tree
        self._opening = opening[:_LONGEST_OPENING]

    @cached_property
    def files(self) -> list[str]:
        return self.files_in(self.prompt)

    @cached_property
    def symbols(self) -> list[str]:
        """What the tree defines, and new names too if the opening sentence has them."""
        new = [
            name
            for name in _NAME.findall(self._opening)
            if "_" in name or (self._reads_scripts and _CAMEL_CASE.fullmatch(name))
            if name.isidentifier() and not self.modules(name)
            if not re.search(rf"{name}[./]\w", self._opening)
        ]
        found = [*self.symbols_in(self._opening), *new, *self.symbols_in(self.prompt, plain=False)]
        return list(dict.fromkeys(found))[:_MOST_SYMBOLS]

    def files_in(self, text: str) -> list[str]:
        words = dict.fromkeys(word.rstrip(".") for word in _PATH.findall(text))
        found = (self.paths(word) for word in words if "." in word or "/" in word)
        return list(dict.fromkeys(paths[0] for paths in found if len(paths) == 1))

    def symbols_in(self, text: str, *, plain: bool = True) -> list[str]:
        """With `plain`, an ordinary word counts too, if just one definition has that name."""
        found = []
        for match in _NAME.finditer(text):
            word, (start, end) = match[0], match.span()
            *owners, name = word.split(".")
            if _FILE_SUFFIX.search(word):
                continue
            before = text[max(0, start - 10) : start]
            marked = before.endswith(("`", ", in ")) or text.startswith(_MARKS, end)
            is_code = marked or (looks_like_code(word) and len(name) > 2)
            may_be_plain = plain and (start == 0 or len(self.tree) <= _SMALL_TREE)
            if not (is_code or may_be_plain) or not (homes := self.homes(name)):
                continue
            if is_code or (len(homes) == 1 and not _is_prose(name, before)):
                owned = owners and owners[-1][0].isupper() and self.homes(owners[-1])
                found.append(f"{owners[-1]}.{name}" if owned else name)
        return list(dict.fromkeys(found))

    def paths(self, written: str) -> list[str]:
        """Return the files that a path may mean. It may be cut short, or be from a traceback."""
        path = written.replace("\\", "/").removeprefix("./")
        if path in self.tree:
            return [path]
        return [
            known
            for known in self._by_name.get(path.rpartition("/")[2], ())
            if f"/{known}".endswith(f"/{path}")
            or ("/" in known and path.endswith(f"/{known.removeprefix('src/')}"))
            or (path.endswith(f"/{known}") and "/lib/python" not in path)
        ]

    def folders(self, written: str) -> list[str]:
        """Return the folders, each with its final slash, that a path may mean."""
        wanted = f"/{written.removeprefix('./').strip('/')}/"
        named = self._by_name.get(f"{wanted.split('/')[-2]}/", ())
        found = [folder for folder in named if f"/{folder}".endswith(wanted)]
        return [wanted[1:]] if wanted[1:] in found else sorted(found)

    def modules(self, name: str) -> list[str]:
        """Return the files and package folders that a module's name, whole or not, may mean."""
        stem = name.replace(".", "/")
        packages = [folder for folder in self.folders(stem) if folder in self._python_folders]
        return [*self.paths(f"{stem}.py"), *packages]

    def scripts(self, name: str) -> list[str]:
        """Return the files and folders of TypeScript that a path without its suffix may mean."""
        files = (x for suffix in ("ts", "tsx", "js", "jsx") for x in self.paths(f"{name}.{suffix}"))
        return [*files, *(x for x in self.folders(name) if x in self._script_folders)]

    def called(self, word: str) -> list[str]:
        """Return the files and folders that an ordinary word, such as "billing", may mean."""
        stem = word.lower()
        return self._by_stem.get(stem) or self._by_stem.get(f"{stem}s", [])

    def module_name(self, path: str) -> str:
        """A module of TypeScript goes by its path."""
        is_folder = path in self._script_folders and path not in self._python_folders
        if is_folder or has_typescript_suffix(path):
            return path
        parts = path.removesuffix(".py").removesuffix("__init__").strip("/").split("/")
        for depth in range(len(parts)):
            if "/".join([*parts[: depth + 1], "__init__.py"]) in self.tree:
                return ".".join(parts[depth if parts[0] != "src" else 1 :])
        return ".".join(parts[parts[0] == "src" :])

    @memoized
    def homes(self, name: str) -> list[str]:
        """Return the file of each definition that has this name, if it is a word of the prompt."""
        if name not in self._words:
            return []
        return sorted(
            path
            for index in self._indexes
            for path in index.files_with(name)
            for _ in range(1 + index.has_part(path, f" {name}:again "))
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Files by their name, and folders by their name with its final slash."""
        paths = defaultdict(list)
        for path in self.tree:
            paths[path.rpartition("/")[2]].append(path)
        for folder in sorted(self.tree.paths.folders - {""}):
            paths[f"{folder.split('/')[-2]}/"].append(folder)
        return paths

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for name, found in self._by_name.items():
            paths[name.rstrip("/").partition(".")[0].lower()] += found
        return paths

    @cached_property
    def _python_folders(self) -> set[str]:
        return _folders_of(filter(has_python_suffix, self.tree))

    @cached_property
    def _script_folders(self) -> set[str]:
        return _folders_of(filter(has_typescript_suffix, self.tree))

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"\w+", self.prompt))

    @cached_property
    def _indexes(self) -> list[WordIndex]:
        """For each language, the names that its files define."""
        tree = self.tree
        scripts = filter(tree.is_typescript, tree) if self._reads_scripts else ()
        own = (x for x in scripts if not (is_test_path(x) or x.startswith("dist/")))
        return [
            WordIndex({x: tree[x] for x in paths}, tree.searchable, self._cache, _names(patterns))
            for paths, patterns in ((tree.python_paths, _DEFINED), (own, _DECLARED))
        ]
