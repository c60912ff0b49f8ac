"""The seam between a programming language and the rules that are written once for all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rubric.facts.definitions import Definitions
from rubric.facts.imports import Imports
from rubric.facts.retries import Retry
from rubric.facts.symbols import Snapshot
from rubric.facts.tests import TestCase
from rubric.model.context import Side


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    """What a language says of its files. Each provider takes one side of the change."""

    name: str
    definitions: Callable[[Side, str], Definitions | None]
    """Of a changed file, or None if it does not parse."""
    imports: Callable[[Side], Imports]
    exports: Callable[[Side, Sequence[str]], Snapshot]
    """The public names of the whole tree, or of these packages."""
    retries: Callable[[Side], Sequence[Retry[Any]]]
    """Those that the patch can bear on."""
    without_retries: Callable[[Side], Sequence[str] | None]
    """The changed files of the product's code, or None if the patch may retry in one."""
    tests: Callable[[Side, str], Mapping[str, TestCase] | None]
    """The tests and helpers of a changed file by name, or None if it does not parse."""
