"""Time the work of a developer: a short proof of a tree, and a restart.

Usage: python -m tools.bench.tree DIR RUNS

Each is set against importing that tree's ML2 plugin once, in its own lab.
"""

import os
import statistics
import subprocess
import sys

from neutron_segdel.console import tables
from neutron_segdel.lab.sources import source as sources
from tools.bench import start


def measure_inside(tree: str, runs: int) -> None:
    source = sources.Tree(tree, '')
    os.environ['PYTHONPATH'] = source.environ['PYTHONPATH'].split(':')[-1]
    for _ in range(runs):
        print(start.timed(source.program('python'), '-c',
                          'import neutron.plugins.ml2.plugin')[0],
              start.timed(start.SEGDEL, 'restart')[0])


def main(tree: str, runs: int) -> None:
    options = ('--tree', tree, '--state=as-is')
    said = subprocess.check_output(
        start.in_lab(options, __file__, tree, str(runs)), text=True)
    imports, restarts = zip(*(map(float, line.split())
                              for line in said.splitlines()), strict=True)
    proofs = [start.timed(start.SEGDEL, 'prove', *options, '--rounds=1',
                          '--rule=auto-delete')[0] for _ in range(runs)]
    base = statistics.median(imports)
    print(tables.markdown([['Work', 'Median seconds', 'Ratio'], *(
        [name, f'{statistics.median(seconds):.1f}',
         f'{statistics.median(seconds) / base:.1f}']
        for name, seconds in (('import of ML2', imports),
                              ('restart', restarts), ('proof', proofs)))]))


if __name__ == '__main__':
    if sys.argv[1] == '--inside':
        measure_inside(sys.argv[2], int(sys.argv[3]))
    else:
        main(os.path.abspath(sys.argv[1]), int(sys.argv[2]))
