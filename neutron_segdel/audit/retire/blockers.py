"""List all that stands in a segment's way, with commands for one step."""

from collections.abc import Iterator
from collections.abc import Sequence
import dataclasses

from neutron_segdel.audit import findings
from neutron_segdel.audit import nova
from neutron_segdel.audit import snapshot
from neutron_segdel.audit.retire import moves
from neutron_segdel.audit.retire import rack as racks

Resource = snapshot.Resource
NAMED_PORTS = 10
NEEDED = findings.Remedy(
    findings.BLOCKER,
    'Neutron would let the segment go, and break this. Change that first, or '
    'delete the whole network.')
IN_USE = findings.Remedy(
    findings.BLOCKER,
    'It is in use, so no command touches it. Ask whoever uses it.')
DELETE_PORT = findings.Remedy(
    findings.BLOCKER, 'Nothing that the API shows uses it. Delete it.',
    interrupts='whoever made the port loses it and its addresses, for good')
DETACH_ROUTER = findings.Remedy(
    findings.BLOCKER, 'Take the subnet off its router.',
    interrupts='the subnet loses its gateway')
DELETE_SUBNET = findings.Remedy(
    findings.BLOCKER,
    'Delete it once nothing else stands in the way. Delete any IPv6 subnet '
    'first, or Nova may refuse every boot on the network.',
    interrupts='its DHCP stops, and ports lose their SLAAC addresses on it')
# In their order.
_STEPS = {
    moves.RESUME: 'finish or undo the moves that were interrupted',
    NEEDED: 'decide what becomes of the network',
    moves.MOVE: 'move its servers',
    moves.STAYS: 'decide what becomes of the servers that cannot move',
    IN_USE: 'decide what becomes of what is in use',
    DELETE_PORT: 'delete its unused ports',
    DETACH_ROUTER: 'take its subnets off their routers',
    DELETE_SUBNET:
        'delete its subnets. A segment delete now would be refused, and '
        'stock Neutron would still destroy its DHCP port'}
# By the start of a port's device_owner: what it is, and what removes it.
_OWNERS = {
    'network:floatingip': ('floating IP', 'floating ip delete DEVICE'),
    'network:router_gateway': ('the gateway of router',
                               'router unset --external-gateway DEVICE'),
    'trunk:subport': ('a subport of trunk',
                      'network trunk unset --subport PORT DEVICE'),
    'Octavia': ('load balancer', 'loadbalancer delete --cascade DEVICE'),
    'baremetal:': ('bare-metal node', 'baremetal node vif detach DEVICE PORT'),
    'manila:': ('share server', 'share server delete DEVICE')}


def find(rack: racks.Rack,
         reader: nova.Reader | None) -> list[findings.Finding]:
    """List what blocks the segment. ``reader`` is None without Nova."""
    found = [findings.make(NEEDED, 'segment', rack.segment, why)
             for why in _needed_for(rack, reader)]
    planner = moves.Planner(rack, reader)
    for port in rack.ports:
        if planner.concerns(port):
            found.append(planner.finding(port))
        elif rack.has(port) and port['device_owner'] not in racks.AUTO_DELETED:
            found.append(_port(rack, port))
    found += _subnets(rack)
    order = list(_STEPS)
    found.sort(key=lambda each: order.index(each.cure))
    # What a later step needs is known only once this one is done.
    return [each if each.cure == found[0].cure
            else dataclasses.replace(each, commands=[]) for each in found]


def verdict(rack: racks.Rack, found: Sequence[findings.Finding]) -> str:
    key = rack.segment['id']
    if steps := [_STEPS[each.cure] for each in found if each.cure in _STEPS]:
        return f'no-go: segment {key} is in use. Next, {steps[0]}.'
    return ('go: its delete would cut nothing off. Next, run: '
            + findings.openstack('network', 'segment', 'delete', key))


def may_be_bound(rack: racks.Rack) -> list[str]:
    """Return the ports without an address on it that may be bound to it."""
    return [port['id'] for port in rack.ports
            if port['device_owner'] not in racks.AUTO_DELETED and
            port['binding:vif_type'] not in snapshot.NOT_BOUND and
            not rack.has(port) and (
                # No agent of its host tells what a switch's driver binds.
                isinstance(rack.hosts.binder_of(port), str) or
                rack.may_reach(port['binding:host_id']))]


def bound_ports_line(ports: list[str]) -> str:
    named = ', '.join(ports[:NAMED_PORTS])
    if len(ports) > NAMED_PORTS:
        named += f' and {len(ports) - NAMED_PORTS} more'
    return (f'These ports may be bound to the segment: {named}. If one is, '
            'Neutron refuses the delete and changes nothing. --sql prints a '
            'query that lists those.')


def sql(segment: Resource) -> str:
    return ('SELECT port_id, host FROM ml2_port_binding_levels '
            f'WHERE segment_id = {findings.sql_ids([segment])};')


