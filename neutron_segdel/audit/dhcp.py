"""Subnets that lack their DHCP port, and why."""

import collections
from collections.abc import Iterator
import ipaddress
import shlex

from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories

Resource = inventories.Resource
OWNER = 'network:dhcp'
RESERVED_DEVICE_ID = 'reserved_dhcp_port'
# Not "openstack network set --enable": with no change, it sends no request.
REPAIR = ('segdel', 'audit', '--repair')
_RESTART = 'DHCP and DNS pause on each network while its dnsmasq restarts'
SET_UP_AGAIN = findings.Remedy(
    findings.NO_DHCP_PORT,
    'A refused segment delete is the usual cause. Have the agents set the '
    'network up again.',
    interrupts=_RESTART)
SCHEDULE = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Give the network to an agent. If you are emptying the one that is named, '
    'take another that reaches the segment.')
WIDEN = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Add a pool from FIRST_IP to LAST_IP, addresses that nothing outside '
    'Neutron uses, or free an address. Then audit again.',
    interrupts=_RESTART)
DELETE_RESERVED = findings.Remedy(
    findings.RESERVED,
    'Delete it. No agent uses it, and a server without the patch gives it to '
    'the agent of any segment, which then gives no lease.',
    interrupts="its segment's DHCP, if an agent has taken it since this audit")


def serves(port: Resource) -> bool:
    return (port['device_owner'] == OWNER and
            port['device_id'] != RESERVED_DEVICE_ID)


class Coverage:
    def __init__(self, cloud: inventories.Inventory,
                 hosts: drivers.Hosts) -> None:
        self._cloud, self._hosts = cloud, hosts
        self._routed = {each['network_id'] for each in cloud.subnets.values()
                        if each['segment_id']}
        self._served: set[str] = set()
        self._reserved: set[str] = set()
        self._pools = {key: _pools(subnet)
                       for key, subnet in cloud.subnets.items()}
        self._taken: collections.Counter[str] = collections.Counter()

    def look_at(self, port: Resource) -> Iterator[findings.Finding]:
        for ip in port['fixed_ips']:
            address = int(ipaddress.ip_address(ip['ip_address']))
            self._taken[ip['subnet_id']] += any(
                address in pool
                for pool in self._pools.get(ip['subnet_id'], ()))
        if port['device_owner'] != OWNER:
            return
        (self._served if serves(port) else self._reserved).update(
            ip['subnet_id'] for ip in port['fixed_ips'])
        if not serves(port) and port['network_id'] in self._routed:
            yield findings.make(
                DELETE_RESERVED, 'port', port, 'it is held for any agent',
                findings.openstack('port', 'delete', port['id']))

    def unserved(self) -> Iterator[findings.Finding]:
        """Call it once every port has been looked at."""
        # An agent makes one port for all the subnets of a segment.
        sharing = collections.defaultdict(list)
        for key, subnet in self._cloud.subnets.items():
            network = self._cloud.networks[subnet['network_id']]
            if (subnet['enable_dhcp'] and network['admin_state_up'] and
                    key not in self._served):
                sharing[network['id'], subnet['segment_id']].append(subnet)
        for (network_id, segment_id), subnets in sharing.items():
            if able := self._hosts.dhcp_agents([
                    each for each in self._cloud.segments[network_id]
                    if segment_id in ('', each['id'])]):
                remedy, cause, commands = self._cause(subnets, able)
                for subnet in subnets:
                    yield findings.make(remedy, 'subnet', subnet, cause,
                                        *commands)

    def _cause(self, subnets: list[Resource], able: list[Resource]
               ) -> tuple[findings.Remedy, str, list[str]]:
        network_id = subnets[0]['network_id']
        if full := [each['id'] for each in subnets if self._is_full(each)]:
            return WIDEN, f'no address is free on {", ".join(full)}', [
                findings.openstack('subnet', 'set', '--allocation-pool',
                                   'start=FIRST_IP,end=LAST_IP', key)
                for key in full]
        state = 'DHCP is on'
        if any(each['id'] in self._reserved for each in subnets):
            state = 'its only DHCP port is reserved'
        hosting = self._cloud.hosting_agents(network_id)
        if hosting is None or any(each['id'] in hosting for each in able):
            return SET_UP_AGAIN, state, [
                shlex.join([*REPAIR, *findings.region_flags()])]
        agent = min(able, key=lambda each: each['host'])
        cause = f'{state}; no working agent hosts it, but {agent["host"]} can'
        return SCHEDULE, cause, [findings.openstack(
            'network', 'agent', 'add', 'network', '--dhcp', agent['id'],
            network_id)]

    def _is_full(self, subnet: Resource) -> bool:
        key = subnet['id']
        size = sum(pool.stop - pool.start for pool in self._pools[key])
        return (self._taken[key] >= size and key not in self._reserved and
                not inventories.has_automatic_addresses(subnet))


def _pools(subnet: Resource) -> list[range]:
    return [range(int(ipaddress.ip_address(pool['start'])),
                  int(ipaddress.ip_address(pool['end'])) + 1)
            for pool in subnet['allocation_pools']]
