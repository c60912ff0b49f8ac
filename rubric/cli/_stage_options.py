"""The options that turn on the test stage."""

from typing import TYPE_CHECKING, Any

from rubric.cli._shared import options

if TYPE_CHECKING:
    from rubric.stages.protocol import Stage

stage_options = options()


def stages_from(given: dict[str, Any]) -> "list[Stage]":
    return []
