"""Subnets that get no leases, and why."""

import collections
from collections.abc import Container
from collections.abc import Iterable
from collections.abc import Iterator
import ipaddress
import shlex

from neutron_segdel.audit import dhcp_remedies as remedies
from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot

Resource = snapshot.Resource
_Cause = tuple[findings.Remedy, str, list[str]]


def segmentation_id(port: Resource) -> str:
    """From Neutron 22 on, a routed segment's DHCP port is named after it."""
    return str(port['device_id']).partition(f'{port["network_id"]}-')[2]


def lacks(port: Resource, subnet_ids: Iterable[str]) -> bool:
    return bool({*subnet_ids} - {ip['subnet_id'] for ip in port['fixed_ips']})


class Coverage:
    def __init__(self, cloud: snapshot.Snapshot,
                 hosts: cloud_hosts.Hosts) -> None:
        self._cloud, self._hosts = cloud, hosts
        self._routed = {each['network_id'] for each in cloud.subnets.values()
                        if each['segment_id']}
        self._served: set[str] = set()
        self._reserved: set[str] = set()
        self._segment_ports: dict[str, list[Resource]] = (
            collections.defaultdict(list))
        # Hosts whose agent may be stalled, with the network that is the cause.
        self._crowded: dict[str, str] = {}
        # Each port that lacks a subnet, after the ids of its segment's.
        self.stuck: list[tuple[set[str], Resource]] = []
        self._pools = {key: _pools(subnet)
                       for key, subnet in cloud.subnets.items()}
        self._taken: collections.Counter[str] = collections.Counter()

    def look_at(self, port: Resource) -> Iterator[findings.Finding]:
        for ip in port['fixed_ips']:
            address = int(ipaddress.ip_address(ip['ip_address']))
            self._taken[ip['subnet_id']] += any(
                address in pool
                for pool in self._pools.get(ip['subnet_id'], ()))
        subnet_ids = [ip['subnet_id'] for ip in port['fixed_ips']]
        if snapshot.is_dhcp_port(port):
            if not self._hosts.dhcp_trouble(port['binding:host_id']):
                self._served.update(subnet_ids)
                if segmentation_id(port):
                    self._segment_ports[port['network_id']].append(port)
        elif port['device_owner'] == snapshot.DHCP:
            self._reserved.update(subnet_ids)
            if port['network_id'] in self._routed:
                yield findings.make(
                    remedies.DELETE_RESERVED, 'port', port,
                    'it is held for any agent',
                    findings.openstack('port', 'delete', port['id']))

    def unserved(self) -> Iterator[findings.Finding]:
        """Call it once every port has been looked at."""
        # An agent makes one port for all the subnets of a segment.
        sharing = collections.defaultdict(list)
        for subnet in self._cloud.subnets.values():
            network = self._cloud.networks[subnet['network_id']]
            if subnet['enable_dhcp'] and network['admin_state_up']:
                sharing[network['id'], subnet['segment_id']].append(subnet)
        yield from self._crowded_hosts(sharing)
        for (network_id, segment_id), subnets in sharing.items():
            segments = [each for each in self._cloud.segments[network_id]
                        if segment_id in ('', each['id'])]
            stuck = self._stuck_ports(segments, subnets) if segment_id else []
            self.stuck += [({each['id'] for each in subnets}, port)
                           for port in stuck]
            lost = [each for each in subnets
                    if stuck or each['id'] not in self._served]
            if lost and (cause := self._cause(lost, segments, stuck)):
                remedy, detail, commands = cause
                for subnet in lost:
                    yield findings.make(remedy, 'subnet', subnet, detail,
                                        *commands)

    def _crowded_hosts(self, with_dhcp: Container[tuple[str, str]]
                       ) -> Iterator[findings.Finding]:
        for key, ports in self._segment_ports.items():
            for host in sorted({port['binding:host_id'] for port in ports}):
                reached = [each['id'] for each in self._cloud.segments[key]
                           if (key, each['id']) in with_dhcp and
                           host in self._hosts.plugging([each])]
                agent = self._hosts.dhcp_agents.get(host)
                # A patched agent says that it can serve them all.
                if len(reached) > 1 and agent and not agent[
                        'configurations'].get('multiple_segments'):
                    self._crowded[host] = key
                    yield findings.make(
                        remedies.SEPARATE, 'network',
                        {**self._cloud.networks[key], 'network_id': key},
                        f'{host} serves DHCP on {", ".join(reached)}',
                        _list_servers(key))

    def _stuck_ports(self, segments: list[Resource],
                     subnets: list[Resource]) -> list[Resource]:
        return [port for segment in segments
                for port in self._segment_ports.get(segment['network_id'], ())
                if segmentation_id(port) == str(segment['segmentation_id']) and
                lacks(port, (each['id'] for each in subnets)) and
                port['binding:host_id'] in self._hosts.plugging(segments) and
                # Else it is that of another segment with the same id.
                {each['segment_id'] for each in self._cloud.subnets_of(port)}
                <= {segment['id']}]

    def _cause(self, subnets: list[Resource], segments: list[Resource],
               stuck: list[Resource]) -> _Cause | None:
        network_id, hosts = subnets[0]['network_id'], self._hosts
        plugging = hosts.plugging(segments)
        troubles = {host: hosts.dhcp_trouble(host) or (
            '' if plugging[host] else 'without a live L2 agent')
            for host in sorted(plugging.keys() & hosts.dhcp_agents.keys())}
        able = [hosts.dhcp_agents[host] for host in troubles
                if not troubles[host]]
        if not able:
            if hosts.has_ovn() or not (plugging and hosts.dhcp_agents):
                return None
            return remedies.BRING_AN_AGENT, '; '.join(
                f'the DHCP agent on {host} is {trouble}'
                for host, trouble in troubles.items()
            ) or 'no DHCP host reaches its segment', [findings.openstack(
                'network', 'agent', 'list', '--agent-type', 'dhcp')]
        if full := [each['id'] for each in subnets if self._is_full(each) and
                    each['id'] not in self._served]:
            detail = f'no address is free on {", ".join(full)}'
            return remedies.WIDEN, detail, [
                findings.openstack('subnet', 'set', '--allocation-pool',
                                   'start=FIRST_IP,end=LAST_IP', key)
                for key in full]
        state = 'DHCP is on'
        if any(each['id'] in self._reserved for each in subnets):
            state = 'its only DHCP port is reserved'
        hosting = self._cloud.hosting_agents(network_id)
        serving = [each['host'] for each in able
                   if hosting is None or each['id'] in hosting]
        if not serving:
            return remedies.SCHEDULE, (
                f'{state}; no working agent hosts it, but {able[0]["host"]} '
                'can'), [findings.openstack(
                    'network', 'agent', 'add', 'network', '--dhcp',
                    able[0]['id'], network_id)]
        if all(host in self._crowded for host in serving):
            culprit = self._crowded[serving[0]]
            return remedies.STALLED, (
                f'{state}; {serving[0]} also has network {culprit}'), [
                    _list_servers(culprit)]
        if stuck:
            return remedies.REPLACE_PORT, (
                f'DHCP port {stuck[0]["id"]} lacks a subnet of its segment'), [
                    findings.repair(network_id)]
        return remedies.SET_UP_AGAIN, state, [findings.repair(network_id)]

    def _is_full(self, subnet: Resource) -> bool:
        key = subnet['id']
        size = sum(pool.stop - pool.start for pool in self._pools[key])
        return (self._taken[key] >= size and key not in self._reserved and
                not snapshot.has_automatic_addresses(subnet))


def _list_servers(network_id: str) -> str:
    return f'pgrep -a dnsmasq | grep {shlex.quote(network_id)}'


def _pools(subnet: Resource) -> list[range]:
    return [range(int(ipaddress.ip_address(pool['start'])),
                  int(ipaddress.ip_address(pool['end'])) + 1)
            for pool in subnet['allocation_pools']]
