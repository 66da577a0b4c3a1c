"""The flag --json. Like the applier, this runs on Python 3.6."""

import argparse
import contextlib
import json
import os
import pathlib
import sys
import time
from typing import Any
from typing import Callable
from typing import Dict
from typing import List

from neutron_segdel.console import errors

Document = Dict[str, Any]


def add_argument(parser: Any, what: str) -> None:
    parser.add_argument(
        '--json', metavar='FILE',
        help=f'also write {what} there, or with "-" alone to standard output')


def around(command: Callable[[Document], int], argv: List[str]) -> int:
    """Run a command that fills in a document, and write it however that ends.

    The flag is read first, as reading the others can fail too.
    """
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument('--json', nargs='?')
    for flag in ('--os-cloud', '--os-auth-url'):
        parser.add_argument(flag, nargs='?', default=os.environ.get(
            flag[2:].upper().replace('-', '_')))
    given = parser.parse_known_args(argv)[0]
    if not given.json or {'-h', '--help'}.intersection(argv):
        return command({})
    _check_writable(given.json)

    document: Document = {
        'exit_status': None, 'error': '',
        'time': time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime()),
        'cloud': (given.os_cloud or given.os_auth_url
                  if argv[0] in ('audit', 'check') else None)}
    status = errors.COULD_NOT_TELL
    try:
        with contextlib.redirect_stdout(
                sys.stderr if given.json == '-' else sys.stdout):
            status = command(document)
    except SystemExit as end:
        status = int(end.code or 0)
        document['error'] = 'interrupted' if status > 128 else 'bad arguments'
        raise
    except Exception as error:
        document['error'] = errors.describe(error)
        raise
    finally:
        is_written = _write(given.json, {**document, 'exit_status': status})
    # A failure to write must not erase a finding.
    if not is_written and not status:
        raise errors.SegdelError('the command ran, but its JSON is lost')
    return status


def _check_writable(name: str) -> None:
    path = pathlib.Path(name)
    if name != '-' and (path.is_dir() or not os.access(
            path if path.exists() else path.parent, os.W_OK)):
        raise errors.SegdelError(
            f'cannot write {path}; give --json a file in a folder that '
            'exists and that you can write to')


def _write(name: str, document: Document) -> bool:
    text = json.dumps(document, indent=2) + '\n'
    if name == '-':
        sys.stdout.write(text)
        return True
    try:
        pathlib.Path(name).write_text(text)
    except OSError as error:
        print(f'segdel: cannot write {name}: {error.strerror}',
              file=sys.stderr)
        return False
    return True
