"""Give the verdict on a finished Tempest run, as "prove" does on its own."""

import argparse
import pathlib

from neutron_segdel.console import errors
from neutron_segdel.patch import states
from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import verdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--state', choices=states.RUNNABLE, required=True,
                        help='the state of the Neutron that was tested')
    parser.add_argument('--config', metavar='FILE', type=pathlib.Path,
                        required=True, help="the run's tempest.conf")
    parser.add_argument('stream', metavar='SUBUNIT', type=pathlib.Path,
                        help='the output of "stestr last --subunit"')


def run(args: argparse.Namespace) -> int:
    found = results.read(args.stream, args.config)
    if not found:
        raise errors.SegdelError(
            f'nothing ran: {args.config} calls for no scenario. Check its '
            '[segdel] rules; a strict rule also needs strict = true')
    for rule, outcome in verdict.by_rule(found).items():
        print(f'{rule}: {outcome}')
    for line in verdict.counts(found):
        print(line)
    if explanation := verdict.explain(found, args.state):
        print(explanation)
    return verdict.exit_status(found, args.state)
