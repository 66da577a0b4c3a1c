"""Run the scenarios on real Neutron, without the patch and with it."""

import argparse
import dataclasses
import re

from neutron_segdel.console import errors
from neutron_segdel.console import json_report
from neutron_segdel.console import options
from neutron_segdel.console import progress
from neutron_segdel.lab import command as lab_command
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.patch import states
from neutron_segdel.prove import labs
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog


def _rule(text: str) -> str:
    def plain(name: str) -> str:
        return re.sub(r'[\s_-]+', '', name.lower())

    for rule in catalog.RULES:
        if plain(rule) == plain(text):
            return rule
    raise argparse.ArgumentTypeError(
        f'there is no rule {text!r}; choose from {", ".join(catalog.RULES)}')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        '--neutron', metavar='V', action='append',
        help=f'one of {", ".join(releases.RELEASES)}; repeatable (default: '
             f'{releases.DEFAULT})')
    which.add_argument('--all', action='store_true', help='every release')
    lab_command.add_tree_arguments(parser, which)
    lab_command.add_with_argument(parser)
    lab_command.add_settings_arguments(parser)
    parser.add_argument(
        '--state', dest='states', choices=states.RUNNABLE, action='append',
        help='repeatable (default: unfixed, stock and patched)')
    parser.add_argument('--rule', dest='rules', metavar='NAME', type=_rule,
                        action='append', help='check only this; repeatable. '
                        f'One of: {", ".join(catalog.RULES)}')
    parser.add_argument('--bisect', action='store_true',
                        help='exit 125, not 2, if it could not tell')
    parser.add_argument('--rounds', metavar='N', type=options.positive,
                        help='rounds of each subnet-then-segment scenario')
    parser.add_argument('--timeout', metavar='SECONDS', type=options.positive,
                        help='the longest that one request or one wait may '
                             'take (default: 60)')
    json_report.add_argument(parser, 'the verdict')


def plan(args: argparse.Namespace,
         default: str = releases.DEFAULT) -> list[specs.Spec]:
    versions = (releases.RELEASES if args.all
                else dict.fromkeys(args.neutron or [default]))
    tempest = {'strict': 'true'}
    if args.rounds:
        tempest['rounds'] = str(args.rounds)
    if args.rules:
        tempest['rules'] = ','.join(args.rules)
    stateless = [specs.Spec(version, tempest_options=tempest,
                            timeout=args.timeout,
                            **lab_command.spec_fields(args))
                 for version in versions]
    return [dataclasses.replace(spec, state=state) for spec in stateless
            for state in dict.fromkeys(args.states or
                                       sources.of(spec).states)]


def run(args: argparse.Namespace) -> int:
    planned = lab_command.check_or_take_newest(
        lambda default: plan(args, default),
        bool(args.all or args.neutron or args.tree))

    runs: list[labs.Run] = []
    status = errors.COULD_NOT_TELL
    try:
        for spec in planned:
            labs.add_run(spec, runs)
        status = verdict.worst(done.exit_status for done in runs)
    except SystemExit as signal_exit:
        status = int(signal_exit.code or status)
    except Exception as error:
        progress.say(errors.describe(error))
        status = verdict.worst([status, *(done.exit_status for done in runs)])

    print(labs.summary(runs))
    if status != errors.HOLDS:
        print('Not proved: see above.')
    elif args.states or args.rules:
        print('Each state of Neutron gave the results that it should.')
    else:
        print('Proved: the bug shows without the patch, and every rule holds '
              'with it.')
    if status == errors.COULD_NOT_TELL:
        status = errors.could_not_tell(args.bisect)
    args.document['runs'] = [done.as_json() for done in runs]
    return status
