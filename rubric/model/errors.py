"""The exceptions that callers of rubric can meet."""


class RubricError(Exception):
    """The input cannot be scored. The message names the cause."""


class PatchError(RubricError):
    """A diff or a model's reply cannot be read, or does not apply."""


class TimeLimitError(RubricError):
    """The call ran past its `timeout`."""


class CannotCheckError(Exception):
    """A tool that a rule needs has failed. It never leaves `score()`: the report is incomplete."""
