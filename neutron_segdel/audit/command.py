"""Find the damage that segment deletes have left. Only --repair writes."""

import argparse
import dataclasses

from neutron_segdel.audit import blind_spots
from neutron_segdel.audit import blockers
from neutron_segdel.audit import dhcp_remedies
from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import placement
from neutron_segdel.audit import repair
from neutron_segdel.audit import report
from neutron_segdel.audit import search
from neutron_segdel.audit import snapshot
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
                       help='the same for its network, and say whether this '
                            'segment can be deleted')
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


def _repair(args: argparse.Namespace, login: logins.Login,
            hosts: drivers.Hosts, found: list[findings.Finding],
            repaired: list[str]) -> None:
    """Whatever goes wrong here, the findings stand."""
    lost = [each for each in found if each.remedy in dhcp_remedies.REPAIRABLE]
    if not lost:
        print('None of this is for --repair, so it has nothing to do.')
        return
    try:
        print(repair.plan(lost), flush=True)
        if not args.yes:
            consent.ask()
        with logins.plain_errors():
            for subnet in repair.restore(login.api, hosts, lost,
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
    """The networks to read, if not all, and the segment that was named."""
    if args.segment is not None:
        segment = snapshot.look_up(login.api, 'segment', args.segment)
        return [segment['network_id']], segment
    if args.network is not None:
        network = snapshot.look_up(login.api, 'network', args.network)
        return [network['id']], None
    return None, None


def run(args: argparse.Namespace) -> int:
    if args.yes and not args.repair:
        raise errors.SegdelError('--yes answers only --repair; give both')
    with logins.plain_errors():
        login = logins.log_in(args, needs_region=True)
        findings.REGION.set(login.region)
        progress.on_terminal(f'{login}, reading')
        if not (agents := cloud_agents.read(login)):
            raise errors.SegdelError(
                'this login sees no agent, so nothing can be judged; log in '
                'as an admin, on a cloud with agents or OVN')
        networks, segment = _scope(args, login)
        hosts = drivers.Hosts(agents)
        cloud = snapshot.Snapshot(login.api, networks)
        first = search.find(cloud, hosts, segment)
        found = search.confirm(login.api, hosts, first.found, segment)
    published, failure = placement.Audit(login, hosts), None
    try:
        with logins.plain_errors():
            found += published.find(cloud)
    except errors.SegdelError as error:
        failure = error
        published.not_read = [f'Placement and Nova, as {error}']
    not_read = ['other networks'] * bool(networks) + published.not_read

    queries, repaired = blind_spots.sql(segment), list[str]()
    args.document.update(
        findings=[dataclasses.asdict(each) for each in found],
        repaired=repaired, read=cloud.counts, not_judged=first.not_judged,
        not_read=not_read, cannot_see=blind_spots.UNSEEN, sql=queries)
    print(report.text(found, cloud.counts, first.not_judged, not_read),
          flush=True)
    if args.sql:
        print(blind_spots.text(queries))
    if args.repair:
        _repair(args, login, hosts, found, repaired)
    if segment:
        args.document['verdict'] = blockers.verdict(segment, found)
        print(args.document['verdict'])
    if failure:
        raise failure
    mended = [each for each in found if each.id in repaired and
              each.remedy in dhcp_remedies.REPAIRABLE]
    return errors.BROKEN if len(found) > len(mended) else errors.HOLDS
