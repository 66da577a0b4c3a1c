"""Progress lines, on standard error."""

from collections.abc import Iterator
import contextlib
import sys
import time


def say(text: str) -> None:
    # One write, so that lines from parallel steps do not mix.
    sys.stderr.write(f'segdel: {text}\n')
    sys.stderr.flush()


def on_terminal(text: str) -> None:
    """Print a progress line, but only to a terminal, as cron would mail it."""
    if sys.stderr.isatty():
        say(text)


@contextlib.contextmanager
def step(name: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    say(f'{name} ({time.monotonic() - started:.1f} s)')
