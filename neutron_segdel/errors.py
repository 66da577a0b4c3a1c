"""Exit statuses, and the error that the command reports in words."""

HOLDS = 0
BROKEN = 1
COULD_NOT_TELL = 2


class SegdelError(Exception):
    """The command cannot go on. The message gives cause and remedy."""
