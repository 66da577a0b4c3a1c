"""Exit statuses, and the error that the command reports in words."""

import traceback

HOLDS = 0
BROKEN = 1
COULD_NOT_TELL = 2


class SegdelError(Exception):
    """The command cannot go on. The message gives cause and remedy."""


def _describe(error: Exception) -> str:
    if isinstance(error, SegdelError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (f'unexpected {type(error).__name__}: {error} (at '
            f'{frame.filename}:{frame.lineno}); please report this')


def _could_not_tell(bisect: bool) -> int:
    """On 125, "git bisect run" skips the commit."""
    return 125 if bisect else COULD_NOT_TELL
