"""The files, definitions and packages that a sentence names, as the trees confirm them."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from rubric.change.roles import is_test_path
from rubric.model.patterns import regex
from rubric.model.tree import Tree, has_python_suffix, has_typescript_suffix
from rubric.task.mentions import Mentions, looks_like_code
from rubric.task.sentences import Sentence
from rubric.task.stance.tokens import ROUTE_FOLDER, Token

TESTS = (
    *("tests/", "test/", "test_*.py", "*_test.py", "tests.py", "conftest.py"),
    *("*.test.*", "*.spec.*", "__tests__/", "__mocks__/", "__snapshots__/", "*.test-d.ts"),
)
DOCS = ("docs/", "*.md", "*.rst")
# A form, the words for it, and the globs that it stands for.
_GROUPS = (
    (
        "product",
        r"(?:production|prod|application|non-test) (?:code|files?)|code under test",
        ("*", *(f"!{glob}" for glob in (*TESTS, *DOCS))),
    ),
    (
        "tests",
        r"(?:unit )?(?:tests?(?: (?:files?|suite|code|cases?|folder|dir\w*))?|specs"
        r"|spec files?|(?<=its )spec)",
        TESTS,
    ),
    ("docs", r"docs|documentation|readme|changelog|release notes?", DOCS),
    ("path", r"(?:ci|github actions?) (?:config\w*|workflows?|files?)", (".github/workflows/",)),
    ("path", r"lock ?files?", ("*.lock", "package-lock.json", "pnpm-lock.yaml")),
)
_GROUP = regex(
    "|".join(rf"(?<![\w./`-])({words})(?![\w/`-]|\.\w)" for _, words, _ in _GROUPS), re.I
)
_PLACE = r"file|module|folder|dir(?:ectory)?|(?:sub)?package|layer|app|code|side"
_DEFINITION = r"function|func|method|class|constant|helper|component|hook|enum"
_LIBRARY = r"library|lib"
_LABEL = rf"{_PLACE}|{_DEFINITION}|{_LIBRARY}"
_LABEL_AFTER = regex(rf" ({_LABEL})(?:e?s)?\b(?![./]\w)", re.I)
_LABEL_BEFORE = regex(
    rf"\b(?:({_LABEL})|(?:anything|everything|files?|code|stuff|tests|modules)"
    r" (?:in|inside|under|within)(?: the)?) $",
    re.I,
)
_PRONOUN = regex(
    rf"\b(?:(?:this|that|those|these|the new) (?:{_PLACE}|{_DEFINITION}|one|two)(?:e?s)?"
    r"|it|they|them|there|those|that(?= alone| only|\W*$))\b(?!'(?!s|re))",
    re.I,
)
_ARTICLE = regex(r"\b(?:the|an?|any) $")
_IMPORTING = regex(r"\bimport(?:ing|s)?(?: of| from)? $")
_NEW_PATH = regex(r"[\w./-]+\.(?:pyi?|toml|cfg|ini|txt|md|rst|ya?ml|json|html|[cm]?[jt]sx?)")
_IMPORT = regex(r"^[ \t]*(?:from|import) +([A-Za-z]\w*)", re.M)
_SPECIFIER = regex(r"""(?:\bfrom|\bimport|\brequire) ?\(?["'](?:node:)?(\w[\w.-]*)([^"']*)""")
_ROUTE_FOLDER = regex(ROUTE_FOLDER)
_MOST_FILES = 5
# Modules of the standard library, but "do not rely on locale" is hardly about an import.
_PLAIN_WORDS = {
    *("array", "calendar", "code", "copy", "email", "keyword", "locale", "numbers", "operator"),
    *("platform", "profile", "queue", "resource", "secrets", "select", "signal", "site", "string"),
    *("time", "token", "trace", "types", "warnings", "random", "parser", "backoff"),
    "logging",
}
# A project need not have these yet.
_WELL_KNOWN = {
    *("aiohttp", "attrs", "boto3", "click", "dateutil", "django", "flask", "httpx", "lxml"),
    *("numpy", "pandas", "pydantic", "pytz", "requests", "scipy", "sqlalchemy", "stamina"),
    *("tenacity", "torch", "urllib3", "yaml", "beautifulsoup4", "bs4", "fastapi", "matplotlib"),
    *("pillow", "pyyaml", "sklearn"),
}
NODE_PACKAGES = {
    *("axios", "child_process", "dayjs", "fs", "jquery", "lodash", "lodash-es", "moment"),
    *("node-fetch", "ramda", "underscore", "yup", "zod"),
}


def is_alias(word: str) -> bool:
    """Tell whether a word can only be a specifier, as `@/db`, `@shop/db` and `node:fs` are."""
    return bool(re.match(r"(?:@[\w.-]*|~)/\w|#[a-z][\w-]*/|node:\w", word))


class Name(NamedTuple):
    form: str
    """`path`, `module`, `symbol`, `package`, `new`, `pronoun`, a group such as `tests`, or `word`
    for an ordinary word that is also the name of something."""
    start: int
    end: int
    paths: tuple[str, ...] = ()
    """Globs. Beside a symbol, they are the file that is given for it."""
    symbols: tuple[str, ...] = ()
    module: str = ""
    """The name under which it is imported."""


class Names:
    def __init__(self, mentions: Mentions, modified: Tree) -> None:
        self.mentions = mentions
        self._modified = modified

    def within(self, sentence: Sentence) -> Iterator[Name]:
        """Yield every candidate. Of two that overlap, the earlier is the better."""
        text, tokens = sentence.text, sentence.tokens
        names = [name for token in tokens if (name := self._name(token, text))]
        for name, home in zip(names, [*names[1:], None], strict=False):
            if home and name.symbols and home.paths and not home.symbols:
                is_home = re.fullmatch(" (?:in|of|from) (?:the )?", text[name.end : home.start])
                name = name._replace(end=home.end, paths=home.paths) if is_home else name
            yield name
        for match in _GROUP.finditer(text):
            form, _, globs = _GROUPS[(match.lastindex or 1) - 1]
            own = self.mentions.called(match[0]) if match[0].lower()[0] in "rc" else []
            yield Name(form, *match.span(), tuple(f"/{path}" for path in own) or globs)
        starts = {token.start for token in tokens if " " not in token.word}
        for match in _PRONOUN.finditer(text):
            if match.start() in starts:
                yield Name("pronoun", *match.span())

    def _name(self, token: Token, text: str) -> Name | None:
        written = text[token.start : token.end]
        bare = re.split(r"(?<!/)\(", written.strip("`'\""))[0]
        if is_alias(bare) and not self.mentions.paths(bare):
            return Name("package", token.start, token.end, module=bare.removesuffix("/*"))
        plain = _ROUTE_FOLDER.sub("/", bare)
        if not re.fullmatch(r"[\w.*/\\:-]*[\w*/]", plain) or _GROUP.fullmatch(written):
            return None
        after = _LABEL_AFTER.match(text, token.end)
        before = _LABEL_BEFORE.search(text, max(0, token.start - 30), token.start)
        label = ((after and after[1]) or (before and before[1]) or "").lower()
        is_marked = bare != written or looks_like_code(bare) or "/" in bare or "*" in bare
        if token.part not in ("word", "word-ed", "word-ing", "name") and not (after or is_marked):
            # It is a word of the order itself, unless the tree has a definition of that name.
            is_noun = token.part in ("filler", "aspect", "stuff") and self.mentions.homes(bare)
            if not is_noun:
                return None
        lead = text[max(0, token.start - 30) : token.start].lower()
        is_imported = token.part != "this" and bool(_IMPORTING.search(lead))
        name = self._resolved(bare, label, is_marked or bool(label), is_imported, lead)
        start = before.start() if before else token.start
        return name and name._replace(start=start, end=after.end() if after else token.end)

    def _resolved(
        self, word: str, label: str, is_marked: bool, is_imported: bool, lead: str
    ) -> Name | None:
        mentions = self.mentions
        if "*" in word:
            folder = word.rstrip("*")
            module = folder if folder.endswith("/") and mentions.scripts(folder) else ""
            return Name("path", 0, 0, (word,), module=module) if re.search(r"[./]", word) else None
        # Alone, a path is more often something to edit than something to import.
        form = "module" if is_imported else "path"
        if files := mentions.paths(word) or (mentions.folders(word) if "/" in word else []):
            return self._place(form, files)
        if re.search("[./-]", word) and word in self._specifiers and not mentions.scripts(word):
            return Name("package", 0, 0, module=word)
        if "/" in word and (files := mentions.scripts(re.sub(r"^[./]+|\.[cm]?js$", "", word))):
            return self._place(form, files)
        if _NEW_PATH.fullmatch(_ROUTE_FOLDER.sub("/", word)):
            module = mentions.module_name(word) if _is_code(word) else ""
            return Name("new", 0, 0, (word,), module=module)
        is_place = bool(re.fullmatch(f"{_PLACE}|{_LIBRARY}", label)) or is_imported
        files = mentions.modules(word) or ([] if "." in word else mentions.called(word))
        is_own = bool(files) and word.lower() not in _WELL_KNOWN
        if self._is_package(word, is_marked or is_imported) and not (is_own and label):
            return Name("package", 0, 0, module=word.lower())
        symbols = [] if is_place else mentions.symbols_in(f"`{word.rpartition(':')[2]}`")
        # "The parser" may be a part of the program, and not the one function of that name.
        is_noun = not is_marked and word.islower() and _ARTICLE.search(lead)
        if symbols and not is_noun and not (is_own and not is_marked):
            is_plain = not is_marked and word.islower()
            return Name("word" if is_plain else "symbol", 0, 0, symbols=tuple(symbols))
        if files and (is_marked or len(files) <= _MOST_FILES):
            return self._place("module" if is_marked or is_imported else "word", files)
        is_new = re.fullmatch(r"[a-z_]\w*(?:\.\w+)+", word) and word not in ("e.g", "i.e")
        is_library = (
            label in ("library", "lib") and re.search(r"\bthe $", lead) and word != "standard"
        )
        if is_new or ((is_imported or is_library) and word.isidentifier()):
            return Name("package", 0, 0, module=word)
        return None

    def _place(self, form: str, files: list[str]) -> Name:
        modules = [path for path in files if _is_code(path) or path.endswith("/")]
        if len(modules) > 1:
            # Tests often mirror the code's layout, and are named after it.
            is_scripts = all(self.mentions.module_name(path) == path for path in modules)
            modules = [x for x in modules if not (is_scripts and is_test_path(x))]
        module = self.mentions.module_name(modules[0]) if len(modules) == 1 else ""
        return Name(form, 0, 0, tuple(f"/{path}" for path in files), module=module)

    def _is_package(self, word: str, is_marked: bool) -> bool:
        top = word.lower()
        if top == "this" or (top in _PLAIN_WORDS and not is_marked):
            return False
        is_known = top in _WELL_KNOWN or top in sys.stdlib_module_names
        is_imported = top in self._imported or top in self._specifiers
        return is_known or (is_imported and not self.mentions.modules(top))

    @cached_property
    def _specifiers(self) -> set[str]:
        """The packages that the changed TypeScript imports, and the parts of them."""
        found = _SPECIFIER.findall(self._changed(has_typescript_suffix))
        return {x for top, rest in found for x in (top, top + rest, top.removesuffix("-es"))}

    @cached_property
    def _imported(self) -> set[str]:
        """What the changed files import. A ban on anything else could not be broken."""
        return {name.lower() for name in _IMPORT.findall(self._changed(has_python_suffix))}

    def _changed(self, is_wanted: Callable[[str], bool]) -> str:
        original, modified = self.mentions.tree, self._modified
        paths = (x for x in modified if is_wanted(x) and modified[x] is not original.get(x))
        return "\n".join(modified.text(path) or "" for path in paths)


def _is_code(path: str) -> bool:
    return has_python_suffix(path) or has_typescript_suffix(path)
