"""What Neutron publishes about a segment, in Placement and in Nova."""

import dataclasses
import ipaddress
import time
from typing import Any

from tempest.lib import exceptions

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters

RESOURCE_CLASS = 'IPV4_ADDRESS'
NAME = 'Neutron segment id {}'
# Seconds with no change. Each API worker sends a batch every two seconds, so a
# right value may be passing; and a wrong one may only be slow.
QUIET_IF_RIGHT = 5
QUIET_IF_WRONG = 20


@dataclasses.dataclass(frozen=True)
class Published:
    has_provider: bool = False
    total: int = 0
    reserved: int = 0
    # None if there is no aggregate.
    hosts: tuple[str, ...] | None = None


def count(subnet: clouds.Resource) -> tuple[int, int]:
    """Its addresses, and how many of them its gateway and DHCP take."""
    pooled = sum(int(ipaddress.ip_address(pool['end'])) -
                 int(ipaddress.ip_address(pool['start'])) + 1
                 for pool in subnet['allocation_pools'])
    if not pooled:
        return 0, 0
    gateway = int(bool(subnet['gateway_ip']))
    return pooled + gateway, gateway + subnet['enable_dhcp']


def read(manager: Any, segment: clouds.Resource) -> Published:
    aggregates = manager.aggregates_client.list_aggregates()['aggregates']
    hosts = next((tuple(sorted(each['hosts'])) for each in aggregates
                  if each['name'] == NAME.format(segment['id'])), None)
    try:
        found = (manager.resource_providers_client
                 .list_resource_provider_inventories(segment['id'])
                 ['inventories'].get(RESOURCE_CLASS, {}))
    except exceptions.NotFound:
        return Published(hosts=hosts)
    return Published(True, found.get('total', 0), found.get('reserved', 0),
                     hosts)


def wait_until_quiet(manager: Any, segment: clouds.Resource,
                     right: Published) -> Published:
    last, since = None, 0.0

    def is_quiet(seen: Published) -> bool:
        nonlocal last, since
        if seen != last:
            last, since = seen, time.monotonic()
        return time.monotonic() - since > (
            QUIET_IF_RIGHT if seen == right else QUIET_IF_WRONG)

    return waiters.wait_for(
        f'the inventory of segment {segment["id"]} to stop changing',
        lambda: read(manager, segment), is_quiet)
