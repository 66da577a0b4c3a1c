"""Real Tempest results, from one short lab for each state of Neutron.

In a lab: python -m tests.zuul.tempest_runs FOLDER RUN...
"""

import atexit
import functools
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from neutron_segdel.console import ini
from neutron_segdel.verdicts import runner
from tests import base

HEAT = 'neutron_segdel_tempest.tests.scenario.test_segment_heat'
# The fewest scenarios that make a verdict.
SHORT = {'segdel': {'strict': 'false', 'routed_ipv4': 'false', 'rounds': '1'},
         'network-feature-enabled': {'ipv6': 'false'}}
# The lab's state, and further Tempest options, for each run.
RUNS = {
    'green': ('patched', {}),
    'red': ('unfixed', {}),
    # A stable branch's list of extensions, which skips every scenario.
    'skipped': ('patched',
                {'network-feature-enabled': {'api_extensions': 'provider'}}),
}


@functools.cache
def _run_lab(state):
    folder = tempfile.mkdtemp(prefix='tempest-runs-')
    atexit.register(shutil.rmtree, folder)
    names = [name for name, run in RUNS.items() if run[0] == state]
    return pathlib.Path(folder), subprocess.run(
        [base.SEGDEL, 'lab', '--state', state, '--', sys.executable, '-m',
         __name__, folder, *names], capture_output=True, text=True,
        env={**os.environ, 'PYTHONPATH': str(base.CHECKOUT)}, timeout=1200)


def get(name):
    """Return the folder with the run's stream and its tempest.conf."""
    folder, lab = _run_lab(RUNS[name][0])
    assert lab.returncode == 0, lab.stdout + lab.stderr
    return folder / name


def main(folder, *names):
    path = pathlib.Path(os.environ['TEMPEST_CONFIG_DIR'], runner.CONFIG)
    original = path.read_text()
    for name in names:
        config = ini.new()
        config.read_string(original)
        config.read_dict(SHORT)
        config.read_dict(RUNS[name][1])
        with path.open('w') as file:
            config.write(file)
        results = pathlib.Path(folder, name)
        results.mkdir()
        runner.main(results)
        # Unlike our runner, "tempest run" also meets the tests that skip.
        with (results / runner.STREAM).open('ab') as stream:
            subprocess.run([sys.executable, '-m', 'subunit.run', HEAT],
                           stdout=stream, check=True)


if __name__ == '__main__':
    main(*sys.argv[1:])
