"""Run the scenarios on an existing cloud, and give a verdict for each rule."""

import argparse
from collections.abc import Iterator
from collections.abc import Sequence
import contextlib
import dataclasses
import signal
from types import FrameType

from neutron_segdel.check import heartbeat
from neutron_segdel.check import leftovers
from neutron_segdel.check import scenarios
from neutron_segdel.check import servers
from neutron_segdel.check import survey
from neutron_segdel.cloud import consent
from neutron_segdel.cloud import login as logins
from neutron_segdel.cloud import settings
from neutron_segdel.console import errors
from neutron_segdel.console import json_report
from neutron_segdel.console import progress
from neutron_segdel.console import tables
from neutron_segdel.patch import states
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import outcomes

PLAN = """\
{login}, this will create and then delete:
- about {networks} VLAN networks named {prefix}-*, one at a time, with VLAN \
ids that Neutron hands out on {physnets};
- segments, subnets and ports on those networks, for which any DHCP agents \
start dnsmasq;
- one address scope, which shows that this check is running.
It also asks {refusals} times for a delete that Neutron must refuse."""
STRICT_WARNING = """\
WARNING: --strict is for staging clouds. It provokes HTTP 500s, makes Nova \
aggregates and may leak a dnsmasq."""

_LEFT_OUT = 'test_routed_subnet_then_segment'
_WHY_LEFT_OUT = 'it makes a Nova aggregate, and a routed subnet with DHCP'
_HOW_TO_CHECK = 'run --strict on a staging cloud'
APPLY = 'run "segdel patch apply" on each controller'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--physnet', metavar='NAME',
                        help='default: one that the DHCP or OVN hosts map')
    parser.add_argument('--strict', action='store_true',
                        help='also check the rules that only patched Neutron '
                             'keeps; for staging clouds')
    parser.add_argument('--dry-run', action='store_true',
                        help='say what would be done, and stop')
    parser.add_argument('--yes', action='store_true', help='do not ask')
    mode = parser.add_mutually_exclusive_group()
    json_report.add_argument(mode, 'the verdict')
    mode.add_argument('--cleanup', action='store_true',
                      help='only remove what killed runs have left')
    settings.add_arguments(
        parser, 'the longest that one request (default: api_timeout, or 30) '
        'or one wait (default: 120) may take')


def advice(rule: str, outcome: str) -> str:
    if outcome in (outcomes.HOLDS, outcomes.NOT_APPLICABLE):
        return 'nothing'
    if outcome == outcomes.MISSING:
        return 'not all of it ran; check again'
    if outcome in outcomes.UNTESTED:
        return 'mend the error shown, and check again'
    if rule == catalog.AUTO_DELETE:
        return (f'{APPLY}, or upgrade to Train 15.2.0, Ussuri 16.1.0, '
                'Victoria or later')
    if rule == 'routed DHCP':
        return f'{APPLY} and DHCP host'
    if rule in catalog.STRICT_RULES:
        return f'{APPLY}; upgrading does not mend it'
    return 'look for local changes: every release keeps this rule'


