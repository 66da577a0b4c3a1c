"""Show or change the state of a Neutron tree."""

import argparse
import pathlib
import sys
from typing import Dict
from typing import List
from typing import NamedTuple

from neutron_segdel import errors
from neutron_segdel import json_report
from neutron_segdel import states
from neutron_segdel.patch import applier
from neutron_segdel.patch import disk
from neutron_segdel.patch import export
from neutron_segdel.patch import inspection
from neutron_segdel.patch import report
from neutron_segdel.patch import topics

TARGETS = {'apply': states.PATCHED, 'revert': states.STOCK,
           'unfix': states.UNFIXED}


class _Outcome(NamedTuple):
    found: inspection.Inspection
    files: Dict[str, str]
    lines: List[str]
    mailbox: str = ''


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'action', choices=['status', *TARGETS, 'export'],
        help='status: print the state; apply: add the patch; revert: back '
             'to the release; unfix: bring the bug back; export: print the '
             'commits for "git am"')
    parser.add_argument('directory', metavar='DIR', type=pathlib.Path,
                        help='a Neutron checkout or a site-packages')
    parser.add_argument('--dry-run', action='store_true',
                        help='list the files that would change, and stop')
    parser.add_argument(
        '--only', metavar='TOPIC', action='append', choices=topics.ALL,
        help='apply or export this topic alone; repeatable. One of: '
             + ', '.join(topics.ALL))
    parser.add_argument(
        '--to', metavar='FOLDER', type=pathlib.Path,
        help='export one file a commit there, and add them to its "series"')
    json_report.add_argument(parser, 'the states, files and what to restart')


def run(args: argparse.Namespace) -> int:
    outcome = _act(args)
    args.document.update(report.document(outcome.found, outcome.files))
    # Last, as whoever reads this may stop at any line.
    for line in outcome.lines:
        print(line, file=sys.stderr if outcome.mailbox else sys.stdout)
    sys.stdout.buffer.write(outcome.mailbox.encode('utf-8', 'surrogateescape'))
    return errors.HOLDS


def _act(args: argparse.Namespace) -> _Outcome:
    if args.only and args.action not in ('apply', 'export'):
        raise errors.SegdelError(
            f'--only goes with apply and export; leave it out, as '
            f'{args.action} is for the whole tree')
    if args.to and args.action != 'export':
        raise errors.SegdelError('--to goes with export; leave it out')
    if args.action == 'export' and args.json == '-' and not args.to:
        raise errors.SegdelError('the commits take standard output; give '
                                 '--json a file, or add --to FOLDER')
    root = inspection.find_root(args.directory)
    with disk.locked(root):
        found = inspection.Inspection(root)
        if args.action == 'status':
            return _Outcome(found, {}, report.status_lines(found))
        plan = applier.plan(found, TARGETS.get(args.action, states.PATCHED),
                            args.only or ())
        act = _export if args.action == 'export' else _change
        return act(args, found, plan)


def _export(args: argparse.Namespace, found: inspection.Inspection,
            plan: applier.Plan) -> _Outcome:
    mails = export.mails(plan)
    files = report.changed_files(plan.base, plan.result)
    lines = report.left_out_lines(found, plan.commits)
    if found.state == states.STOCK and plan.base.changes_from(found.disk):
        lines += report.status_lines(found)
    if not args.to:
        return _Outcome(found, files, lines, ''.join(mails.values()))
    if not args.dry_run:
        export.write_folder(args.to, mails)
    verb = 'Would write' if args.dry_run else 'Wrote'
    return _Outcome(found, files, lines + [
        f'{verb} {args.to / name}' for name in (*mails, 'series')])


def _change(args: argparse.Namespace, found: inspection.Inspection,
            plan: applier.Plan) -> _Outcome:
    files = report.changed_files(found.disk, plan.result)
    if not args.dry_run:
        found = applier.save(found, plan)
    lines = report.status_lines(found) + report.left_out_lines(found,
                                                               plan.commits)
    if not files:
        lines.append('Nothing to change.')
    elif args.dry_run:
        lines += [f'Would {change} {found.disk.root / path}'
                  for path, change in files.items()]
    else:
        lines.append(report.restart_line(files))
        if args.action != 'revert':
            lines.append('Upgrading or reinstalling the Neutron package '
                         'undoes this change.')
    return _Outcome(found, files, lines)
