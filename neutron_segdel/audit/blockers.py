"""What keeps one segment from being deleted."""

from collections.abc import Iterator

from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories

Resource = inventories.Resource
AUTO_DELETED = ('network:dhcp', 'network:distributed',
                'network:floatingip_agent_gateway')
DELETE_PORT = findings.Remedy(
    findings.BLOCKER, 'Move its server to another segment, or delete it.',
    interrupts='a server loses this port and its addresses, for good')
ASK_OWNER = findings.Remedy(
    findings.BLOCKER,
    'Remove it through what owns it, such as a router or a load balancer.')
SETTLE = findings.Remedy(
    findings.BLOCKER,
    'REST does not show which segment it is bound to. It is bound to this one '
    'only if this lists it.', guess=True)
DELETE_SUBNET = findings.Remedy(
    findings.BLOCKER, 'Delete it, once its ports are gone.',
    interrupts='its DHCP stops, and ports lose their SLAAC addresses on it')


def sql(segment: Resource) -> str:
    return ('SELECT port_id, host FROM ml2_port_binding_levels '
            f'WHERE segment_id = {findings.sql_ids([segment])};')


class Blockers:
    def __init__(self, cloud: inventories.Inventory, hosts: drivers.Hosts,
                 segment: Resource) -> None:
        self._cloud, self._hosts, self._segment = cloud, hosts, segment

    def look_at(self, port: Resource) -> Iterator[findings.Finding]:
        if port['network_id'] != self._segment['network_id']:
            return
        owner = port['device_owner']
        # An automatic address can be of any segment, and goes with its subnet.
        homes = {each['segment_id'] for each in self._cloud.subnets_of(port)
                 if not inventories.has_automatic_addresses(each)}
        if self._segment['id'] in homes and owner not in AUTO_DELETED:
            yield _certain(port, 'with an address on it')
        elif not port['binding:vif_type']:
            if self._cloud.may_have_inactive_binding(port):
                yield self._guess(port, 'with an inactive binding')
        elif port['binding:vif_type'] == 'distributed':
            yield self._guess(port, 'bound on each host of its router')
        elif inventories.is_bound(port):
            yield from self._bound(port, homes)

    def subnets(self) -> Iterator[findings.Finding]:
        for subnet in self._cloud.subnets.values():
            if subnet['segment_id'] == self._segment['id']:
                yield findings.make(
                    DELETE_SUBNET, 'subnet', subnet, 'it is on it',
                    findings.openstack('subnet', 'delete', subnet['id']))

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
        if port['device_owner'] in AUTO_DELETED:
            yield self._guess(port, f'{where}; it blocks only before 15.2.0 '
                              'and on 16.0.0')
        elif len(possible) > 1 or homes - {''}:
            yield self._guess(port, where)
        else:
            yield _certain(port, where)

    def _guess(self, port: Resource, why: str) -> findings.Finding:
        return findings.make(SETTLE, 'port', port, _detail(port, why),
                             findings.mysql(sql(self._segment)))


def _certain(port: Resource, why: str) -> findings.Finding:
    is_servers = port['device_owner'].partition(':')[0] in ('', 'compute')
    remedy, verb = ((DELETE_PORT, 'delete') if is_servers
                    else (ASK_OWNER, 'show'))
    return findings.make(remedy, 'port', port, _detail(port, why),
                         findings.openstack('port', verb, port['id']))


def _detail(port: Resource, why: str) -> str:
    return f'{port["device_owner"] or "no owner"}, {why}'
