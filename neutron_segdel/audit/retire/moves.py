"""Move a server to another segment, or say why it has to stay.

The server keeps its port, and so its MAC address, security groups, address
pairs and trunk. Only the port's addresses change. Until the move has ended,
tags on the port say what it had, so that a later audit can finish or undo it.
"""

import collections
from collections.abc import Iterator
import contextlib
import functools
import ipaddress
import shlex

from neutron_segdel.audit import findings
from neutron_segdel.audit import nova
from neutron_segdel.audit import snapshot
from neutron_segdel.audit.retire import rack as racks

Resource = snapshot.Resource
ADDRESS_TAG, FLOATING_TAG = 'segdel-ip=', 'segdel-floating-ip='
WAIT_SECONDS = 3600
MOVE = findings.Remedy(
    findings.BLOCKER,
    'Move the server. It keeps its port, with its security groups, address '
    'pairs and trunk, and gets its floating IPs back. If a command fails, '
    'audit again at once: that finishes the move, or undoes it.',
    interrupts='each server is off the network while it is migrated and '
               'rebooted, and gets a new address')
RESUME = findings.Remedy(
    findings.BLOCKER,
    'Its move was interrupted. These commands finish it or, if the server has '
    'not left, give it back what it had.',
    interrupts='a running server that has left is rebooted')
STAYS = findings.Remedy(
    findings.BLOCKER,
    'The server cannot be moved safely, so no command touches it. Remove the '
    'reason, or have its owner move or delete it.')


class CannotMove(Exception):
    pass


def _tagged(port: Resource, prefix: str) -> list[str]:
    return [tag.removeprefix(prefix) for tag in port['tags']
            if tag.startswith(prefix)]


def _tag_flags(addresses: list[str], floating: list[Resource]) -> list[str]:
    return [*(f'--tag={ADDRESS_TAG}{each}' for each in addresses),
            *(f'--tag={FLOATING_TAG}{each["id"]}' for each in floating)]


def _wait_while(server: Resource, status: str) -> str:
    show = findings.openstack('server', 'show', '-f', 'value', '-c', 'status',
                              server['id'])
    return shlex.join(['timeout', str(WAIT_SECONDS), 'sh', '-c',
                       f'while {show} | grep -qx {status}; do sleep 1; done'])


def _confirm(server: Resource) -> list[str]:
    return [findings.openstack('server', 'resize', 'confirm', server['id']),
            _wait_while(server, 'VERIFY_RESIZE')]


def _associate(port: Resource, floating: list[Resource]) -> list[str]:
    return [findings.openstack('floating', 'ip', 'set', '--port', port['id'],
                               each['id']) for each in floating]


def _settle(port: Resource, server: Resource, subnets: list[Resource],
            floating: list[Resource]) -> list[str]:
    """Return the commands that readdress and reboot a migrated server."""
    has = {ip['subnet_id'] for ip in port['fixed_ips']}
    new = [f'--fixed-ip=subnet={each["id"]}' for each in subnets
           if each['id'] not in has]
    return [*[findings.openstack('port', 'set', *new, port['id'])] * bool(new),
            *_associate(port, floating),
            # It was started with no address, and may have given up on DHCP.
            *[findings.openstack('server', 'reboot', server['id'])] * (
                server['OS-EXT-STS:power_state'] == nova.RUNNING)]


