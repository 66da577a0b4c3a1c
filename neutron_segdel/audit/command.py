"""Find the damage that segment deletes have left. Only --repair writes."""

import argparse
import dataclasses

from neutron_segdel import errors
from neutron_segdel import json_report
from neutron_segdel import progress
from neutron_segdel.audit import dhcp
from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories
from neutron_segdel.audit import placement
from neutron_segdel.audit import repair
from neutron_segdel.audit import report
from neutron_segdel.audit import search
from neutron_segdel.cloud import agents as cloud_agents
from neutron_segdel.cloud import consent
from neutron_segdel.cloud import login as logins
from neutron_segdel.cloud import settings

REPAIR_TIME = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--segment', metavar='ID',
                        help="also list what blocks this segment's delete")
    parser.add_argument('--repair', action='store_true',
                        help='restore lost DHCP ports')
    parser.add_argument('--yes', action='store_true',
                        help='with --repair, do not ask')
    json_report.add_argument(parser, 'the findings')
    settings.add_arguments(
        parser, 'the longest that one request (default: api_timeout, or 30) '
        f'or the repair (default: {REPAIR_TIME}) may take')


def _repair(args: argparse.Namespace, login: logins.Login,
            found: list[findings.Finding], repaired: list[str]) -> None:
    """Whatever goes wrong here, the findings stand."""
    lost = [each for each in found if each.remedy == dhcp.SET_UP_AGAIN.text]
    if not lost:
        print('None of this is for --repair, so it has nothing to do.')
        return
    try:
        print(repair.plan(lost), flush=True)
        if not args.yes:
            consent.ask()
        with logins.plain_errors():
            for subnet in repair.restore(login.api, lost,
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


def run(args: argparse.Namespace) -> int:
    if args.yes and not args.repair:
        raise errors.SegdelError('--yes answers only --repair; give both')
    with logins.plain_errors():
        login = logins.log_in(args, needs_region=True)
        findings.REGION.set(login.region)
        progress.say(f'{login}, reading')
        if not (agents := cloud_agents.read(login)):
            raise errors.SegdelError(
                'this login sees no agent, so nothing can be judged; log in '
                'as an admin, on a cloud with agents or OVN')
        hosts, cloud = drivers.Hosts(agents), inventories.Inventory(login.api)
        segment = None if args.segment is None else cloud.segment(args.segment)
        first = search.find(cloud, hosts, segment)
        found = search.confirm(login.api, hosts, first.found, segment)
    published, failure = placement.Audit(login, hosts), None
    try:
        with logins.plain_errors():
            found += published.find(cloud)
    except errors.SegdelError as error:
        failure = error
        published.not_read = [f'Placement and Nova, as {error}']

    queries = report.sql(segment)
    print(report.text(found, cloud.counts, first.not_judged, queries,
                      published.not_read), flush=True)
    repaired: list[str] = []
    try:
        if args.repair:
            _repair(args, login, found, repaired)
    finally:
        args.document.update({
            'exit_status': (errors.BROKEN if len(found) > len(repaired)
                            else errors.HOLDS),
            'findings': [dataclasses.asdict(each) for each in found],
            'repaired': repaired, 'read': cloud.counts,
            'not_judged': first.not_judged, 'not_read': published.not_read,
            'sql': queries})
    if failure:
        args.document['exit_status'] = errors.COULD_NOT_TELL
        raise failure
    return int(args.document['exit_status'])
