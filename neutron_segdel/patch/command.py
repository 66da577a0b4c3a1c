"""Show or change the state of a Neutron tree."""

import argparse
import pathlib
import re
import sys
from typing import Any
from typing import Dict
from typing import List
from typing import NamedTuple
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.console import json_report
from neutron_segdel.patch import applier
from neutron_segdel.patch import bug_report
from neutron_segdel.patch import disk
from neutron_segdel.patch import export
from neutron_segdel.patch import inspection
from neutron_segdel.patch import listing
from neutron_segdel.patch import report
from neutron_segdel.patch import states
from neutron_segdel.patch import topics

TARGETS = {'apply': states.PATCHED, 'revert': states.STOCK,
           'unfix': states.UNFIXED}


class _Outcome(NamedTuple):
    fields: Dict[str, Any]
    lines: List[str]
    mailbox: str = ''


def _bug_number(text: str) -> str:
    match = re.fullmatch(r'#?([1-9][0-9]*)', text.strip())
    if not match:
        raise argparse.ArgumentTypeError(
            f'"{text}" is not the number of a Launchpad bug, such as 1878632')
    return match.group(1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'action', choices=['status', *TARGETS, 'export', 'list', 'report'],
        help='status: print the state; apply: add the patch; revert: back '
             'to the release; unfix: bring the bug back; export: print the '
             'commits for "git am"; list: describe each commit; report: '
             "print a commit's bug report")
    # With nargs="?", it could not come after a flag.
    parser.add_argument(
        'target', metavar='DIR',
        help='a Neutron checkout or a site-packages; optional for list. For '
             "report, a commit's NAME").required = False
    parser.add_argument('--dry-run', action='store_true',
                        help='list the files that would change, and stop')
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        '--only', metavar='TOPIC', action='append', choices=topics.ALL,
        help='apply or export this topic alone; repeatable. One of: '
             + ', '.join(topics.ALL))
    part.add_argument(
        '--commit', metavar='NAME', action='append',
        help='export this commit, and those that it needs; repeatable')
    parser.add_argument('--bug', metavar='N', type=_bug_number,
                        help='give that commit "Closes-Bug: #N"')
    parser.add_argument('--signoff', action='store_true',
                        help='give each exported commit your "Signed-off-by"')
    parser.add_argument(
        '--to', metavar='FOLDER', type=pathlib.Path,
        help='export one file a commit there, and add them to its "series"')
    json_report.add_argument(parser, 'the states, files and what to restart')


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    outcome = _act(args)
    args.document.update(outcome.fields)
    # Last, as whoever reads this may stop at any line.
    for line in outcome.lines:
        print(line, file=sys.stderr if outcome.mailbox else sys.stdout)
    sys.stdout.buffer.write(outcome.mailbox.encode('utf-8', 'surrogateescape'))
    return errors.HOLDS


def _check_flags(args: argparse.Namespace) -> None:
    if args.target is None and args.action != 'list':
        raise errors.SegdelError(
            'report needs the NAME of a commit; "segdel patch list" names them'
            if args.action == 'report' else
            f'{args.action} needs DIR, a Neutron checkout or a site-packages')
    if args.only and args.action not in ('apply', 'export'):
        raise errors.SegdelError(
            f'--only goes with apply and export; leave it out, as '
            f'{args.action} is for the whole tree')
    for flag in ('to', 'commit', 'bug', 'signoff'):
        if getattr(args, flag) and args.action != 'export':
            raise errors.SegdelError(
                f'--{flag} goes with export; leave it out')
    if args.bug and len(set(args.commit or ())) != 1:
        raise errors.SegdelError(
            '--bug goes on one commit; name just that one with --commit')
    if args.action == 'export' and args.json == '-' and not args.to:
        raise errors.SegdelError('the commits take standard output; give '
                                 '--json a file, or add --to FOLDER')


def _act(args: argparse.Namespace) -> _Outcome:
    if args.action == 'report':
        text = bug_report.text(listing.named(args.target))
        return _Outcome({'report': text}, [text])
    if args.target is None:
        return _list(None)
    root = inspection.find_root(pathlib.Path(args.target))
    with disk.locked(root):
        found = inspection.Inspection(root)
        if args.action == 'status':
            return _Outcome(report.document(found, {}),
                            report.status_lines(found))
        if args.action == 'list':
            return _list(found)
        plan = (export.plan_commits(found, args.commit, args.to)
                if args.commit else
                applier.plan(found, TARGETS.get(args.action, states.PATCHED),
                             args.only or ()))
        act = _export if args.action == 'export' else _change
        return act(args, found, plan)


def _list(found: Optional[inspection.Inspection]) -> _Outcome:
    rows = listing.rows(found)
    return _Outcome(
        {**(report.document(found, {}) if found else {}), 'commits': rows},
        [line for row in rows for line in listing.lines(row)])


def _export(args: argparse.Namespace, found: inspection.Inspection,
            plan: applier.Plan) -> _Outcome:
    mails = export.mails(plan, {args.commit[0]: args.bug} if args.bug else {},
                         args.signoff)
    fields = report.document(found,
                             report.changed_files(plan.base, plan.result))
    lines = report.left_out_lines(found, plan.commits)
    if found.state == states.STOCK and plan.base.changes_from(found.disk):
        lines += report.status_lines(found)
    elif args.commit and not args.to and plan.base.changes_from(found.disk):
        lines.append(f'{found.disk.root} has that already. These commits are '
                     'for the tree without it.')
    if not args.to:
        return _Outcome(fields, lines, ''.join(mails.values()))
    if not args.dry_run:
        export.write_folder(args.to, mails)
    verb = 'Would write' if args.dry_run else 'Wrote'
    return _Outcome(fields, lines + [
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
    return _Outcome(report.document(found, files), lines)
