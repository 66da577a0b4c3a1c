"""Boot a throwaway Neutron, run a command inside, and tear it down."""

import argparse
import os
import shutil
from typing import Any

from neutron_segdel import errors
from neutron_segdel import progress
from neutron_segdel import states
from neutron_segdel.lab import services
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.sources import releases


def add_with_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--with', dest='extras', metavar='NAME', action='append', default=[],
        help=f'also run one of: {", ".join(services.OPTIONAL)}; repeatable')


def _path(text: str) -> str:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f'{text} does not exist')
    # A lab starts its command in another folder.
    return os.path.abspath(text)


def add_tree_arguments(parser: argparse.ArgumentParser,
                       which: argparse._MutuallyExclusiveGroup) -> None:
    which.add_argument(
        '--tree', metavar='DIR', type=_path,
        help='your own Neutron: a checkout, or an unpacked package')
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        '--constraints', metavar='FILE', type=_path,
        help="resolve the tree's requirements with this, not by its date")
    place.add_argument('--env', metavar='VENV', type=_path,
                       help='run the tree in this environment')


def tree_fields(args: argparse.Namespace) -> dict[str, Any]:
    """For a Spec."""
    tree, constraints, venv = (getattr(args, name, None) or ''
                               for name in ('tree', 'constraints', 'env'))
    if not tree and (constraints or venv):
        raise errors.SegdelError('--constraints and --env need --tree DIR')
    return {'tree': tree, 'constraints': constraints, 'venv': venv}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        '--neutron', metavar='V', default=releases.DEFAULT,
        help=f'one of {", ".join(releases.RELEASES)} (default: %(default)s)')
    add_tree_arguments(parser, which)
    parser.add_argument('--state', choices=states.RUNNABLE,
                        default=states.PATCHED, help='default: %(default)s')
    add_with_argument(parser)
    parser.add_argument('command', metavar='COMMAND', nargs='*',
                        help='what to run, after "--" (default: a shell)')


def run(args: argparse.Namespace) -> int:
    spec = specs.Spec(args.neutron, args.state, args.extras,
                      **tree_fields(args))
    launcher.check(spec)
    logs = launcher.new_log_folder()
    status = launcher.run(
        spec, args.command or [os.environ.get('SHELL', 'bash')], logs)
    if status:
        progress.say(f'the logs are kept in {logs}')
    else:
        shutil.rmtree(logs)
    return status
