"""Find the damage that segment deletes have left. Only --repair writes."""

import argparse

from neutron_segdel.audit import blind_spots
from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import kinds
from neutron_segdel.audit import repair
from neutron_segdel.audit import report
from neutron_segdel.audit import search
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views
from neutron_segdel.audit.retire import blockers
from neutron_segdel.audit.retire import rack as racks
from neutron_segdel.cloud import agents as cloud_agents
from neutron_segdel.cloud import consent
from neutron_segdel.cloud import login as logins
from neutron_segdel.cloud import settings
from neutron_segdel.console import errors
from neutron_segdel.console import json_report
from neutron_segdel.console import progress

REPAIR_TIME = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument('--network', metavar='NAME_OR_ID',
                       help='read, report and repair only this network')
    scope.add_argument('--segment', metavar='NAME_OR_ID',
                       help='list what stands in the way of deleting this '
                            'segment, and the next step')
    parser.add_argument('--ignore', metavar='ID', action='append', default=[],
                        type=lambda typed: typed.strip().lower(),
                        help="leave that resource's findings out; repeatable")
    parser.add_argument('--sql', action='store_true',
                        help='also list what REST cannot show, with queries')
    parser.add_argument('--repair', action='store_true',
                        help='restore lost DHCP ports')
    parser.add_argument('--yes', action='store_true',
                        help='with --repair, do not ask')
    json_report.add_argument(parser, 'the findings')
    settings.add_arguments(
        parser, 'the longest that one request (default: api_timeout, or 30) '
        f'or the repair (default: {REPAIR_TIME}) may take')


def _repair(args: argparse.Namespace, view: views.View,
            found: list[findings.Finding], repaired: list[str]) -> None:
    """Restore the lost DHCP ports. A failure leaves the findings valid."""
    lost = [each for each in found if each.cure.repairs]
    if not lost:
        print('--repair has nothing to do, as it only restores DHCP ports.')
        return
    try:
        print(repair.plan(lost), flush=True)
        if not args.yes:
            consent.ask()
        with logins.plain_errors():
            for subnet in repair.restore(view, lost,
                                         args.timeout or REPAIR_TIME):
                repaired.append(subnet)
                print(f'Restored the DHCP port of subnet {subnet}.')
    except errors.SegdelError as error:
        progress.say(str(error))
        return
    for each in lost:
        if each.id not in repaired:
            print(f'Subnet {each.id} still has no ACTIVE DHCP port. Read the '
                  'logs of the DHCP agents that host its network.')


def _scope(args: argparse.Namespace, login: logins.Login
           ) -> tuple[list[str] | None, findings.Resource | None]:
    """Return the networks to read (None for all), and any named segment."""
    if args.segment is not None:
        segment = snapshot.look_up(login.api, 'segment', args.segment)
        return [segment['network_id']], segment
    if args.network is not None:
        network = snapshot.look_up(login.api, 'network', args.network)
        return [network['id']], None
    return None, None


def _read_hosts(login: logins.Login) -> cloud_hosts.Hosts:
    if login.access and 'admin' not in login.access.role_names:
        raise errors.SegdelError(
            f'{login.access.username} is not an admin, and would miss other '
            "projects' ports; log in with the admin role")
    if not (agents := cloud_agents.read(login)):
        raise errors.SegdelError(
            'this login sees no agent, so nothing can be judged; log in as an '
            'admin, on a cloud with agents or OVN')
    return cloud_hosts.Hosts(agents)


def _find_damage(view: views.View, ignored: dict[str, int]
                 ) -> tuple[list[findings.Finding], Exception | None]:
    """Return the findings, and any error that came of reading Nova."""
    def find(some: search.Kinds) -> list[findings.Finding]:
        found = search.find(view, some)
        for each in found:
            if each.id in ignored:
                ignored[each.id] += 1
        return [each for each in found if each.id not in ignored]

    found = search.confirm(view, kinds.IN_NEUTRON, find(kinds.IN_NEUTRON))
    try:
        with logins.plain_errors():
            found += search.confirm_in_nova(view, kinds.IN_NOVA,
                                            find(kinds.IN_NOVA))
    except errors.SegdelError as error:
        view.not_read.append(f'Placement and Nova, as {error}')
        return found, error
    return found, None


def run(args: argparse.Namespace) -> int:
    if args.yes and not args.repair:
        raise errors.SegdelError('--yes answers only --repair; give both')
    if args.ignore and args.segment is not None:
        raise errors.SegdelError(
            '--ignore would hide what uses the segment; leave it out')
    ignored = dict.fromkeys(args.ignore, 0)
    with logins.plain_errors():
        login = logins.log_in(args, is_audit=True)
        findings.REGION.set(login.region)
        progress.on_terminal(f'{login}, reading')
        hosts = _read_hosts(login)
        networks, segment = _scope(args, login)
        view = views.View(login, hosts, networks)
        if not segment or args.repair:
            found, failure = _find_damage(view, ignored)
        else:
            found, failure = [], None
            view.not_read.append("the network's damage, which --network finds")
        rack = None
        if segment and not failure:
            rack = racks.Rack(view.cloud, hosts, segment['id'])
            found += blockers.find(rack, view.nova)

    queries, repaired = blind_spots.sql(segment), list[str]()
    args.document.update(
        findings=[each.as_json() for each in found], ignored=ignored,
        repaired=repaired, read=view.cloud.counts, not_judged=view.not_judged,
        not_read=view.not_read, cannot_see=blind_spots.UNSEEN, sql=queries)
    print(report.text(found, view, ignored), flush=True)
    if args.sql:
        print(blind_spots.text(queries))
    if args.repair:
        _repair(args, view, found, repaired)
    if rack:
        ports = blockers.may_be_bound(rack)
        args.document.update(may_be_bound=ports,
                             verdict=blockers.verdict(rack, found))
        if ports:
            print(blockers.bound_ports_line(ports))
        print(args.document['verdict'])
    if failure:
        raise failure
    left = [each for each in found
            if each.id not in repaired or each.cure.kind == findings.BLOCKER]
    return errors.BROKEN if left else errors.HOLDS
