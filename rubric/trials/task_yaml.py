"""YAML that remembers its lines, so that a complaint about a value can point at it."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from rubric.model.errors import RubricError
from rubric.sources.settings import one_of

LARGEST_FILE = 2_000_000


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise RubricError(f"{file} is larger than {LARGEST_FILE:,} bytes")
        return file.read_text("utf-8-sig")
    except OSError as error:
        raise RubricError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeError as error:
        raise RubricError(f"{file} is not UTF-8 text; save it as UTF-8") from error


@dataclass(frozen=True)
class Value:
    """A value in a file. The reader names its type, so `id: 010` and `check: true` are text."""

    file: Path
    node: yaml.Node
    key: str = ""

    @classmethod
    def load(cls, file: Path) -> "Value":
        try:
            node = yaml.compose(read_text(file), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            cause = ", ".join(filter(None, (error.context, error.problem)))
            raise RubricError(f"{file}{line}: not valid YAML: {cause}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise RubricError(f"{file}: not valid YAML: {str(error).splitlines()[0]}") from error
        if node is None:
            raise RubricError(f"{file} is empty")
        return cls(file, node)

    def error(self, cause: str) -> RubricError:
        key = f", `{self.key}`" if self.key else ""
        return RubricError(f"{self.file}, line {self.node.start_mark.line + 1}{key}: {cause}")

    def table(
        self, keys: Collection[str] | None = None, required: Collection[str] = ()
    ) -> dict[str, "Value"]:
        """Return a mapping's entries. If `keys` are given, no others may be there."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("must be a mapping of keys to values")
        own = [Value(self.file, key, self.key) for key, _ in self.node.value]
        seen = set()
        for key in own:
            if key.text() in seen:
                raise key.error(f"the key `{key.text()}` is there twice")
            seen.add(key.text())
        merged = yaml.MappingNode(self.node.tag, list(self.node.value))
        try:
            yaml.SafeLoader("").flatten_mapping(merged)
        except (yaml.YAMLError, RecursionError) as error:
            raise self.error("`<<` must merge other mappings") from error
        entries = {}
        for key_node, node in merged.value:
            key = Value(self.file, key_node, self.key)
            name = key.text() if keys is None else key.choice(keys, "key")
            entries[name] = Value(self.file, node, f"{self.key}.{name}".lstrip("."))
        if missing := [name for name in required if name not in entries]:
            raise self.error(f"the key `{missing[0]}` is missing")
        return entries

    def items(self) -> list["Value"]:
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error("must be a list")
        return [Value(self.file, x, f"{self.key}[{n}]") for n, x in enumerate(self.node.value)]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("must be text; put it in quotes if it has brackets or a colon")
        if self.node.tag.endswith(":null") or not self.node.value.strip():
            raise self.error("is empty")
        return str(self.node.value).strip()

    def texts(self) -> tuple[str, ...]:
        """Return a list of texts. One may stand for a list of one."""
        items = [self] if isinstance(self.node, yaml.ScalarNode) else self.items()
        return tuple(item.text() for item in items)

    def choice(self, choices: Collection[str], what: str = "value") -> str:
        text = self.text()
        try:
            return one_of(text.replace("-", "_"), choices, what)
        except RubricError as error:
            raise self.error(str(error)) from error

    def flag(self) -> bool:
        if not self.node.tag.endswith(":bool"):
            raise self.error("must be true or false")
        return self.text().lower() in ("true", "yes", "on")

    def number(self) -> float:
        try:
            number = float(self.text())
        except ValueError:
            number = math.nan
        if not 0 < number < math.inf:
            raise self.error(f"must be a number above 0, not {self.text()!r}")
        return number

    def count(self) -> int:
        if not self.number().is_integer():
            raise self.error(f"must be a whole number, not {self.text()!r}")
        return int(self.number())
