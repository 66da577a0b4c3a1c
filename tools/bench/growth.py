"""Whether a round gets slower, or the lab larger, as the rounds go on.

Usage: python -m tools.bench.growth VERSION STATE [ROUNDS]

Plays the bug report's scenario in one lab, one round at a time.
"""

import os
import pathlib
import shutil
import statistics
import subprocess
import sys

import psutil

from neutron_segdel.console import tables
from neutron_segdel.lab import places
from neutron_segdel.verdicts import results
from neutron_segdel_tempest.common import outcomes
from neutron_segdel_tempest.common import report
from tools.bench import start
from tools.bench import usage

BATCH = 20
SCENARIO = 'test_subnet_then_segment'
TEST = ('neutron_segdel_tempest.tests.scenario.test_segment_auto_delete.'
        f'AutoDeleteTest.{SCENARIO}')
CONFIG = pathlib.Path('etc/tempest.conf')
STREAM = pathlib.Path('batch.subunit')


def play_batch() -> results.Result:
    with STREAM.open('wb') as stream:
        subprocess.run([sys.executable, '-m', 'subunit.run', TEST],
                       stdout=stream)
    result = next(result for result in results.read(STREAM, CONFIG)
                  if result.scenario == SCENARIO)
    if result.outcome not in (outcomes.HOLDS, report.BUG):
        raise SystemExit(f'{result.outcome}: {result.message}')
    return result


def measure(rounds: int) -> None:
    """In a lab: a row for each batch of rounds."""
    with CONFIG.open('a') as config:
        config.write(f'[segdel]\nrounds = {BATCH}\n')
    rows = [['Round', 'Got 409', 'Median seconds', 'PSS (MB)', 'Files (MB)',
             'Processes']]
    for played in range(BATCH, rounds + 1, BATCH):
        counts = play_batch().counts
        lab = [process for process in psutil.process_iter()
               if process.pid != os.getpid()]
        rows.append([
            str(played), str(counts['refused']),
            f'{statistics.median(counts["round_seconds"]):.1f}',
            f'{usage.megabytes(lab):.0f}',
            f'{shutil.disk_usage(places.ROOT).used / 1e6:.0f}',
            str(len(lab))])
        print(*rows[-1], file=sys.stderr)
    print(tables.markdown(rows))


def main(version: str, state: str, rounds: str = '200') -> int:
    return subprocess.call(start.in_lab(
        ['--neutron', version, '--state', state], __file__, rounds))


if __name__ == '__main__':
    if sys.argv[1] == '--inside':
        measure(int(sys.argv[2]))
    else:
        sys.exit(main(*sys.argv[1:]))
