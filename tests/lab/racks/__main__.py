"""Build racks in a lab, and retire each by pasting what the audit prints.

Prints each rack that ends in harm or in a dead end, and then exits 1. Saved to
a FILE, that is a test.
"""

import argparse
import collections
import dataclasses
import functools
import multiprocessing
import os
import pathlib
import subprocess
import sys
import tempfile

from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tests.lab.histories import history as histories
from tests.lab.histories import search
from tests.lab.racks import generator
from tests.lab.racks import operator
from tests.lab.racks import rack as racks
from tests.lab.racks import shell

LANES = 4
EXTRAS = {'nova': ['--with=nova', '--with=second-host'], 'ovn': ['--with=ovn']}
SETTINGS = """\
[DEFAULT]
service_plugins = segments,trunk,{router}
send_events_interval = 1
[quotas]
quota_network = -1
quota_subnet = -1
quota_router = -1
quota_security_group = -1
quota_security_group_rule = -1
"""


def parse_arguments():
    parser = argparse.ArgumentParser(f'python -m {__package__}',
                                     description=__doc__)
    parser.add_argument('files', metavar='FILE', nargs='*', type=pathlib.Path)
    parser.add_argument('--with', dest='backend', choices=EXTRAS,
                        default='nova')
    parser.add_argument('--neutron', default=NEWEST)
    parser.add_argument('--state', default='stock')
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--count', type=int,
                        help='of racks; default: 100, or none with a FILE')
    parser.add_argument('--audit', metavar='CHECKOUT',
                        help="judge that checkout's audit, and not this one's")
    parser.add_argument('--shrink', action='store_true',
                        help='also shrink each rack that it prints')
    return parser.parse_args()


def inside(args):
    count = 100 * (not args.files) if args.count is None else args.count
    chosen = [*(histories.History.parse(path.read_text(), path.name)
                for path in args.files),
              *generator.generate(args.seed, count, args.backend)]
    site, counts = racks.Site.prepare(args.backend), collections.Counter()
    shell.warm_up()
    play = functools.partial(operator.play, site, args.audit)
    with multiprocessing.Pool(LANES) as pool:
        def still_failing(failure, candidates):
            return [rack for rack, (_, harm) in zip(
                candidates, pool.map(play, candidates, 1), strict=True)
                if harm.split()[:2] == failure.split()[:2]]

        failed = []
        for rack, (events, harm) in zip(chosen, pool.imap(play, chosen),
                                        strict=True):
            counts.update(['played', *events, *['failed'] * bool(harm)])
            if harm:
                failed.append((rack, harm))
                print(f'{rack}\n# {harm}\n', flush=True)
        for rack, harm in failed * args.shrink:
            print(search.shrink(dataclasses.replace(rack, name=harm),
                                functools.partial(still_failing, harm)), '\n')
    print(*(f'# {count} {what}' for what, count in counts.items()), sep='\n')
    return int(bool(failed))


def main():
    args = parse_arguments()
    if folder := os.environ.get('RACKS_FOLDER'):
        os.chdir(folder)
        return inside(args)
    with tempfile.NamedTemporaryFile('w', suffix='.conf') as settings:
        print(SETTINGS.format(
            router='ovn-router' if args.backend == 'ovn' else 'router'),
            file=settings, flush=True)
        return subprocess.call(
            [base.SEGDEL, 'lab', f'--neutron={args.neutron}',
             f'--state={args.state}', *EXTRAS[args.backend],
             f'--config={settings.name}', '--', sys.executable, '-m',
             __package__, *sys.argv[1:]],
            env={**os.environ, 'PYTHONPATH': str(base.CHECKOUT),
                 'RACKS_FOLDER': os.getcwd()})


if __name__ == '__main__':
    sys.exit(main())
