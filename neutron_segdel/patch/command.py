"""Show or change the state of a Neutron tree."""

import argparse
import json
import os
import pathlib
import sys
from typing import Any
from typing import Dict
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import TextIO

from neutron_segdel import errors
from neutron_segdel.patch import applier
from neutron_segdel.patch import export
from neutron_segdel.patch import inspection
from neutron_segdel.patch import report
from neutron_segdel.patch import topics

TARGETS = {'apply': applier.PATCHED, 'revert': applier.STOCK,
           'unfix': applier.UNFIXED}


class _Outcome(NamedTuple):
    found: inspection.Inspection
    files: Dict[str, str]
    lines: List[str]
    mailbox: bytes = b''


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
    parser.add_argument(
        '--json', metavar='FILE', type=pathlib.Path,
        help='also write the states, the files and what to restart there')


def run(args: argparse.Namespace) -> int:
    # A caller may have made its arguments before there were these.
    args = argparse.Namespace(**{'dry_run': False, 'only': None, 'to': None,
                                 'json': None, **vars(args)})
    # Opened first: a bad name must be known before the tree changes.
    with _open_json(args.json) as file:
        try:
            outcome = _act(args)
        except errors.SegdelError as error:
            _dump(file, errors.COULD_NOT_TELL, str(error))
            raise
        _dump(file, errors.HOLDS, '',
              **report.document(outcome.found, outcome.files))
    # Last, as whoever reads this may stop at any line.
    for line in outcome.lines:
        print(line, file=sys.stderr if outcome.mailbox else sys.stdout)
    if outcome.mailbox:
        sys.stdout.buffer.write(outcome.mailbox)
    return errors.HOLDS


def _act(args: argparse.Namespace) -> _Outcome:
    if args.only and args.action not in ('apply', 'export'):
        raise errors.SegdelError(
            f'--only goes with apply and export; leave it out, as '
            f'{args.action} is for the whole tree')
    if args.to and args.action != 'export':
        raise errors.SegdelError('--to goes with export; leave it out')
    found = inspection.inspect(args.directory, needs_delete=not args.only)
    if args.action == 'status':
        return _Outcome(found, {}, report.status_lines(found))
    plan = applier.plan(found, TARGETS.get(args.action, applier.PATCHED),
                        args.only or ())
    return (_export if args.action == 'export' else _change)(args, found, plan)


def _export(args: argparse.Namespace, found: inspection.Inspection,
            plan: applier.Plan) -> _Outcome:
    mails = export.mails(plan)
    files = report.changed_files(plan.base, plan.result())
    lines = report.left_out_lines(plan)
    if not args.only:
        lines += report.misfit_lines(found)
    if not args.to:
        return _Outcome(found, files, lines,
                        b''.join(mail.content for mail in mails))
    if not args.dry_run:
        export.write_folder(args.to, mails)
    verb = 'Would write' if args.dry_run else 'Wrote'
    return _Outcome(found, files, lines + [
        f'{verb} {args.to / name}'
        for name in (*(mail.file_name for mail in mails), 'series')])


def _change(args: argparse.Namespace, found: inspection.Inspection,
            plan: applier.Plan) -> _Outcome:
    tree = plan.result()
    files = report.changed_files(found.disk, tree)
    if not args.dry_run:
        tree.save()
        found = inspection.inspect(tree.root, needs_delete=False)
    lines = report.status_lines(found) + report.left_out_lines(plan)
    if not files:
        lines.append('Nothing to change.')
    elif args.dry_run:
        lines += [f'Would {change} {tree.root / path}'
                  for path, change in files.items()]
    else:
        lines += report.restart_lines(files)
        if args.action != 'revert':
            lines.append('Upgrading or reinstalling the Neutron package '
                         'undoes this change.')
    return _Outcome(found, files, lines)


def _open_json(path: Optional[pathlib.Path]) -> TextIO:
    try:
        return open(path or os.devnull, 'w')
    except OSError as error:
        raise errors.SegdelError(
            f'cannot write {path}: {error.strerror}; give --json a file in a '
            'folder that exists and that you can write to') from error


def _dump(file: TextIO, exit_status: int, error: str, **fields: Any) -> None:
    print(json.dumps({'exit_status': exit_status, 'error': error, **fields},
                     indent=2), file=file)
