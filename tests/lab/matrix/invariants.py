"""What the database must show once things are quiet, whatever overlapped."""

import collections
import time

from tests.lab.inside import base

AUTO_DELETABLE = "('network:dhcp', 'network:floatingip_agent_gateway')"
DANGLING = """
    SELECT port_id FROM ml2_port_bindings b
    WHERE vif_type NOT IN ('unbound', 'binding_failed', 'distributed')
    AND NOT EXISTS (
        SELECT 1 FROM ml2_port_binding_levels l WHERE l.port_id = b.port_id
        AND l.host = b.host AND l.segment_id IS NOT NULL)"""
ALLOCATED = """
    SELECT physical_network, vlan_id FROM ml2_vlan_allocations
    WHERE allocated"""
IN_USE = """
    SELECT physical_network, segmentation_id FROM networksegments
    WHERE network_type = 'vlan'"""
UNSERVED = """
    SELECT s.id FROM subnets s
    JOIN networksegments g ON g.network_id = s.network_id
        AND g.id = COALESCE(s.segment_id, g.id)
    JOIN segmenthostmappings m ON m.segment_id = g.id
    JOIN agents a ON a.host = m.host AND a.agent_type = 'DHCP agent'
    WHERE s.enable_dhcp AND NOT EXISTS (
        SELECT 1 FROM ipallocations i JOIN ports p ON p.id = i.port_id
        WHERE i.subnet_id = s.id AND p.device_owner = 'network:dhcp')"""
DHCP_DEADLINE = 40


def inventory():
    """Each resource, with its network and whether Neutron may delete it."""
    return {row[0]: row[1:] for row in base.query(f"""
        SELECT id, id, FALSE FROM networks
        UNION SELECT id, network_id, FALSE FROM networksegments
        UNION SELECT id, network_id, FALSE FROM subnets
        UNION SELECT id, network_id, device_owner IN {AUTO_DELETABLE}
        FROM ports""")}


def broken(before, deleted, maybe_deleted=()):
    """Name the broken ones. ``deleted``: the ids whose delete got 204."""
    deadline = time.monotonic() + DHCP_DEADLINE
    while base.query(UNSERVED) and time.monotonic() < deadline:
        time.sleep(0.3)
    holders = collections.Counter(base.query(IN_USE))
    allocated = set(base.query(ALLOCATED))
    now = inventory()
    may_go = {*deleted, *maybe_deleted}
    return [name for name, found in {
        'dangling binding': base.query(DANGLING),
        'id lost': allocated - set(holders),
        'id freed in use': set(holders) - allocated or max(
            holders.values(), default=0) > 1,
        'no DHCP port': base.query(UNSERVED),
        'gone unasked': [
            key for key, (network, auto) in before.items()
            if key not in now and not auto and not {key, network} & may_go],
        'left after 204': set(deleted) & set(now),
    }.items() if found]


def free_lost_ids():
    """Free leaked VLAN ids, so that they do not spoil the next case."""
    base.query('UPDATE ml2_vlan_allocations SET allocated = '
               f'(physical_network, vlan_id) IN ({IN_USE})')
