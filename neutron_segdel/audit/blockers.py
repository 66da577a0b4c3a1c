"""What keeps one segment from being deleted, and what to do next."""

from collections.abc import Iterator
from collections.abc import Sequence
import dataclasses

from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import snapshot

Resource = snapshot.Resource
AUTO_DELETED = ('network:dhcp', 'network:distributed',
                'network:floatingip_agent_gateway')
ROUTER_INTERFACES = (
    'network:router_interface', 'network:router_interface_distributed',
    'network:ha_router_replicated_interface',
    'network:router_centralized_snat')
MOVE_SERVER = findings.Remedy(
    findings.BLOCKER,
    'Move the server: remove this port from it, migrate it to a host of '
    'another segment, and add the network again. It gets a new address. '
    'docs/retire.md has the commands.')
ASK_OWNER = findings.Remedy(
    findings.BLOCKER,
    'Remove it through what owns it, such as a load balancer.')
SETTLE = findings.Remedy(
    findings.BLOCKER,
    'REST does not show which segment it is bound to. It is bound to this one '
    'only if this lists it.', guess=True)
DELETE_PORT = findings.Remedy(
    findings.BLOCKER, 'Nothing uses it. Delete it.',
    interrupts='whoever made the port loses it and its addresses, for good')
DETACH_ROUTER = findings.Remedy(
    findings.BLOCKER, 'Take the subnet off its router, after the servers.',
    interrupts='the subnet loses its gateway')
DELETE_SUBNET = findings.Remedy(
    findings.BLOCKER, 'Delete it, once its ports are gone.',
    interrupts='its DHCP stops, and ports lose their SLAAC addresses on it')
# In their order. The first three are for the operator to do by hand.
_STEPS = {
    MOVE_SERVER.text: 'move its servers',
    ASK_OWNER.text: "have the ports' owners remove them",
    SETTLE.text: 'run the query; a port that it does not list is no obstacle',
    DELETE_PORT.text: 'delete its unused ports',
    DETACH_ROUTER.text: 'take its subnets off their routers',
    DELETE_SUBNET.text:
        'delete its subnets. A segment delete now would be refused, and '
        'stock Neutron would still destroy its DHCP port'}


def verdict(segment: Resource, found: Sequence[findings.Finding]) -> str:
    remedies = {each.remedy for each in found}
    for text, step in _STEPS.items():
        if text in remedies:
            return f'no-go: segment {segment["id"]} is in use. Next, {step}.'
    return 'go: nothing blocks the segment. Next, run: ' + findings.openstack(
        'network', 'segment', 'delete', segment['id'])


def sql(segment: Resource) -> str:
    return ('SELECT port_id, host FROM ml2_port_binding_levels '
            f'WHERE segment_id = {findings.sql_ids([segment])};')


class Blockers:
    def __init__(self, cloud: snapshot.Snapshot, hosts: drivers.Hosts,
                 segment: Resource) -> None:
        self._cloud, self._hosts, self._segment = cloud, hosts, segment
        self._ports: list[findings.Finding] = []
        self._dhcp_ports: list[Resource] = []

    def look_at(self, port: Resource) -> None:
        if port['network_id'] != self._segment['network_id']:
            return
        if port['device_owner'] == 'network:dhcp':
            self._dhcp_ports.append(port)
        if port['device_owner'] not in AUTO_DELETED:
            self._ports += self._judge(port)

    def found(self) -> list[findings.Finding]:
        order = list(_STEPS)
        found = sorted([*self._ports, *self._subnets()],
                       key=lambda each: order.index(each.remedy))
        if not any(each.remedy in order[:3] for each in found):
            return found
        # Pasted now, these would cut off what still runs there.
        return [dataclasses.replace(each, commands=[])
                if each.remedy in order[4:] else each for each in found]

    def _judge(self, port: Resource) -> Iterator[findings.Finding]:
        # An automatic address can be of any segment, and goes with its subnet.
        homes = {each['segment_id'] for each in self._cloud.subnets_of(port)
                 if not snapshot.has_automatic_addresses(each)}
        if self._segment['id'] in homes:
            yield self._certain(port, 'with an address on it')
        elif not port['binding:vif_type']:
            if self._cloud.may_have_inactive_binding(port):
                yield self._guess(port, 'with an inactive binding')
        elif port['binding:vif_type'] == 'distributed':
            yield self._guess(port, 'bound on each host of its router')
        elif snapshot.is_bound(port):
            yield from self._bound(port, homes)

    def _subnets(self) -> Iterator[findings.Finding]:
        for key, subnet in self._cloud.subnets.items():
            if subnet['segment_id'] != self._segment['id']:
                continue
            # Stock refuses a SLAAC subnet that has a port's only address.
            first = [findings.openstack('port', 'delete', port['id'])
                     for port in self._dhcp_ports
                     if snapshot.has_automatic_addresses(subnet) and
                     {each['segment_id'] for each in self._cloud.subnets_of(
                         port)} == {self._segment['id']}]
            yield findings.make(DELETE_SUBNET, 'subnet', subnet, 'it is on it',
                                *first,
                                findings.openstack('subnet', 'delete', key))

    def _bound(self, port: Resource,
               homes: set[str]) -> Iterator[findings.Finding]:
        segments = self._cloud.segments[port['network_id']]
        possible = {each['id'] for each in segments}
        binder = self._hosts.binder_of(port)
        if isinstance(binder, drivers.Binder):
            possible = {each['id'] for each in segments
                        if binder.reaches(each)} or possible
            # OVN takes the first that the host reaches, whatever the address.
            if binder.driver != 'ovn':
                possible = possible & homes or possible
        if self._segment['id'] not in possible:
            return
        where = f'bound on {port["binding:host_id"]}'
        if len(possible) > 1 or homes - {''}:
            yield self._guess(port, where)
        else:
            yield self._certain(port, where)

    def _guess(self, port: Resource, why: str) -> findings.Finding:
        return findings.make(SETTLE, 'port', port, _detail(port, why),
                             findings.mysql(sql(self._segment)))

    def _certain(self, port: Resource, why: str) -> findings.Finding:
        owner, device = port['device_owner'], port['device_id']
        detail = _detail(port, why)
        if owner.startswith('compute:'):
            addresses = ', '.join(ip['ip_address'] for ip in port['fixed_ips'])
            return findings.make(
                MOVE_SERVER, 'port', port,
                f'server {device or "unknown"}, at {addresses or "no address"}'
                f', on {port["binding:host_id"] or "no host"}')
        subnets = [each['id'] for each in self._cloud.subnets_of(port)
                   if each['segment_id'] == self._segment['id']]
        if owner in ROUTER_INTERFACES and subnets:
            return findings.make(DETACH_ROUTER, 'port', port, detail, *(
                findings.openstack('router', 'remove', 'subnet', '--', device,
                                   key) for key in subnets))
        remedy, verb = ((ASK_OWNER, 'show') if owner or device
                        else (DELETE_PORT, 'delete'))
        return findings.make(remedy, 'port', port, detail,
                             findings.openstack('port', verb, port['id']))


def _detail(port: Resource, why: str) -> str:
    return f'{port["device_owner"] or "no owner"}, {why}'
