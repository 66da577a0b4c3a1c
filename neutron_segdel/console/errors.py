"""Exit statuses, and the error that the command reports in words."""

import errno
import os
import select
import signal
import sys
import traceback
from typing import Callable

HOLDS = 0
BROKEN = 1
COULD_NOT_TELL = 2


class SegdelError(Exception):
    """The command cannot go on. The message gives cause and remedy."""


def describe(error: Exception) -> str:
    if isinstance(error, SegdelError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        where = f' that has {error.filename}' if error.filename else ''
        return (f'the disk{where} is full; free some space, or set '
                'SEGDEL_CACHE_DIR to a folder on another')
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (f'unexpected {type(error).__name__}: {error} (at '
            f'{frame.filename}:{frame.lineno}); please report this')


def could_not_tell(bisect: bool) -> int:
    """On 125, "git bisect run" skips the commit."""
    return 125 if bisect else COULD_NOT_TELL


def exit_status(command: Callable[[], int],
                on_error: Callable[[], int] = lambda: COULD_NOT_TELL) -> int:
    """Run a command. It ends quietly if its output is no longer read."""
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except Exception as error:
        if isinstance(error, BrokenPipeError) and _discard_unread_output():
            return 128 + signal.SIGPIPE
        _discard_unread_output()
        # Python's own status for an exception is 1, which means "broken".
        print(f'segdel: {describe(error)}', file=sys.stderr, flush=True)
        return on_error()


def _discard_unread_output() -> bool:
    """Return whether a reader has gone. A socket's EPIPE looks the same."""
    streams = select.poll()
    for descriptor in (1, 2):
        streams.register(descriptor, 0)
    unread = streams.poll(0)
    for descriptor, _ in unread:
        # Or Python would complain when it flushes at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    return bool(unread)
