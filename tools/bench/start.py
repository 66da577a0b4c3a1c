"""Time the phases of a lab's start, and look for what labs leave behind.

Usage: python -m tools.bench.start VERSION STARTS

Machines vary, so each start is set against importing that release's ML2
plugin once, just before it.
"""

import collections
from collections.abc import Sequence
import pathlib
import re
import statistics
import subprocess
import sys
import time

import psutil

from neutron_segdel.console import tables
from neutron_segdel.lab.sources import releases

SEGDEL = pathlib.Path(sys.executable).with_name('segdel')
PHASE = re.compile(r'^segdel: ([a-z-]+) \(([\d.]+) s\)$', re.MULTILINE)


def timed(*argv: str | pathlib.Path) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(argv, capture_output=True, text=True, cwd='/')
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started, done.stderr


def in_lab(options: Sequence[str], script: str, *arguments: str) -> list[str]:
    """The command that runs a benchmark again, in a lab, with --inside."""
    checkout = pathlib.Path(__file__).parents[2]
    return [str(SEGDEL), 'lab', *options, '--', 'env',
            f'PYTHONPATH={checkout}', sys.executable, script, '--inside',
            *arguments]


def host_state() -> tuple[object, ...]:
    namespaces = {link.readlink() for link in
                  pathlib.Path('/proc').glob('[0-9]*/ns/net') if link.exists()}
    return (psutil.disk_partitions(all=True), sorted(psutil.net_if_addrs()),
            namespaces)


def main(version: str, starts: int) -> None:
    lab = (SEGDEL, 'lab', '--neutron', version, '--', 'true')
    python = releases.get(version).environment.program('python')
    timed(*lab)  # Fills the cache.
    before = host_state()
    samples = collections.defaultdict(list)
    for _ in range(starts):
        base, _said = timed(python, '-c', 'import neutron.plugins.ml2.plugin')
        seconds, said = timed(*lab)
        for phase, took in PHASE.findall(said):
            samples[phase].append(float(took))
        samples['segdel lab -- true'].append(seconds)
        samples['import of ML2'].append(base)
        samples['ratio of the two'].append(seconds / base)
    if host_state() != before:
        raise SystemExit('A lab left a mount, interface or namespace behind.')
    print(tables.markdown([['Seconds', 'Median', 'Most'], *(
        [name, f'{statistics.median(values):.1f}', f'{max(values):.1f}']
        for name, values in samples.items())]))
    print(f'{starts} starts, none failed, and nothing was left on the host.')


if __name__ == '__main__':
    main(sys.argv[1], int(sys.argv[2]))
