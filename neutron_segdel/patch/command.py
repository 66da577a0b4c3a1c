"""Show or change the state of a Neutron tree."""

import argparse
import pathlib

from neutron_segdel import errors
from neutron_segdel.patch import applier

TARGETS = {'apply': applier.PATCHED, 'revert': applier.STOCK,
           'unfix': applier.UNFIXED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'action', choices=['status', *TARGETS],
        help='status: print the state; apply: add the patch; revert: back '
             'to the release; unfix: bring the bug back')
    parser.add_argument('directory', metavar='DIR', type=pathlib.Path,
                        help='a Neutron checkout or a site-packages')


def describe(status: applier.Status) -> str:
    if status.state == applier.PATCHED:
        return f'patched: has the {status.family} diff'
    if status.state == applier.UNFIXED:
        return "unfixed: upstream's fix is disabled, so bug 1878632 shows"
    if status.upstream_fix:
        return "stock: has upstream's fix, but not the strict rules"
    return 'stock: affected by bug 1878632'


def run(args: argparse.Namespace) -> int:
    changed = (args.action in TARGETS and
               applier.set_state(args.directory, TARGETS[args.action]))
    print(describe(applier.status(args.directory)))
    if changed:
        print('Restart the Neutron API and RPC servers (neutron-server, or '
              'the WSGI service and neutron-rpc-server) on every '
              'controller. The agents need no restart.')
        if args.action != 'revert':
            print('Upgrading or reinstalling the Neutron package undoes '
                  'this change.')
    elif args.action in TARGETS:
        print('Nothing to change.')
    return errors.HOLDS
