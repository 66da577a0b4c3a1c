"""Each kind of damage is a module with ``KIND`` and ``find(view)``."""

from neutron_segdel.audit.kinds import dangling_binding
from neutron_segdel.audit.kinds import leaked_segment
from neutron_segdel.audit.kinds import no_dhcp_agent
from neutron_segdel.audit.kinds import no_dhcp_port
from neutron_segdel.audit.kinds import orphan_in_nova
from neutron_segdel.audit.kinds import reserved_port
from neutron_segdel.audit.kinds import shared_dhcp_host
from neutron_segdel.audit.kinds import shared_vlan
from neutron_segdel.audit.kinds import stuck_dhcp_port
from neutron_segdel.audit.kinds import wrong_inventory

# In the order in which to mend them.
IN_NEUTRON = (reserved_port, dangling_binding, shared_vlan, leaked_segment,
              shared_dhcp_host, no_dhcp_agent, stuck_dhcp_port, no_dhcp_port)
# If these cannot be read, the other findings stand.
IN_NOVA = (wrong_inventory, orphan_in_nova)
