"""Show Neutron's segment delete race, and patch it."""

import argparse
import importlib
import importlib.metadata
import io
import signal
import sys
from types import FrameType
from typing import NoReturn

from neutron_segdel.console import errors
from neutron_segdel.console import program

# Imported on use: "patch" and "judge" work without the cli extra.
COMMANDS = {
    'prove': ('prove.command', 'show the bug and its fix on real Neutron'),
    'lab': ('lab.command', 'run a command or a shell in a throwaway Neutron'),
    'attach': ('lab.processes.attach', 'enter a lab that is running'),
    'restart': ('lab.processes.restart', 'inside a lab, restart Neutron'),
    'patch': ('patch.command', 'show or change the state of a Neutron tree'),
    'check': ('check.command', 'tell whether an existing cloud is affected'),
    'audit': ('audit.command', 'find the damage that a cloud already has'),
    'judge': ('verdicts.judge', 'give the verdict on a finished Tempest run'),
}
WITH_JSON = {'prove', 'patch', 'check', 'audit'}


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog='segdel', description=__doc__)
    parser.add_argument('--version', action='version', version=(
        f'segdel {importlib.metadata.version("neutron-segdel-tempest")}'))
    commands = parser.add_subparsers(metavar='COMMAND', required=True)
    for name, (module_name, summary) in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary)
        if argv[:1] != [name]:
            continue
        try:
            module = importlib.import_module(f'neutron_segdel.{module_name}')
        except ModuleNotFoundError as error:
            raise errors.SegdelError(
                f'"{name}" needs the module {error.name}; install this '
                'project with its extra, as in: pip install ".[cli]"'
            ) from error
        subparser.description = module.__doc__
        # Which login flags there are depends on the words that are given.
        subparser.set_defaults(run=module.run, argv=argv)
        module.add_arguments(subparser)
    return parser.parse_args(argv)


def exit_on_signal(number: int, frame: FrameType | None) -> NoReturn:
    raise SystemExit(128 + number)


def main(argv: list[str] | None = None) -> int:
    # As an exception, a signal lets every clean-up run.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, exit_on_signal)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may have letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors='backslashreplace')
    words = sys.argv[1:] if argv is None else argv
    return program.run(parse, words, not WITH_JSON.isdisjoint(words[:1]))