def may_go_on(args: argparse.Namespace, plan: str) -> bool:
    print(plan, flush=True)
    if not (args.dry_run or args.yes):
        consent.ask()
    return not args.dry_run


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Hold back Ctrl-C, so that no request in flight leaves a network."""
    received: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        received.append(number)
        restore()
        progress.say('stopping after this scenario, to leave nothing behind; '
                     'once more stops at once')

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
    # Listed first, so that a run which starts meanwhile has none of them.
    networks = leftovers.find(login)
    alive, scopes = heartbeat.listen(login)
    for prefix in sorted(alive):
        print(f'Leaving {prefix}-*, as that check is still running.')
    networks = [network for network in networks
                if not network['name'].startswith(tuple(alive))]
    names = ''.join(f'\n- {each["name"]}' for each in networks + scopes)
    if not names:
        print(f'{login}, no killed run has left anything.')
    elif may_go_on(args, f'This will delete:{names}'):
        leftovers.remove(login, networks)
        for scope in scopes:
            heartbeat.remove(login, scope)
    return errors.HOLDS


def report(args: argparse.Namespace, found: verdict.Results,
           layout: survey.Layout, left_behind: Sequence[str] = (),
           census: servers.Census = servers.NOT_ASKED) -> int:
    # Every rule that was asked for has to hold, as on a patched tree.
    status = verdict.exit_status(found, states.PATCHED)
    if left_behind:
        status = verdict.worst([status, errors.COULD_NOT_TELL])
    for result in verdict.surprises(found, states.PATCHED):
        progress.say(f'{result.scenario}: {result.message}')

    rules = verdict.by_rule(found)
    todo = {rule: advice(rule, outcome) for rule, outcome in rules.items()}
    is_stock = census.patched in ('none', 'some')
    unchecked = {rule: {'at_stake': stake,
                        'how': (_HOW_TO_CHECK if rule in scenarios.RULES and
                                not is_stock else 'run "segdel audit"')}
                 for rule, stake in catalog.AT_STAKE.items()
                 if rule not in rules}
    left_out = ({} if args.strict or layout.backend == 'ovn'
                else {_LEFT_OUT: _WHY_LEFT_OUT})
    print(f'Backend: {layout.backend}, on {tables.printable(layout.physnet)}.')
    print(tables.markdown([
        ['Rule', 'Verdict', 'What to do'],
        *([rule, rules[rule], todo[rule]] for rule in rules),
        *([rule, 'not patched' if is_stock else 'not checked',
           f'{each["how"]}: {each["at_stake"]}']
          for rule, each in unchecked.items())]))
    for line in verdict.not_applicable(found):
        print(f'{line}.')
    for scenario, why in left_out.items():
        print(f'Left out without --strict: {scenario}, since {why}.')
    print(census)
    if is_stock and unchecked:
        print('So this cloud has the faults marked "not patched", unless its '
              'release or backend lacks that feature. "segdel audit" finds '
              'the damage that they have done.')
    for what in left_behind:
        print(f'Left behind: {what}. Run "segdel check --cleanup".')
    args.document.update({
        'backend': layout.backend,
        'physnet': layout.physnet, 'strict': args.strict, 'rules': rules,
        'advice': todo, 'not_checked': unchecked, 'left_out': left_out,
        'left_behind': list(left_behind), 'servers_patched': census.patched,
        'scenarios': [dataclasses.asdict(result) for result in found]})
    return status


def check(args: argparse.Namespace, login: logins.Login) -> int:
    physnets = survey.candidate_physnets(login, args.physnet)
    prefix = leftovers.new_prefix()
    plan = PLAN.format(
        login=login, prefix=prefix,
        # One more for the survey, and one for the question to the servers.
        networks=scenarios.count_networks(args.strict) + 2,
        physnets=tables.printable(' or '.join(physnets)),
        refusals=servers.QUESTIONS)
    if args.strict:
        plan += f'\n{STRICT_WARNING}'
    if not may_go_on(args, plan):
        return errors.HOLDS

    with deferred_signals() as received, heartbeat.beating(login, prefix):
        try:
            layout = survey.probe(login, physnets,
                                  leftovers.probe_name(prefix))
            found = scenarios.run(
                scenarios.tempest_sections(layout, args.strict, prefix,
                                           args.timeout),
                lambda: bool(received), login)
            census = servers.ask(login, layout, leftovers.probe_name(prefix),
                                 lambda: bool(received))
        except BaseException:
            for what in leftovers.remove_all(login, prefix):
                progress.say(f'left behind: {what}')
            raise
        left = [f'any network named {prefix}-* (interrupted)']
        try:
            left = leftovers.remove_all(login, prefix)
        finally:
            status = report(args, found, layout, left, census)
    return status


def run(args: argparse.Namespace) -> int:
    with logins.plain_errors():
        login = logins.log_in(args)
        return clean_up(args, login) if args.cleanup else check(args, login)
