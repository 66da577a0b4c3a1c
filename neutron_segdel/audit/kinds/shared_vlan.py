"""Segments that have the same VLAN id on one physnet."""

import collections
from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views

Resource = snapshot.Resource
KIND = 'shared VLAN id'
# Neutron changes no id under a port that is bound in another way.
MOVABLE = ('ovs', 'vhostuser', *snapshot.NOT_BOUND)
MOVE = findings.Remedy(
    KIND,
    'Keep the one that your switches and gateway serve on that VLAN, and move '
    'the others. These commands keep the one that has been unchanged longest; '
    'to keep another, exchange the two networks in them. For each FREE_ID put '
    'a free id that your switches carry. A move frees the shared id, so the '
    'SQL marks it as taken again. A network cannot be moved if it has several '
    'segments or a port that neither Open vSwitch nor OVN has bound, nor on '
    'Stein; replace its segment. If an Open vSwitch agent then keeps logging '
    '"has lost its vlan tag", restart it.',
    interrupts='the moved network leaves its VLAN, and any gateway there')


def find(view: views.View) -> Iterator[findings.Finding]:
    cloud = view.cloud
    holders = collections.defaultdict(list)
    for segments in cloud.segments.values():
        for segment in segments:
            vlan = segment['segmentation_id']
            if segment['network_type'] == 'vlan' and vlan:
                holders[segment['physical_network'], vlan].append(segment)
    for (physnet, vlan), segments in holders.items():
        if len(segments) < 2:
            continue
        segments.sort(key=lambda each: (
            _can_move(cloud, each), snapshot.changed_at(each), each['id']))
        for segment in segments:
            network = cloud.networks[segment['network_id']]
            choice, commands = 'to be replaced', []
            if segment is segments[0]:
                choice = 'stays'
            elif _can_move(cloud, segment):
                choice, commands = 'moves', _move(network, segments)
            bound = sum(map(snapshot.is_bound, cloud.ports[network['id']]))
            yield findings.make(
                MOVE, 'segment',
                {**network, **segment,
                 'name': segment['name'] or network['name']},
                f'VLAN {vlan} on {physnet}; {choice}; bound ports that a '
                f'move would interrupt: {bound}', *commands)


def _can_move(cloud: snapshot.Snapshot, segment: Resource) -> bool:
    key = segment['network_id']
    return cloud.can_change_segmentation_id and all(
        port['binding:vif_type'] in MOVABLE for port in cloud.ports[key]
    ) and len(cloud.segments[key]) == 1


def _move(network: Resource, holders: list[Resource]) -> list[str]:
    return [
        findings.openstack('network', 'set', '--provider-segment', 'FREE_ID',
                           network['id']),
        findings.mysql(
            'INSERT INTO ml2_vlan_allocations (physical_network, vlan_id, '
            'allocated) SELECT physical_network, segmentation_id, 1 FROM '
            f'networksegments WHERE id IN ({findings.sql_ids(holders)}) '
            'ON DUPLICATE KEY UPDATE allocated = 1;')]
