"""What is wrong in an inventory, and the remedy for each kind."""

import collections
from collections.abc import Iterator
import dataclasses
import shlex

from neutron_segdel.audit import inventory as inventories
from neutron_segdel.audit import reach as reaches

Resource = inventories.Resource
NO_DHCP_PORT = 'no DHCP port'
DANGLING = 'dangling binding'
SHARED_VLAN = 'shared VLAN id'
BLOCKER = 'blocks the segment'
RESERVED = 'reserved routed port'

REMEDIES = {
    NO_DHCP_PORT: 'Have the agents set the network up again. "segdel audit '
                  '--repair" does that.',
    DANGLING: "Bind the port again, since its VLAN may be another network's "
              'by now. That interrupts its traffic, and needs a segment that '
              'its host reaches.',
    SHARED_VLAN: 'Move every one of them to a free id, since the first move '
                 'frees the shared one. On a network with several segments, '
                 'replace the segment.',
    BLOCKER: 'Move it to another segment, or delete it.',
    RESERVED: 'Delete it. No agent uses it, and a server without the patch '
              'gives it to the agent of any segment, which then gives no '
              'lease. Audit again afterwards, in case an agent had just taken '
              'it.',
}
DHCP = 'network:dhcp'
RESERVED_DEVICE_ID = 'reserved_dhcp_port'
AUTO_DELETED = (DHCP, 'network:floatingip_agent_gateway')
NOT_BOUND = ('unbound', 'binding_failed', 'distributed')


@dataclasses.dataclass(frozen=True)
class Finding:
    kind: str
    resource: str
    id: str
    name: str
    project_id: str
    network_id: str
    # REST cannot prove it.
    guess: bool
    detail: str
    remedy: str
    commands: list[str]


def _finding(kind: str, resource: str, item: Resource, detail: str,
             *commands: list[str], guess: bool = False) -> Finding:
    return Finding(
        kind, resource, item['id'], item['name'] or '', item['project_id'],
        item['network_id'], guess, detail, REMEDIES[kind],
        [shlex.join(['openstack', *words]) for words in commands])


def find(cloud: inventories.Inventory, reach: reaches.Reach,
         segment: Resource | None = None) -> list[Finding]:
    """``segment`` is the one whose blockers are wanted."""
    found = list(_shared_vlans(cloud))
    served: set[str] = set()
    routed = {subnet['network_id'] for subnet in cloud.subnets.values()
              if subnet.get('segment_id')}
    for port in cloud.read('ports'):
        if port['device_owner'] == DHCP:
            served.update(ip['subnet_id'] for ip in port['fixed_ips'])
            if (port.get('device_id') == RESERVED_DEVICE_ID and
                    port['network_id'] in routed):
                found.append(_finding(
                    RESERVED, 'port', port, 'it is held for any agent',
                    ['port', 'delete', port['id']]))
        if (port['binding:vif_type'] in NOT_BOUND or
                port['network_id'] not in cloud.networks):
            continue
        segments = cloud.segments[port['network_id']]
        possible = reach.possible_segments(port, segments)
        if not possible:
            found.append(_dangling(port, guess=bool(segments)))
        elif segment and segment['network_id'] == port['network_id']:
            found += _blocking_port(cloud, port, possible, segment)

    for subnet in cloud.subnets.values():
        if subnet['id'] not in served and _is_owed_dhcp(cloud, reach, subnet):
            found.append(_finding(
                NO_DHCP_PORT, 'subnet', subnet, 'DHCP is on',
                ['network', 'set', '--enable', subnet['network_id']]))
        if segment and subnet.get('segment_id') == segment['id']:
            found.append(_finding(BLOCKER, 'subnet', subnet, 'it is on it',
                                  ['subnet', 'delete', subnet['id']]))
    return found


def _is_owed_dhcp(cloud: inventories.Inventory, reach: reaches.Reach,
                  subnet: Resource) -> bool:
    network = cloud.networks.get(subnet['network_id'])
    return bool(subnet['enable_dhcp'] and network and
                network['admin_state_up'] and
                any(reach.has_dhcp_agent(segment)
                    for segment in cloud.segments[network['id']]
                    if subnet.get('segment_id') in (None, segment['id'])))


def _dangling(port: Resource, guess: bool) -> Finding:
    host = port['binding:host_id']
    return _finding(
        DANGLING, 'port', port,
        f'its host {host} reaches no segment of its network' if guess
        else 'its network has no segment',
        ['port', 'unset', '--host', port['id']],
        ['port', 'set', f'--host={host}', port['id']], guess=guess)


def _shared_vlans(cloud: inventories.Inventory) -> Iterator[Finding]:
    holders = collections.defaultdict(list)
    for segments in cloud.segments.values():
        for segment in segments:
            if segment['network_type'] == 'vlan':
                holders[segment['physical_network'],
                        segment['segmentation_id']].append(segment)
    for (physnet, vlan), segments in holders.items():
        for segment in segments if len(segments) > 1 else ():
            network = cloud.networks[segment['network_id']]
            move = ['network', 'set', '--provider-segment', 'FREE_ID',
                    network['id']]
            yield _finding(
                SHARED_VLAN, 'segment',
                {**network, **segment,
                 'name': segment['name'] or network['name']},
                f'VLAN {vlan} on {physnet}',
                *[move] * (len(cloud.segments[network['id']]) == 1))


def _blocking_port(cloud: inventories.Inventory, port: Resource,
                   possible: list[Resource],
                   segment: Resource) -> Iterator[Finding]:
    routed = {cloud.subnets.get(ip['subnet_id'], {}).get('segment_id')
              for ip in port['fixed_ips']} - {None}
    ids = routed or {each['id'] for each in possible}
    if segment['id'] not in ids:
        return
    is_auto_deleted = port['device_owner'] in AUTO_DELETED
    detail = (f'{port["device_owner"] or "no owner"}, bound on '
              f'{port["binding:host_id"]}')
    if is_auto_deleted:
        detail += '; it blocks only before 15.2.0 and on 16.0.0'
    yield _finding(BLOCKER, 'port', port, detail,
                   ['port', 'delete', port['id']],
                   guess=is_auto_deleted or len(ids) > 1)
