"""Run the scenarios on an existing cloud, and give a verdict for each rule."""

import argparse
from collections.abc import Iterator
import contextlib
import dataclasses
import pathlib
import signal
import sys
from types import FrameType

from neutron_segdel import errors
from neutron_segdel import output
from neutron_segdel import progress
from neutron_segdel import results
from neutron_segdel import verdict
from neutron_segdel.check import leftovers
from neutron_segdel.check import login as logins
from neutron_segdel.check import scenarios
from neutron_segdel.check import survey
from neutron_segdel.patch import applier
from neutron_segdel_tempest import catalog

PLAN = """\
As {access.username}, in project {access.project_name} at {auth_url}, this \
will create and then delete:
- about {networks} VLAN networks named {prefix}-*, one at a time, with VLAN \
ids that Neutron hands out on {physnets};
- segments, subnets and ports on those networks, for which the DHCP agents \
start dnsmasq."""
STRICT_WARNING = """\
WARNING: --strict is for staging clouds. It provokes HTTP 500s, makes Nova \
aggregates and may leak a dnsmasq."""

APPLY = 'run "segdel patch apply" on each controller'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--os-cloud', metavar='NAME',
                        help='from clouds.yaml (default: the OS_* variables)')
    parser.add_argument('--physnet', metavar='NAME',
                        help='default: one that the DHCP hosts map')
    parser.add_argument('--strict', action='store_true',
                        help='add the strict rules; for staging clouds')
    parser.add_argument('--dry-run', action='store_true',
                        help='say what would be done, and stop')
    parser.add_argument('--yes', action='store_true', help='do not ask')
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument('--json', metavar='FILE', type=pathlib.Path,
                      help='also write the verdict there')
    mode.add_argument('--cleanup', action='store_true',
                      help='only remove what killed runs have left')


def advice(rule: str, outcome: str) -> str:
    if outcome == results.HOLDS:
        return 'nothing'
    if outcome in results.UNTESTED:
        return 'mend the error shown, and check again'
    if rule == catalog.AUTO_DELETE:
        return f'{APPLY}, or upgrade to 15.2.0, 16.1.0, 17.0.0 or later'
    if rule in catalog.STRICT_RULES:
        return f'{APPLY}; upgrading does not mend it'
    return 'look for local changes: every release keeps this rule'


def may_go_on(args: argparse.Namespace, plan: str) -> bool:
    print(plan, flush=True)
    if args.dry_run or args.yes:
        return not args.dry_run
    print('Go on? [y/N] ', end='', file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ('y', 'yes'):
        raise errors.SegdelError('nothing was done; answer y, or give --yes')
    return True


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Finish the request in flight, or its network could outlive us."""
    received: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        received.append(number)
        progress.say('stopping after this scenario, to leave nothing behind; '
                     'once more stops at once')
        restore()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    before = {number: signal.signal(number, note)
              for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        restore()
    if received:
        raise SystemExit(128 + received[0])


def clean_up(args: argparse.Namespace, login: logins.Login) -> int:
    networks = leftovers.find(login)
    names = ''.join(f'\n- {network["name"]}' for network in networks)
    if not networks:
        print(f'Nothing is left in project {login.access.project_name}.')
    elif may_go_on(args, f'This will delete these networks:{names}'):
        leftovers.remove(login, networks)
    return errors.HOLDS


def report(args: argparse.Namespace, found: verdict.Results,
           layout: survey.Layout) -> int:
    # Every rule that was asked for has to hold, as on a patched tree.
    status = verdict.exit_status(found, applier.PATCHED)
    for result in verdict.surprises(found, applier.PATCHED):
        progress.say(f'{result.scenario}: {result.message}')
    rules = verdict.by_rule(found)
    todo = {rule: advice(rule, outcome) for rule, outcome in rules.items()}
    print(output.table([['Rule', 'Verdict', 'What to do'],
                        *([rule, rules[rule], todo[rule]] for rule in rules)]))
    output.write_json(args.json, {
        'exit_status': status, 'physnet': layout.physnet,
        'strict': args.strict, 'rules': rules, 'advice': todo,
        'scenarios': [dataclasses.asdict(result) for result in found]})
    return status


def check(args: argparse.Namespace, login: logins.Login) -> int:
    physnets = survey.candidate_physnets(login, args.physnet)
    prefix = leftovers.new_prefix()
    plan = PLAN.format(
        access=login.access, auth_url=login.auth_url, prefix=prefix,
        networks=17 if args.strict else 12, physnets=' or '.join(physnets))
    if args.strict:
        plan += f'\n{STRICT_WARNING}'
    if not may_go_on(args, plan):
        return errors.HOLDS

    with deferred_signals() as received:
        try:
            layout = survey.probe(login, physnets,
                                  leftovers.probe_name(prefix))
            found = scenarios.run(
                scenarios.settings(login, layout, args.strict, prefix),
                lambda: bool(received))
        finally:
            leftovers.remove(login, leftovers.find(login, prefix))
    return report(args, found, layout)


def run(args: argparse.Namespace) -> int:
    output.check_writable(args.json)
    with logins.plain_errors():
        login = logins.log_in(args.os_cloud)
        return clean_up(args, login) if args.cleanup else check(args, login)