def _needed_for(rack: racks.Rack, reader: nova.Reader | None) -> Iterator[str]:
    def are_cut_off(hosts: set[str]) -> bool:
        return any(map(rack.may_reach, hosts)) and not any(
            rack.hosts.reaches(host, each)
            for host in hosts for each in rack.others)

    if not rack.others and (rack.cloud.subnets or any(
            port['device_owner'] not in racks.AUTO_DELETED
            for port in rack.ports)):
        yield "it is its network's only segment, and that is in use"
        return
    # Subnets with no segment_id outlive it, so nothing refuses for them.
    if (not all(each['segment_id'] for each in rack.cloud.subnets.values()) and
            not any(map(rack.hosts.reaching, rack.others)) and
            rack.hosts.reaching(rack.segment)):
        yield 'it is the only segment of its network that any host reaches'
        return
    staying = [port for port in rack.ports if any(
        not each['segment_id'] for each in rack.cloud.subnets_of(port))]
    if are_cut_off({port['binding:host_id'] for port in staying
                    if snapshot.is_dhcp_port(port)}):
        yield "it is the only segment that the network's DHCP agents reach"
    for port in staying:
        owner, hosts = port['device_owner'], set[str]()
        if owner == 'network:floatingip_agent_gateway':
            hosts = {port['binding:host_id']}
        elif owner in ('network:router_gateway', *racks.ROUTER_INTERFACES):
            hosts = rack.hosts.router_hosts
        if are_cut_off(hosts):
            yield ("it is the only segment that a router's port "
                   f'{port["id"]} can reach')
    if reader:
        for name in reader.operators_aggregates(rack.segment['id']):
            yield (f'Neutron may empty and delete your aggregate {name} with '
                   "it. Put the segment's resource provider in an aggregate "
                   'of its own instead')


def _port(rack: racks.Rack, port: Resource) -> findings.Finding:
    owner, device = port['device_owner'], port['device_id']
    if owner in racks.ROUTER_INTERFACES:
        return _router_interface(rack, port)
    uses = rack.references(port) + [
        f'floating IP {each["id"]} points at it'
        for each in rack.floating_ips_of[port['id']]]
    if trunk := port['trunk_details'].get('trunk_id'):
        uses.append(f'it is the parent of trunk {trunk}')
    if owner or device:
        uses.append(_owner(port))
    elif host := port['binding:host_id']:
        uses.append(f'someone has bound it on {host}')
    if uses:
        return findings.make(IN_USE, 'port', port, '; '.join(uses))
    return findings.make(
        DELETE_PORT, 'port', port, f'it has {", ".join(rack.addresses(port))}',
        findings.openstack('port', 'delete', port['id']))


def _owner(port: Resource) -> str:
    owner, device = port['device_owner'], port['device_id'].removeprefix('lb-')
    for start, (what, command) in _OWNERS.items():
        if owner.startswith(start) and findings.is_id(device):
            words = command.replace('DEVICE', device).replace('PORT',
                                                              port['id'])
            return (f'it is for {what} {device}, and goes with: '
                    + findings.openstack(*words.split()))
    return (f'its owner is {owner or "not set"}, and its device '
            f'{port["device_id"] or "not set"}')


def _router_interface(rack: racks.Rack, port: Resource) -> findings.Finding:
    key = port['device_id']
    if key not in rack.routers:
        return findings.make(IN_USE, 'port', port, _owner(port))
    if hops := [route['nexthop'] for route in rack.routers[key]['routes']
                if rack.overlaps(route['nexthop'])]:
        return findings.make(IN_USE, 'port', port,
                             f'router {key} has a route via {hops[0]}')
    return findings.make(
        DETACH_ROUTER, 'port', port, f'an interface of router {key}',
        *(findings.openstack('router', 'remove', 'subnet', key, each['id'])
          for each in rack.cloud.subnets_of(port)
          if each['id'] in rack.subnets))


def _subnets(rack: racks.Rack) -> Iterator[findings.Finding]:
    # Nova loses the segment with its last IPv4 pool.
    subnets = sorted(rack.subnets.values(), key=lambda each: (
        each['ip_version'] == 4, bool(each['allocation_pools'])))
    left = set(rack.cloud.subnets)
    automatic = [port for port in rack.ports
                 if port['device_owner'] in racks.AUTO_DELETED]
    for subnet in subnets:
        key = subnet['id']
        # Stock refuses a SLAAC subnet that has any port's last address.
        first = [findings.openstack('port', 'delete', port['id'])
                 for port in automatic
                 if snapshot.has_automatic_addresses(subnet) and left & {
                     ip['subnet_id'] for ip in port['fixed_ips']} == {key}]
        left.remove(key)
        yield findings.make(DELETE_SUBNET, 'subnet', subnet, subnet['cidr'],
                            *first,
                            findings.openstack('subnet', 'delete', key))
