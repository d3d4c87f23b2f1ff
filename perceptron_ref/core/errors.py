"""Every error and warning that the package raises on purpose."""

from __future__ import annotations


class PerceptronError(Exception):
    """The base of all errors of this package."""


class InputError(PerceptronError, ValueError):
    """Data or an option cannot be used. The message names the place and the cure."""


class InputTypeError(InputError, TypeError):
    """An input is the wrong kind of object, such as text in X."""


class FileFormatError(InputError):
    """A data file is malformed or ambiguous."""


class ModelFileError(InputError):
    """A model file is damaged, foreign, or from a newer release."""


class NumericOverflowError(InputError, OverflowError):
    """A score or a weight left the range of float64."""


class NotFittedError(PerceptronError, ValueError, AttributeError):
    """A model was used before it was trained."""


class BackendError(PerceptronError, RuntimeError):
    """The requested backend does not work here."""


class MissingExtraError(PerceptronError, ImportError):
    """A feature needs a package that is not installed."""


class ConvergenceWarning(UserWarning):
    """The last pass still made updates."""


class DataConversionWarning(UserWarning):
    """An input had an unusual shape and was reshaped."""


class NotFinite(Exception):
    """A backend met a score that is not finite. Its caller finds out why and words the error."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row


def brief(value: object, limit: int = 60) -> str:
    """A repr that fits in a one-line message."""
    try:
        text = " ".join(repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        text = "a huge number"
    return text if len(text) <= limit else text[: limit - 3] + "..."
