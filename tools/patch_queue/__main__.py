"""Edit the patch queue with git, and run Neutron's own tests on it."""

import argparse
import pathlib
import sys

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import ranges
from tools.patch_queue import alone
from tools.patch_queue import checks
from tools.patch_queue import repository
from tools.patch_queue import retire


def _range(name: str) -> ranges.Range:
    if name not in ranges.BY_NAME:
        raise argparse.ArgumentTypeError(
            f'there is no range {name}; choose from '
            f'{", ".join(ranges.BY_NAME)}')
    return ranges.BY_NAME[name]


def _merge(word: str) -> tuple[str, str]:
    name, _, revision = word.partition('=')
    if not revision:
        raise argparse.ArgumentTypeError(
            f"add upstream's commit, as in {name}=1a2b3c4d")
    return name, revision


def main() -> int:
    parser = argparse.ArgumentParser(prog='tools/queue', description=__doc__)
    actions = parser.add_subparsers(dest='action', required=True)
    for name, summary in (
            ('import', "commit a range's patches in DIR, which is made from "
                       'a PyPI release unless it is a git repository'),
            ('export', "write DIR's commits back to the range's patches")):
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument('range', metavar='RANGE', type=_range)
        action.add_argument('directory', metavar='DIR', type=pathlib.Path)
    merged = actions.add_parser(
        'retire', help='leave out commits where upstream has merged them')
    merged.add_argument('directory', metavar='DIR', type=pathlib.Path,
                        help="a checkout of upstream's code that has them")
    merged.add_argument('merges', metavar='NAME=REVISION', type=_merge,
                        nargs='+', help="our commit, and upstream's")
    test = actions.add_parser('test', help="run Neutron's own tests")
    test.add_argument('ranges', metavar='RANGE', type=_range, nargs='*',
                      help='default: all of them')
    extent = test.add_mutually_exclusive_group()
    extent.add_argument('--whole', action='store_true',
                        help='also the rest of the largest test modules')
    extent.add_argument('--new', action='store_true',
                        help='only the tests that the queue adds')
    extent.add_argument('--alone', metavar='NAME', nargs='*',
                        help='prove what those commits need; default: each of '
                             "master's")
    args = parser.parse_args()

    if args.action == 'import':
        repository.import_queue(args.range, args.directory.absolute())
    elif args.action == 'export':
        repository.export_queue(args.range, args.directory.absolute())
    elif args.action == 'retire':
        retire.run(args.directory, args.merges)
    elif args.alone is not None:
        if args.ranges:
            parser.error('--alone takes commits, and no range')
        return alone.run(args.alone)
    elif args.new:
        return checks.run_new(args.ranges or ranges.ALL)
    else:
        return checks.run(args.ranges or ranges.ALL, args.whole)
    return errors.HOLDS


if __name__ == '__main__':
    sys.exit(errors.exit_status(main))
