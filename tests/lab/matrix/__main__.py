"""Print the matrix of rival requests, stock beside patched.

Exits 1 if patched has a fault. Each order goes to standard error.
"""

import argparse
import collections
from concurrent import futures
import json
import os
import pathlib
import shutil
import sys

from neutron_segdel.console import errors
from neutron_segdel.console import tables
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tests.lab.matrix import arena as arenas
from tests.lab.matrix import cluster
from tests.lab.matrix import kills
from tests.lab.matrix import mysql
from tests.lab.matrix import rivals

STATES = ('stock', 'patched')
ON_GALERA = {'across': cluster.Across, 'late': cluster.Late,
             'kills': kills.Kills}
ARENAS = {'': arenas.Arena, 'snapshot-isolation': arenas.SnapshotIsolation,
          **ON_GALERA}


def play(results, version, mode, state, *names):
    found = {}
    with ARENAS[mode](version) as arena:
        for name in names:
            found[name] = []
            for outcome in arena.play(name):
                print(f'{state}, {name}: {outcome}', file=sys.stderr)
                found[name].append(outcome.faults)
    pathlib.Path(results).write_text(json.dumps(found))


def play_in_a_lab(args, state):
    spec = specs.Spec(args.neutron, state,
                      ['galera'] * (args.mode in ON_GALERA))
    launcher.check(spec)
    logs = launcher.new_log_folder()
    command = [sys.executable, '-m', __package__, '--inside',
               str(logs / 'matrix.json'), args.neutron, args.mode, state,
               *args.names]
    if args.mysqld:
        # All labs share the schemas in the cache, so MariaDB makes them.
        launcher.run(spec, ['true'], logs)
        status = launcher.run(spec, [args.mysqld, *command], logs,
                              mysql.__name__)
    else:
        status = launcher.run(spec, command, logs)
    if status:
        raise errors.SegdelError(f'{state} did not finish; see {logs}')
    found = json.loads((logs / 'matrix.json').read_text())
    shutil.rmtree(logs)
    return found


def describe(orders):
    faults = collections.Counter(fault for each in orders for fault in each)
    return f'{sum(map(bool, orders))} of {len(orders)}' + ''.join(
        f'; {fault}' for fault in sorted(faults))


def parse_arguments():
    parser = argparse.ArgumentParser(f'python -m {__package__}',
                                     description=__doc__)
    parser.add_argument('names', metavar='RIVAL', nargs='*')
    parser.add_argument('--neutron', choices=('25.2.3', NEWEST),
                        default=NEWEST)
    parser.add_argument('--state', choices=STATES, help='only this one')
    modes = parser.add_mutually_exclusive_group()
    for mode, summary in (
            ('across', 'on Galera, with the requests on different nodes'),
            ('late', 'the same, with one node applying late'),
            ('kills', 'on Galera, with a kill in place of a rival'),
            ('snapshot-isolation', 'with innodb_snapshot_isolation on')):
        modes.add_argument(f'--{mode}', dest='mode', action='store_const',
                           const=mode, default='', help=summary)
    modes.add_argument('--mysqld', metavar='PATH', type=os.path.abspath,
                       help='on this MySQL server')
    args = parser.parse_args()
    known = list(kills.VICTIMS if args.mode == 'kills' else rivals.RIVALS)
    if unknown := set(args.names) - set(known):
        parser.error(f'no rival {unknown}; there are {known}')
    args.names = args.names or known
    return args


def main():
    args = parse_arguments()
    states = [args.state] if args.state else STATES
    os.environ['PYTHONPATH'] = str(base.CHECKOUT)
    with futures.ThreadPoolExecutor() as pool:
        found = dict(zip(states, pool.map(
            lambda state: play_in_a_lab(args, state), states), strict=True))
    print(tables.markdown([
        ['Rival', *(f'{state}: orders with a fault' for state in states)],
        *([name, *(describe(found[state][name]) for state in states)]
          for name in args.names)]))
    return int(any(map(any, found.get('patched', {}).values())))


if __name__ == '__main__':
    if sys.argv[1:2] == ['--inside']:
        play(*sys.argv[2:])
    else:
        sys.exit(errors.exit_status(main))
