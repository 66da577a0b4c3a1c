"""Print the matrix of rival requests, stock beside patched.

Usage: python -m tests.lab.matrix [RIVAL...]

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
from tests.lab.matrix import rivals

STATES = ('stock', 'patched')


def play(state, names):
    found = {}
    with arenas.Arena() as arena:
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
    if unknown := set(names) - set(rivals.RIVALS):
        sys.exit(f'no rival {unknown}; there are {list(rivals.RIVALS)}')
    labs = [subprocess.Popen(
        [base.SEGDEL, 'lab', '--neutron=29.0.0', f'--state={state}', '--',
         sys.executable, '-m', __package__, '--inside', state, *names],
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
        play(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(main(sys.argv[1:] or list(rivals.RIVALS)))
