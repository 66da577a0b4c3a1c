"""Run our scenarios, and only those, into a subunit file.

Usage: python -m neutron_segdel.runner FOLDER

Like "tempest run --regex segment", without the seconds that each worker
takes to import Tempest's own tests.
"""

import os
import pathlib
import shutil
import subprocess
import sys

import yaml

from neutron_segdel_tempest import plugin

STREAM = 'results.subunit'
CONFIG = 'tempest.conf'
WORKERS = 2
# Half of the work, whatever the rounds. With no times from an earlier run,
# stestr would leave one worker idle for a third of this one.
HALF = r'\.(test_subnet_then_segment|test_dual_stack_\w+|OverlapTest)\b'


def command() -> list[str]:
    tests, top = plugin.SegdelPlugin().load_tests()
    return [sys.executable, '-m', 'stestr', f'--test-path={tests}',
            f'--top-dir={top}', '--group-regex=.*', 'run', '--subunit',
            f'--concurrency={WORKERS}']


def main(folder: pathlib.Path) -> None:
    """In a lab: leave the run's stream and configuration in ``folder``."""
    shutil.copy(pathlib.Path(os.environ['TEMPEST_CONFIG_DIR'], CONFIG), folder)
    workers = folder / 'workers.yaml'
    workers.write_text(yaml.safe_dump(
        [{'worker': [HALF]}, {'worker': [f'^(?!.*{HALF})']}]))
    with (folder / STREAM).open('wb') as stream, (
            folder / 'stestr.log').open('wb') as log:
        subprocess.run([*command(), f'--worker-file={workers}'],
                       stdout=stream, stderr=log)


if __name__ == '__main__':
    main(pathlib.Path(sys.argv[1]))
