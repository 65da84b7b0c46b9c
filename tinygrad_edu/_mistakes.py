"""The warning for code that runs, but cannot be what was meant."""

from ._errors import warn


class MistakeWarning(UserWarning):
    """A common beginner's mistake, with how to mend it."""


def point_out(message: str) -> None:
    warn(message, MistakeWarning)
