"""What the words of a ban stand for in TypeScript and JavaScript."""

import re
from functools import cached_property

from rubric.model.tree import has_typescript_suffix
from rubric.task.names import NODE_PACKAGES, is_alias
from rubric.task.standing.order import Deed
from rubric.task.standing.subjects import NOT_PRODUCT, Subjects, without
from rubric.task.standing.wording import Item, Verb

_SUPPRESSION = re.compile(
    r"(?:/[/*] ?)?(?:@?(ts-(?:ignore|expect-error|nocheck))|((?:es|ox)lint-disable[a-z-]*"
    r"|(?:biome|prettier)-ignore|(?:istanbul|[cv]8) ignore))(?: ?\*/)?"
)
_IMPORT = re.compile(r"""(?:import (?:.+ from )?|require\()['"]([^'"]+)['"]\)?;?""")
_SPECIFIER = re.compile(r"(?:node:|@[\w.-]+/)?[a-z][\w.-]*(?:/[\w.-]+)*")
_NAME = re.compile(r"([A-Za-z_$][\w$]*(?:\.[\w$]+)*)(?:\.\*)?(\((?:\.\.\.|…)?\))?")
_FILE = re.compile(r"\.(?:[cm]?[jt]sx?|json|ya?ml|md|css|lock)$")
_GLOBALS = {"eval", "fetch", "alert", "confirm", "setTimeout", "setInterval", "XMLHttpRequest"}
_OBJECTS = {"console", "process", "Date", "Math", "JSON", "Object", "Buffer", "document", "window"}
_OBJECTS |= {"localStorage", "sessionStorage"}
_COMMANDS = {"npm", "pnpm", "yarn", "bun", "npx", "node", "tsc", "tsx", "ts-node", "typescript"}
_COMMANDS |= {"eslint", "prettier", "biome", "jest", "vitest", "mocha", "vite", "webpack", "next"}
_CONSTRUCTS = {
    "default exports": r"default exports?|export default",
    "wildcard exports": r"(?:wildcard|star) (?:re-?)?exports?|export \*(?: from)?",
    "wildcard imports": r"(?:wildcard|star|namespace) imports?|import \*(?: as(?: \w+)?)?",
    "relative imports": r"relative imports?",
    "dynamic imports": r"dynamic imports?|(?:await )?import\((?:\.\.\.)?\)",
    "require calls": r"`require(?:\((?:\.\.\.)?\))?(?: calls?| statements?)?",
    "var declarations": r"`?var(?: declarations?)?",
    "enum declarations": r"`?(?:typescript )?enums?(?: types?)?",
    "non-null assertions": r"non-null assertions?",
    "type assertions": r"type (?:assertion|cast)s?",
}
_NOT_FOR_PRODUCT = ("*.config.*", "*.stories.*", "e2e/")


class ScriptSubjects(Subjects):
    language = "TypeScript"
    is_code = staticmethod(has_typescript_suffix)
    other_languages = re.compile(r"\b(?:python|django|rust|golang|java|kotlin|swift|dart)\b", re.I)

    def product(self) -> tuple[str, ...]:
        return ("*", *without((*NOT_PRODUCT, *_NOT_FOR_PRODUCT)))

    def named_modules(self, written: str, folder: str) -> list[str]:
        path = re.sub("^[@~]/", "", written)
        found = self.paths(path, folder) or self.paths(path, "")
        return found or [f"/{x}" for x in self._mentions.scripts(path)]

    def construct(self, written: str, item: Item, folder: str) -> str:
        words = f"{written} {item.label}".strip().lower()
        spellings = [words, *[f"`{words}"] * (written != item.word)]
        known = (k for k, v in _CONSTRUCTS.items() if any(re.fullmatch(v, x) for x in spellings))
        name = next(known, "")
        is_also_python = name in ("relative imports", "wildcard imports", "enum declarations")
        return "" if is_also_python and not self.is_main(folder) else name

    def banned(self, written: str, verb: Verb, label: str, folder: str) -> list[tuple[Deed, str]]:
        if comment := _SUPPRESSION.fullmatch(written):
            return [("suppressing", comment[2] or f"@{comment[1]}")]
        if written in ("any", ": any", "as any"):
            return [("using", written.removeprefix(": "))]
        if statement := _IMPORT.fullmatch(written):
            is_whole = written.startswith("require") and self.is_package(statement[1])
            return [("importing", statement[1])] * is_whole
        is_import = verb == "import" or label.startswith("import")
        if verb == "add" and not written.startswith("console."):
            return []
        if is_import and not self.is_library(written):
            own = [path for path in self.modules(written, folder) if "*" not in path]
            if own or is_alias(written):
                return [("importing", path) for path in own or [written.removesuffix("/*")]]
        if self.is_library(written) and (is_import or written not in _COMMANDS):
            return [("importing", written.removeprefix("node:"))]
        if not (match := _NAME.fullmatch(written)) or _FILE.search(written):
            return []
        name, top = match[1], match[1].partition(".")[0]
        if name in _GLOBALS or top in _OBJECTS or (top != name and self.is_library(top.lower())):
            return [("using", name)]
        is_function = (verb == "call" or match[2]) and re.fullmatch(r"[a-z]+(?:[A-Z]\w*)+", name)
        return [("using", f"*.{name}")] if is_function else []

    def is_own(self, name: str) -> bool:
        return False

    def is_library(self, word: str) -> bool:
        name = "/".join(word.split("/")[: 1 + word.startswith("@")])
        is_known = name in NODE_PACKAGES or name in self._declared or name.startswith("node:")
        return is_known and bool(_SPECIFIER.fullmatch(word))

    def is_package(self, word: str) -> bool:
        return self.is_library(word)

    @cached_property
    def _declared(self) -> set[str]:
        paths = (x for x in self.tree if x.endswith("package.json") and "node_modules/" not in x)
        text = "".join(self.tree.text(path) or "" for path in paths)
        sections = "".join(re.findall(r'ependencies"\s*:\s*\{([^}]*)', text))
        return set(re.findall(r'"([^"]+)"\s*:', sections))
