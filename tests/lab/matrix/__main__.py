"""Print the matrix of rival requests, stock beside patched.

Usage: python -m tests.lab.matrix [--across | --late | --kills] [RIVAL...]

Those run on Galera: with the two requests on different nodes; with one node
applying late too; or with a kill in place of a rival.

Exits 1 if patched has a fault. Each order goes to standard error.
"""

import collections
import json
import os
import subprocess
import sys

from neutron_segdel import output
from tests import base
from tests.lab.matrix import arena as arenas
from tests.lab.matrix import cluster
from tests.lab.matrix import kills
from tests.lab.matrix import rivals

STATES = ('stock', 'patched')
ARENAS = {'': arenas.Arena, '--across': cluster.Across, '--late': cluster.Late,
          '--kills': kills.Kills}


def play(mode, state, *names):
    found = {}
    with ARENAS[mode]() as arena:
        for name in names:
            found[name] = []
            for outcome in arena.play(name):
                print(f'{state}, {name}: {outcome}', file=sys.stderr)
                found[name].append(outcome.faults)
    print(json.dumps(found))


def describe(orders):
    faults = collections.Counter(fault for each in orders for fault in each)
    return f'{sum(map(bool, orders))} of {len(orders)}' + ''.join(
        f'; {fault}' for fault in sorted(faults))


def main(names):
    mode = names.pop(0) if names and names[0] in ARENAS else ''
    known = list(kills.VICTIMS if mode == '--kills' else rivals.RIVALS)
    if unknown := set(names) - set(known):
        sys.exit(f'no rival {unknown}; there are {known}')
    names = names or known
    labs = [subprocess.Popen(
        [base.SEGDEL, 'lab', '--neutron=29.0.0', f'--state={state}',
         *['--with=galera'] * bool(mode), '--', sys.executable, '-m',
         __package__, '--inside', mode, state, *names],
        stdout=subprocess.PIPE,
        env={**os.environ, 'PYTHONPATH': str(base.CHECKOUT)})
        for state in STATES]
    stock, patched = (json.loads(lab.communicate()[0]) for lab in labs)
    print(output.table([
        ['Rival', 'Stock: orders with a fault', 'Patched'],
        *([name, describe(stock[name]), describe(patched[name])]
          for name in names)]))
    return int(any(map(any, patched.values())))


if __name__ == '__main__':
    if sys.argv[1:2] == ['--inside']:
        play(*sys.argv[2:])
    else:
        sys.exit(main(sys.argv[1:]))
