"""Run our scenarios, and only those, into a subunit file.

Usage: python -m neutron_segdel.verdicts.runner FOLDER

Like "tempest run --regex segment", without the seconds that each worker
takes to import Tempest's own tests.
"""

from collections.abc import Iterator
import contextlib
import multiprocessing
import os
import pathlib
import re
import shutil
import signal
import sys
import unittest

from neutron_segdel.verdicts import scoreboard
from neutron_segdel.verdicts import suite

STREAM = 'results.subunit'
CONFIG = 'tempest.conf'
WORKERS = 2
# Half of the work. It goes first, so that the workers end together.
HALF = r'\.(test_subnet_then_segment|test_dual_stack_\w+|OverlapTest)\b'


def main(folder: pathlib.Path) -> None:
    """In a lab: leave the run's stream and configuration in ``folder``."""
    shutil.copy(pathlib.Path(os.environ['TEMPEST_CONFIG_DIR'], CONFIG), folder)
    tests = sorted(suite.load(folder / CONFIG), key=lambda test: (
        'OverlapTest' not in test.id(), not re.search(HALF, test.id())))
    (folder / STREAM).write_bytes(b'')
    forks = multiprocessing.get_context('fork')
    taken = forks.Value('i', 0)
    reader, writer = forks.Pipe(duplex=False)

    def take() -> Iterator[unittest.TestCase]:
        while True:
            with taken.get_lock():
                index = taken.value
                taken.value += 1
            if index >= len(tests):
                return
            yield tests[index]

    def work() -> None:
        # Ctrl-C ends the whole lab, and must not pass for a test's failure.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with (folder / 'runner.log').open('ab') as log:
            for output in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), output.fileno())
        suite.play(take(), folder / STREAM,
                   lambda *result: writer.send(result))

    for _ in range(WORKERS):
        forks.Process(target=work).start()
    writer.close()
    with scoreboard.showing(len(tests)) as show, contextlib.suppress(
            EOFError):
        while True:
            show(*reader.recv())


if __name__ == '__main__':
    with contextlib.suppress(KeyboardInterrupt):
        main(pathlib.Path(sys.argv[1]))
