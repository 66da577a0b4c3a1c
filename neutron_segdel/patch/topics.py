"""The parts of the patch that can be taken without each other."""

from typing import Iterable
from typing import List

from neutron_segdel.patch import tree as trees

DELETE = 'delete'
DHCP = 'dhcp'
ALL = (DELETE, DHCP)

# In a file that is back to stock, this is what is left of an edited hunk.
TRACES = {
    DELETE: ('safe_delete',),
    DHCP: ('per_segment.', '_started_servers', '_may_update', '_may_adopt',
           '_get_peer_conf_dirs', '_NO_DNS', 'def hand_over',
           'def _notify_dhcp_agent(', "'multiple_segments'",
           'TestUpdateRoutedDhcpPort', 'TestMl2HostSegmentMappingDhcp',
           'is_dhcp_agent_device_id', 'shares_namespace'),
}

SERVERS = 'servers'
DHCP_AGENTS = 'dhcp-agents'


def to_restart(paths: Iterable[str]) -> List[str]:
    """What runs the files, in the order in which to restart it."""
    found = {DHCP_AGENTS if path.startswith('neutron/agent/') else SERVERS
             for path in paths if not trees.is_optional(path)}
    return [name for name in (SERVERS, DHCP_AGENTS) if name in found]
