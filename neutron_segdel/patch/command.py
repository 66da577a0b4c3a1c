"""Show or change the state of a Neutron tree."""

import argparse
import pathlib
import sys

from neutron_segdel import errors
from neutron_segdel.patch import _export
from neutron_segdel.patch import _inspection
from neutron_segdel.patch import applier
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

TARGETS = {'apply': applier.PATCHED, 'revert': applier.STOCK,
           'unfix': applier.UNFIXED}
_LEFT_OUT = ("The routed DHCP diff is left out, as this tree's DHCP code was "
             'edited or is newer than it. Restore that code, or port '
             f'{families.diff_path("dhcp-28")}.')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'action', choices=['status', *TARGETS, 'export'],
        help='status: print the state; apply: add the patch; revert: back '
             'to the release; unfix: bring the bug back; export: print the '
             'series for "git am"')
    parser.add_argument('directory', metavar='DIR', type=pathlib.Path,
                        help='a Neutron checkout or a site-packages')
    parser.add_argument('--dry-run', action='store_true',
                        help='list the files that would change, and stop')


def describe(status: applier.Status) -> str:
    if status.state == applier.PATCHED:
        return f'patched: has the {status.family} diff'
    if status.state == applier.PARTIAL:
        return 'partial: has only part of the patch; "apply" completes it'
    if status.state == applier.UNFIXED:
        return "unfixed: upstream's fix is disabled, so bug 1878632 shows"
    if status.upstream_fix:
        return "stock: has upstream's fix, but not the strict rules"
    return 'stock: affected by bug 1878632'


def _print_status(found: _inspection.Inspection) -> None:
    status = applier._status(found)
    print(describe(status))
    if status.state == applier.PATCHED and found.whole != found.fitting:
        print('That is not the text that fits today; "apply" upgrades it.')
    if status.state == applier.PATCHED and found.lacks_routed_dhcp:
        print(_LEFT_OUT)


def _print_changes(tree: trees.Tree) -> None:
    disk = trees.Tree(tree.root)
    changes = tree._changes_from(disk)
    for path, text in changes.items():
        verb = ('remove' if text is None else
                'add' if disk.read(path) is None else 'change')
        print(f'Would {verb} {tree.root / path}')
    if not changes:
        print('Nothing to change.')


def _change(tree: trees.Tree, action: str) -> None:
    has_agent_code = any(path.startswith('neutron/agent/') for path in
                         tree._changes_from(trees.Tree(tree.root)))
    changed = tree.save()
    _print_status(_inspection.inspect(tree.root))
    if not changed:
        print('Nothing to change.')
        return
    print('Restart the Neutron API and RPC servers (neutron-server, or the '
          'WSGI service and neutron-rpc-server) on every controller.')
    print('Do the same on every host with a DHCP agent, and restart those '
          'agents, in any order.' if has_agent_code
          else 'The agents need no restart.')
    if action != 'revert':
        print('Upgrading or reinstalling the Neutron package undoes this '
              'change.')


def run(args: argparse.Namespace) -> int:
    found = _inspection.inspect(args.directory)
    if args.action == 'export':
        if found.lacks_routed_dhcp:
            print(_LEFT_OUT, file=sys.stderr)
        sys.stdout.buffer.write(
            _export.mailbox(found).encode('utf-8', 'surrogateescape'))
    elif args.action == 'status':
        _print_status(found)
    elif getattr(args, 'dry_run', False):
        _print_status(found)
        _print_changes(applier._in_state(found, TARGETS[args.action]))
    else:
        _change(applier._in_state(found, TARGETS[args.action]), args.action)
    return errors.HOLDS
