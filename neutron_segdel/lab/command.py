"""Boot a throwaway Neutron, run a command inside, and tear it down."""

import argparse
from collections.abc import Callable
import os
import shutil
from typing import Any

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import topology
from neutron_segdel.lab import tracebacks
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import releases
from neutron_segdel.patch import states


def add_with_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--with', dest='extras', metavar='NAME', action='append', default=[],
        help=f'also run one of: {", ".join(topology.EXTRAS)}; repeatable')


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--config', dest='configs', metavar='FILE', type=_path, default=[],
        action='append',
        help="your own settings for Neutron's servers and agents; repeatable")
    parser.add_argument('--debug', action='store_true',
                        help="turn on Neutron's debug log")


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


def spec_fields(args: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of a Spec from the flags of "lab" and "prove"."""
    if not args.tree and (args.constraints or args.env):
        raise errors.SegdelError('--constraints and --env need --tree DIR')
    return {'tree': args.tree or '', 'constraints': args.constraints or '',
            'venv': args.env or '', 'extras': args.extras,
            'configs': args.configs, 'debug': args.debug}


def check_or_take_newest(plan: Callable[[str], list[specs.Spec]],
                         is_named: bool) -> list[specs.Spec]:
    """Return the labs that ``plan`` makes of the default release."""
    def checked(default: str) -> list[specs.Spec]:
        planned = plan(default)
        for spec in planned:
            launcher.check(spec)
        return planned

    try:
        return checked(releases.DEFAULT)
    except environments.MissingPython as missing:
        if is_named or missing.versions != releases.get(
                releases.DEFAULT).pythons:
            raise
    planned = checked(releases.NEWEST)
    progress.say(f'Neutron {releases.DEFAULT} needs Python '
                 f'{releases.get(releases.DEFAULT).pythons[0]}, which cannot '
                 f'be had here, so this runs {releases.NEWEST}')
    return planned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        '--neutron', metavar='V',
        help=f'one of {", ".join(releases.RELEASES)} (default: '
             f'{releases.DEFAULT})')
    add_tree_arguments(parser, which)
    parser.add_argument('--state', choices=states.RUNNABLE,
                        default=states.PATCHED, help='default: %(default)s')
    add_with_argument(parser)
    add_settings_arguments(parser)
    parser.add_argument('command', metavar='COMMAND', nargs='*',
                        help='what to run, after "--" (default: a shell)')


def run(args: argparse.Namespace) -> int:
    fields = spec_fields(args)
    [spec] = check_or_take_newest(
        lambda default: [specs.Spec(args.neutron or default, args.state,
                                    **fields)],
        bool(args.neutron or fields['tree']))
    logs = launcher.new_log_folder()
    status = launcher.run(
        spec, args.command or [os.environ.get('SHELL', 'bash')], logs)
    if status:
        if logged := tracebacks.Logs(spec, logs).others():
            progress.say(f'Neutron has logged tracebacks.\n{logged}')
        progress.say(f'the logs are kept in {logs}')
    else:
        shutil.rmtree(logs)
    return status
