"""The faults of stock Neutron that REST does not show."""

from neutron_segdel.audit import findings
from neutron_segdel.audit.kinds import dangling_binding
from neutron_segdel.audit.retire import blockers

# Each with what shows it, or gets round it.
UNSEEN = {
    'a request that got HTTP 500':
        "It changed nothing, and is in the server's log. Repeat it.",
    'a host that is mapped to no segment':
        'Its ports fail to bind on routed networks. See segmenthostmappings '
        'in the database.',
    'a host route to a deleted subnet':
        "It looks like a user's own. Remove it with \"openstack subnet unset "
        '--host-route".',
    'a dnsmasq or a namespace that was left running':
        'Compare "ip netns" and "pgrep -a dnsmasq" on each DHCP host with its '
        'networks.',
    'a subnet whose leases stopped when it was given its segment':
        "From 2023.1 Antelope on, its DHCP port's device_id then lacks the "
        'VLAN id.',
    'a DHCP port that is bound to the wrong segment':
        'A stock agent has adopted a reserved port. Compare its segment_id in '
        "ml2_port_binding_levels with its subnet's.",
    'a metadata proxy that does not start':
        "The DHCP agent's log has haproxy's error.",
    'a wrong count in Placement': 'Nothing reads it.',
    'an aggregate of yours that Neutron has deleted':
        "Nova's log has the request.",
    "what a segment has left in OVN's databases":
        'Run neutron-ovn-db-sync-util in its log mode.',
}
SQL = {
    'ports bound to a segment that is gone': dangling_binding.SQL,
    'VLAN ids that are held with no segment':
        'SELECT physical_network, vlan_id FROM ml2_vlan_allocations a WHERE '
        'allocated AND NOT EXISTS (SELECT 1 FROM networksegments s WHERE '
        "s.network_type = 'vlan' AND s.physical_network = a.physical_network "
        'AND s.segmentation_id = a.vlan_id);',
    'VLAN ids that a segment has, and Neutron would hand out':
        'SELECT s.id, s.network_id FROM networksegments s JOIN '
        'ml2_vlan_allocations a ON a.physical_network = s.physical_network '
        "AND a.vlan_id = s.segmentation_id WHERE s.network_type = 'vlan' "
        'AND NOT a.allocated;',
}


def sql(segment: findings.Resource | None) -> dict[str, str]:
    if not segment:
        return SQL
    return {**SQL, 'ports bound to that segment': blockers.sql(segment)}


def text(queries: dict[str, str]) -> str:
    return '\n'.join([
        'An audit cannot see:',
        *(f'- {what}. {advice}' for what, advice in UNSEEN.items()),
        "Nor these. On Neutron's database, the queries only read:",
        *(f'    -- {what}\n    {query}' for what, query in queries.items())])
