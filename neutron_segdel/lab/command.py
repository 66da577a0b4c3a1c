"""Boot a throwaway Neutron, run a command inside, and tear it down."""

import argparse
import os
import shutil
from typing import Any

from neutron_segdel import _states
from neutron_segdel import errors
from neutron_segdel import progress
from neutron_segdel.lab import launcher
from neutron_segdel.lab import releases
from neutron_segdel.lab import services
from neutron_segdel.lab import spec as specs


def add_with_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--with', dest='extras', metavar='NAME', action='append', default=[],
        help=f'also run one of: {", ".join(services.OPTIONAL)}; repeatable')


def _path(text: str) -> str:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f'{text} does not exist')
    # A lab starts its command in another folder.
    return os.path.abspath(text)


def _add_tree_arguments(parser: argparse.ArgumentParser,
                        sources: argparse._MutuallyExclusiveGroup) -> None:
    sources.add_argument(
        '--tree', metavar='DIR', type=_path,
        help='your own Neutron: a checkout, or an unpacked package')
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        '--constraints', metavar='FILE', type=_path,
        help="resolve the tree's requirements with this, not by its date")
    place.add_argument('--env', metavar='VENV', type=_path,
                       help='run the tree in this environment')


def _tree_fields(args: argparse.Namespace) -> dict[str, Any]:
    """For a Spec."""
    tree, constraints, venv = (getattr(args, name, None) or ''
                               for name in ('tree', 'constraints', 'env'))
    if not tree and (constraints or venv):
        raise errors.SegdelError('--constraints and --env need --tree DIR')
    return {'tree': tree, 'constraints': constraints, 'venv': venv}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources = parser.add_mutually_exclusive_group()
    sources.add_argument(
        '--neutron', metavar='V', default=releases.DEFAULT,
        help=f'one of {", ".join(releases.RELEASES)} (default: %(default)s)')
    _add_tree_arguments(parser, sources)
    parser.add_argument('--state', choices=_states.RUNNABLE,
                        default=_states.PATCHED, help='default: %(default)s')
    add_with_argument(parser)
    parser.add_argument('command', metavar='COMMAND', nargs='*',
                        help='what to run, after "--" (default: a shell)')


def run(args: argparse.Namespace) -> int:
    spec = specs.Spec(args.neutron, args.state, args.extras,
                      **_tree_fields(args))
    launcher.check(spec)
    logs = launcher.new_log_folder()
    status = launcher.run(
        spec, args.command or [os.environ.get('SHELL', 'bash')], logs)
    if status:
        progress.say(f'the logs are kept in {logs}')
    else:
        shutil.rmtree(logs)
    return status
