"""Find the damage that segment deletes have left. Only --repair writes."""

import argparse
import dataclasses
import pathlib
import time
from typing import Any

from neutron_segdel import errors
from neutron_segdel import output
from neutron_segdel import progress
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories
from neutron_segdel.audit import reach as reaches
from neutron_segdel.audit import repair
from neutron_segdel.audit import report
from neutron_segdel.cloud import agents as cloud_agents
from neutron_segdel.cloud import consent
from neutron_segdel.cloud import login as logins
from neutron_segdel.cloud import settings

# Seconds: for an agent to serve what has just changed, and to replace a port.
SET_UP_TIME = 60
REMAKE_TIME = 10
INTERVAL = 2
REPAIR_TIME = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--segment', metavar='ID',
                        help="also list what blocks this segment's delete")
    parser.add_argument('--repair', action='store_true',
                        help='restore lost DHCP ports')
    parser.add_argument('--yes', action='store_true',
                        help='with --repair, do not ask')
    parser.add_argument('--json', metavar='FILE', type=pathlib.Path,
                        help='also write the findings there')
    settings.add_arguments(
        parser, 'the longest that one request (default: api_timeout, or 30) '
        f'or the repair (default: {REPAIR_TIME}) may take')


def _segment(cloud: inventories.Inventory, text: str) -> inventories.Resource:
    for segments in cloud.segments.values():
        for segment in segments:
            if segment['id'] == text.strip().lower():
                return segment
    raise errors.SegdelError(
        f'there is no segment {text!r}; give --segment an id from "openstack '
        'network segment list"')


def _confirm(api: Any, reach: reaches.Reach, found: list[findings.Finding],
             segment: inventories.Resource | None) -> list[findings.Finding]:
    """Keep what is still so. The cloud changes while it is read."""
    started = time.monotonic()
    while found:
        cloud = inventories.Inventory(api, {each.network_id for each in found})
        suspects = {(each.kind, each.id) for each in found}
        found = [each for each in findings.find(cloud, reach, segment)
                 if (each.kind, each.id) in suspects]
        ages = [cloud.age(resource) for each in found
                if each.kind == findings.NO_DHCP_PORT
                for resource in (cloud.subnets[each.id],
                                 cloud.networks[each.network_id])]
        waited = time.monotonic() - started
        if not ages or waited > SET_UP_TIME or (
                waited > REMAKE_TIME and min(ages) > SET_UP_TIME):
            break
        time.sleep(INTERVAL)
    return found


def _repair(args: argparse.Namespace, login: logins.Login,
            found: list[findings.Finding], repaired: list[str]) -> None:
    """Whatever goes wrong here, the findings stand."""
    lost = [each for each in found if each.kind == findings.NO_DHCP_PORT]
    if not lost:
        print('No DHCP port is lost, so --repair has nothing to do.')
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
            print(f'Subnet {each.id} still has no ACTIVE DHCP port. Check '
                  'that it has a free address, and that an agent hosts it: '
                  f'openstack network agent list --network {each.network_id}')


def run(args: argparse.Namespace) -> int:
    if args.yes and not args.repair:
        raise errors.SegdelError('--yes answers only --repair; give both')
    output.check_writable(args.json)
    with logins.plain_errors():
        login = logins.log_in(args.os_cloud, args)
        progress.say(f'{login}, reading')
        if not (agents := cloud_agents.read(login)):
            raise errors.SegdelError(
                'this login sees no agent, so nothing can be judged; log in '
                'as an admin, on a cloud with agents or OVN')
        reach, cloud = reaches.Reach(agents), inventories.Inventory(login.api)
        segment = None if args.segment is None else _segment(cloud,
                                                             args.segment)
        found = _confirm(login.api, reach,
                         findings.find(cloud, reach, segment), segment)

    queries = report.sql(segment['id'] if segment else None)
    print(report.text(found, cloud.counts, queries), flush=True)
    repaired: list[str] = []
    try:
        if args.repair:
            _repair(args, login, found, repaired)
    finally:
        status = output._write_verdict(args.json, {
            'exit_status': (errors.BROKEN if len(found) > len(repaired)
                            else errors.HOLDS),
            'findings': [dataclasses.asdict(each) for each in found],
            'repaired': repaired, 'read': cloud.counts, 'sql': queries})
    return status
