"""The parts of the patch that can be taken without each other."""

from typing import Iterable
from typing import List

from neutron_segdel.patch import tree as trees

DELETE = 'delete'
DHCP = 'dhcp'
PLACEMENT = 'placement'
OVN = 'ovn'
ALL = (DELETE, DHCP, PLACEMENT, OVN)
# The first format of the patch that had each.
SINCE = {DELETE: 1, DHCP: 2, PLACEMENT: 4, OVN: 4}

# In a file that is back to stock, this is what is left of an edited hunk.
TRACES = {
    DELETE: ('safe_delete', '_PEER_CHANGE'),
    DHCP: ('per_segment.', '_started_servers', '_may_update', '_may_adopt',
           '_get_peer_conf_dirs', '_NO_DNS', 'def hand_over',
           'def _notify_dhcp_agent(', "'multiple_segments'",
           'TestUpdateRoutedDhcpPort', 'TestMl2HostSegmentMappingDhcp',
           'is_dhcp_agent_device_id', 'shares_namespace'),
    PLACEMENT: ('_get_segments_plugin', '_add_host(aggregate', '_queue_sync',
                'MIN_INVENTORY_SYNCS'),
    OVN: ('_clean_up_if_segment_is_gone', 'hosts -= set(network_obj',
          'The segments that remain do not tell', 'Its last logical switch'),
}

SERVERS = 'servers'
DHCP_AGENTS = 'dhcp-agents'


def to_restart(paths: Iterable[str]) -> List[str]:
    """What runs the files, in the order in which to restart it."""
    found = {DHCP_AGENTS if path.startswith('neutron/agent/') else SERVERS
             for path in paths if not trees.is_optional(path)}
    return [name for name in (SERVERS, DHCP_AGENTS) if name in found]
