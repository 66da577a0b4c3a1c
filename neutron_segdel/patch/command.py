"""Show or change the state of a Neutron tree."""

import argparse
import pathlib
import re
import sys
from typing import List
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.console import json_report
from neutron_segdel.patch import states
from neutron_segdel.patch import wording
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import applier
from neutron_segdel.patch.tree import disk
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from neutron_segdel.patch.upstream import bug_report
from neutron_segdel.patch.upstream import export
from neutron_segdel.patch.upstream import folder as folders
from neutron_segdel.patch.upstream import listing

TARGETS = {'apply': states.PATCHED, 'revert': states.STOCK,
           'unfix': states.UNFIXED}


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
        help='apply or export only this group of commits; repeatable. One of: '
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
    try:
        lines = _act(args)
    except applier.Blocked as blocked:
        raise errors.SegdelError(wording.refusal(*blocked.args)) from None
    # Last, as whoever reads this may stop at any line.
    sys.stdout.writelines(f'{line}\n' for line in lines)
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


def _act(args: argparse.Namespace) -> List[str]:
    """Fill in the JSON, and return the lines to print."""
    if args.action == 'report':
        args.document['report'] = bug_report.text(listing.named(args.target))
        return [args.document['report']]
    if args.target is None:
        return _list(args, None)
    root = marks.find_root(pathlib.Path(args.target))
    with disk.locked(root):
        found = inspection.of(root)
        if args.action == 'status':
            args.document.update(wording.document(found, {}))
            return wording.status_lines(found)
        return {'list': _list, 'export': _export}.get(
            args.action, _change)(args, found)


def _list(args: argparse.Namespace,
          found: Optional[inspection.Inspection]) -> List[str]:
    args.document.update(wording.document(found, {}) if found else {},
                         commits=listing.rows(found))
    return list(map(wording.commit, args.document['commits']))


def _export(args: argparse.Namespace,
            found: inspection.Inspection) -> List[str]:
    folder = args.to and folders.Folder(args.to)
    left_out = folder.commented_out if folder else set()
    if args.commit:
        plan = export.plan_commits(found, args.commit, folder)
    else:
        plan = applier.plan(found, states.PATCHED, args.only or ())
        if left_out:
            plan = export.plan_commits(found, [
                each.name for each in plan.commits
                if each.name not in left_out], folder)
    mails = export.mails(plan, {args.commit[0]: args.bug} if args.bug else {},
                         args.signoff)
    args.document.update(wording.document(
        found, wording.changed_files(plan.base, plan.result.tree)))
    lines = wording.left_out_lines(found, plan.commits)
    if found.state == states.STOCK and plan.base.changes_from(found.tree):
        lines += wording.status_lines(found)
    elif args.commit and not args.to and plan.base.changes_from(found.tree):
        lines.append(f'{found.root} has that already. These commits are for '
                     'the tree without it.')
    if not folder:
        sys.stderr.writelines(f'{line}\n' for line in lines)
        sys.stdout.buffer.write(
            ''.join(mails.values()).encode('utf-8', 'surrogateescape'))
        return []
    changes = folder.changes(mails, found.tree)
    if not args.dry_run:
        disk.replace(args.to, changes)
        args.is_done = True
    verb = 'Would write' if args.dry_run else 'Wrote'
    lines += [f'{verb} {args.to / name}' for name in (*mails, 'series')]
    return lines + [f'{name} is commented out.' for name in sorted(left_out)]


def _change(args: argparse.Namespace,
            found: inspection.Inspection) -> List[str]:
    plan = applier.plan(found, TARGETS[args.action], args.only or ())
    changes = wording.changed_files(found.tree, plan.result.tree)
    if not args.dry_run:
        applier.save(found.tree, plan.result.tree)
        found, args.is_done = plan.result, True
    lines = wording.status_lines(found) + wording.left_out_lines(
        found, plan.commits)
    if not changes:
        lines.append('Nothing to change.')
    elif args.dry_run:
        lines += [f'Would {change} {found.root / path}'
                  for path, change in changes.items()]
    else:
        lines.append(wording.restart_line(changes))
        if args.action != 'revert':
            lines.append('Upgrading or reinstalling the Neutron package '
                         'undoes this change.')
    args.document.update(wording.document(found, changes))
    return lines
