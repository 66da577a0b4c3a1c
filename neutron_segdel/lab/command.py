"""Boot a throwaway Neutron, run a command inside, and tear it down."""

import argparse
import os
import shutil

from neutron_segdel import progress
from neutron_segdel.lab import launcher
from neutron_segdel.lab import releases
from neutron_segdel.lab import services
from neutron_segdel.lab import spec as specs
from neutron_segdel.patch import applier


def add_with_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--with', dest='extras', metavar='NAME', action='append', default=[],
        help=f'also run one of: {", ".join(services.OPTIONAL)}; repeatable')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--neutron', metavar='V', default=releases.DEFAULT,
        help=f'one of {", ".join(releases.RELEASES)} (default: %(default)s)')
    parser.add_argument('--state', choices=applier.STATES,
                        default=applier.PATCHED, help='default: %(default)s')
    add_with_argument(parser)
    parser.add_argument('command', metavar='COMMAND', nargs='*',
                        help='what to run, after "--" (default: a shell)')


def run(args: argparse.Namespace) -> int:
    spec = specs.Spec(args.neutron, args.state, args.extras)
    launcher.check(spec)
    logs = launcher.new_log_folder()
    status = launcher.run(
        spec, args.command or [os.environ.get('SHELL', 'bash')], logs)
    if status:
        progress.say(f'the logs are kept in {logs}')
    else:
        shutil.rmtree(logs)
    return status