class Planner:
    def __init__(self, rack: racks.Rack, reader: nova.Reader | None) -> None:
        self._rack, self._nova = rack, reader
        # By subnet and by host, with the moves that have been planned.
        self._taken = snapshot.count_pool_addresses(rack.cloud.subnets,
                                                    rack.ports)
        self._arrivals: collections.Counter[str] = collections.Counter()
        self._routed_to = {
            (ip['subnet_id'], rack.routers.get(port['device_id'], {}).get(
                'external_gateway_info', {}).get('network_id'))
            for port in rack.ports for ip in port['fixed_ips']
            if port['device_owner'] in racks.ROUTER_INTERFACES}

    def concerns(self, port: Resource) -> bool:
        return port['device_owner'].startswith('compute:') and bool(
            self._rack.has(port) or self._earlier_addresses(port))

    def finding(self, port: Resource) -> findings.Finding:
        earlier = self._earlier_addresses(port)
        what = (f'server {port["device_id"] or "unknown"}, at '
                f'{", ".join(earlier or self._rack.addresses(port))}, on '
                f'{port["binding:host_id"] or "no host"}')
        try:
            server = self._nova and self._nova.server(port['device_id'])
            if not server:
                raise CannotMove('Nova does not show that server')
            if earlier:
                return findings.make(RESUME, 'port', port, what,
                                     *self._resume(port, server, earlier))
            outcome, commands = self._move(port, server)
        except CannotMove as reason:
            return findings.make(STAYS, 'port', port, f'{what}: {reason}')
        return findings.make(MOVE, 'port', port, f'{what}: {outcome}',
                             *commands)

    def _subnet_with(self, address: str) -> Resource | None:
        """Return the segment's subnet that has this address in a pool."""
        with contextlib.suppress(ValueError):
            return next((each for each in self._rack.subnets.values()
                         if snapshot.is_in_a_pool(each, address)), None)
        return None

    def _earlier_addresses(self, port: Resource) -> list[str]:
        # Its owner can write any tag, and must gain nothing by that.
        return list(filter(self._subnet_with, _tagged(port, ADDRESS_TAG)))

    def _move(self, port: Resource,
              server: Resource) -> tuple[str, list[str]]:
        addresses = self._rack.addresses(port)
        floating = self._rack.floating_ips_of[port['id']]
        if reasons := list(self._reasons_to_stay(port, server)):
            raise CannotMove('; '.join(reasons))
        host, subnets = self._choose(self._hosts_for(port, server), addresses,
                                     floating)
        tags = _tag_flags(addresses, floating)
        return (f'it goes to {host}, and loses that address for one on '
                + ', '.join(each['cidr'] for each in subnets)), [
            findings.openstack('port', 'set', *tags, port['id']),
            *(findings.openstack('floating', 'ip', 'unset', '--port',
                                 each['id']) for each in floating),
            findings.openstack('port', 'set', '--no-fixed-ip', port['id']),
            findings.openstack('--os-compute-api-version=2.56', 'server',
                               'migrate', f'--host={host}', server['id']),
            _wait_while(server, 'RESIZE'), *_confirm(server),
            *_settle(port, server, subnets, floating),
            findings.openstack('port', 'unset', *tags, port['id'])]

    def _resume(self, port: Resource, server: Resource,
                addresses: list[str]) -> list[str]:
        if server['status'] == 'RESIZE':
            return [_wait_while(server, 'RESIZE')]
        floating = [each for key in _tagged(port, FLOATING_TAG)
                    if (each := self._rack.floating_ips.get(key)) and
                    each['project_id'] == port['project_id']]
        loose = [each for each in floating if not each['port_id']]
        untag = findings.openstack(
            'port', 'unset', *_tag_flags(addresses, floating), port['id'])
        if not self._rack.may_reach(host := port['binding:host_id']):
            _, subnets = self._choose([host], addresses, loose, port)
            return [*_confirm(server) * (server['status'] == 'VERIFY_RESIZE'),
                    *_settle(port, server, subnets, loose), untag]
        lost = [f'--fixed-ip=ip-address={each}' for each in addresses
                if each not in self._rack.addresses(port)]
        if not lost and not loose:
            raise CannotMove(
                'its move has failed, and was undone. "openstack server event '
                f'list {server["id"]}" may say why. To try again: {untag}')
        return [*[findings.openstack('port', 'set', *lost, port['id'])
                  ] * bool(lost), *_associate(port, loose)]

    def _reasons_to_stay(self, port: Resource,
                         server: Resource) -> Iterator[str]:
        rack = self._rack
        if (state := server['OS-EXT-STS:task_state'] or server['status']
                ) not in ('ACTIVE', 'SHUTOFF'):
            yield f'it is {state}, and not ACTIVE or SHUTOFF'
        if server.get('locked'):
            yield 'it is locked'
        subnets = rack.cloud.subnets_of(port)
        if automatic := list(filter(snapshot.has_automatic_addresses,
                                    subnets)):
            yield (f'its SLAAC address goes only with subnet '
                   f'{automatic[0]["id"]}; if all servers can do without that '
                   'until they have moved, delete the subnet first')
        elif len(subnets) > len({each['ip_version'] for each in subnets}):
            yield 'its port has several addresses of one IP version'
        elif not all(map(self._subnet_with, rack.addresses(port))):
            yield 'its address was chosen by hand, outside the pools'
        yield from rack.references(port)
        for pair in port['allowed_address_pairs']:
            if rack.overlaps(pair['ip_address']):
                yield (f'its allowed address pair {pair["ip_address"]} works '
                       'only on this segment')
        for each in rack.floating_ips_of[port['id']]:
            if each['project_id'] != port['project_id']:
                yield f"floating IP {each['id']} is another project's"

    @functools.cached_property
    def _destinations(self) -> dict[str, Resource]:
        """Map each host that reaches just one other segment to that one."""
        rack = self._rack
        reached = collections.defaultdict(list)
        for segment in (rack.segment, *rack.others):
            for host in rack.hosts.reaching(segment):
                reached[host].append(segment)
        return {host: segments[0] for host, segments in reached.items()
                if len(segments) == 1 and segments[0] is not rack.segment and
                rack.hosts.can_plug(host, segments[0])}

    def _hosts_for(self, port: Resource, server: Resource) -> list[str]:
        """Return the hosts that Nova allows, and where all its ports bind."""
        assert self._nova
        zones = self._nova.working_hosts
        hosts = [host for host in self._destinations if host in zones]
        if not hosts:
            raise CannotMove('no working compute host reaches just one other '
                             'segment of the network')
        # Before 2024.1, Nova does not show whether a server is pinned.
        if zone := server.get('pinned_availability_zone',
                              server['OS-EXT-AZ:availability_zone']):
            hosts = [host for host in hosts if zones[host] == zone]
            if not hosts:
                raise CannotMove(f'it is pinned to availability zone {zone}, '
                                 'which has no host of another segment')
        for other, segments in self._rack.cloud.ports_of_server(server['id']):
            if other['binding:vnic_type'] != 'normal':
                raise CannotMove(f'its port {other["id"]} has the vnic_type '
                                 f'{other["binding:vnic_type"]}')
            if other['id'] != port['id']:
                hosts = [host for host in hosts if any(
                    self._rack.hosts.can_plug(host, one) for one in segments)]
            if not hosts:
                raise CannotMove(f'its port {other["id"]} would not bind on '
                                 'any host of another segment')
        return hosts

    def _choose(self, hosts: list[str], addresses: list[str],
                floating: list[Resource], port: Resource | None = None
                ) -> tuple[str, list[Resource]]:
        """Pick the least used host that has a subnet for each address.

        ``port`` is given if it may have its new addresses already.
        """
        for host in sorted(hosts, key=lambda host: (self._arrivals[host],
                                                    host)):
            subnets = [self._replacement(host, address, floating, port)
                       for address in addresses]
            if all(subnets):
                self._arrivals[host] += 1
                self._taken.update(each['id'] for each in subnets)
                return host, subnets
        raise CannotMove(
            'no other segment has a matching subnet with a free address'
            + ', and a router for its floating IP' * bool(floating))

    def _replacement(self, host: str, address: str, floating: list[Resource],
                     port: Resource | None) -> Resource:
        """Return the subnet for that address on the host's segment, or {}."""
        cloud, old = self._rack.cloud, self._subnet_with(address) or {}
        version = ipaddress.ip_address(address).version
        for subnet in cloud.subnets_of(port) if port else ():
            if subnet['ip_version'] == version:
                return subnet
        segment = self._destinations.get(host)
        return next((
            subnet for key, subnet in cloud.subnets.items()
            if segment and subnet['segment_id'] == segment['id'] and
            subnet['ip_version'] == version and
            subnet['enable_dhcp'] >= old['enable_dhcp'] and
            {*subnet['service_types']} <= {*old['service_types']} and
            not snapshot.has_automatic_addresses(subnet) and
            self._taken[key] < snapshot.pool_size(subnet) and
            all((key, each['floating_network_id']) in self._routed_to
                for each in floating if version == 4)), {})
