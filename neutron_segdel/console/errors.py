"""Exit statuses, and the error that the command reports in words."""

import contextlib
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
        return f'the disk{where} is full; free some space'
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (f'unexpected {type(error).__name__}: {error} (at '
            f'{frame.filename}:{frame.lineno}); please report this')


def could_not_tell(bisect: bool) -> int:
    """Return 2, or the 125 on which "git bisect run" skips a commit."""
    return 125 if bisect else COULD_NOT_TELL


def exit_status(command: Callable[[], int],
                on_error: Callable[[], int] = lambda: COULD_NOT_TELL) -> int:
    """Run a command. It ends quietly if its output is no longer read."""
    # Python has None for a stream that was closed.
    sys.stderr = sys.stderr or open(os.devnull, 'w')  # noqa: SIM115
    if not sys.stdout:
        print('segdel: standard output is closed; send it to /dev/null '
              'instead. Nothing was done', file=sys.stderr)
        return COULD_NOT_TELL
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except Exception as error:
        if isinstance(error, BrokenPipeError) and _has_lost_a_reader():
            return 128 + signal.SIGPIPE
        # Python's own status for an exception is 1, which means "broken".
        with contextlib.suppress(OSError):
            print(f'segdel: {describe(error)}', file=sys.stderr)
        return on_error()
    finally:
        _discard_unwritten_output()


def _discard_unwritten_output() -> None:
    """Drop what cannot be written, or Python would exit with 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _has_lost_a_reader() -> bool:
    """Tell an EPIPE on our own output from one on a socket."""
    streams = select.poll()
    for descriptor in (1, 2):
        streams.register(descriptor, 0)
    return bool(streams.poll(0))
