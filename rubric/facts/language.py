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
    """A rule names the provider that it needs. Where that is None, the file is unchecked."""

    name: str
    definitions: Callable[[Side, str], Definitions | None] | None = None
    """Of a changed file, or None if it does not parse."""
    imports: Callable[[Side], Imports] | None = None
    exports: Callable[[Side, Sequence[str]], Snapshot] | None = None
    """The public names of the whole tree, or of these packages."""
    retries: Callable[[Side], Sequence[Retry[Any]]] | None = None
    """Those that the patch can bear on."""
    without_retries: Callable[[Side], Sequence[str] | None] | None = None
    """The changed files of the product's code, or None if the patch may retry in one."""
    tests: Callable[[Side, str], Mapping[str, TestCase] | None] | None = None
    """The tests and helpers of a changed file by name, or None if it does not parse."""
