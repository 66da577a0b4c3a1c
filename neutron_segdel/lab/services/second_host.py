"""A second host with its own Open vSwitch and DHCP agents."""

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.services import sandbox
from neutron_segdel.lab.services import tempest

# Both hosts map physnet0, and each has one physnet to itself.
SETTINGS = {
    'neutron/neutron.conf': """\
[DEFAULT]
dhcp_agents_per_network = 2
""",
    'neutron/ml2_conf.ini': """\
[ml2_type_vlan]
network_vlan_ranges = physnet0:200:400,physnet1:200:400,\
physnet2:200:400,physnet3:200:400
""",
    f'lab/{openvswitch.BINARY}.ini': """\
[ovs]
bridge_mappings = physnet0:br-physnet0,physnet2:br-physnet2
""",
    f'second/{openvswitch.BINARY}.ini': """\
[ovs]
bridge_mappings = physnet0:br-physnet0,physnet3:br-physnet3
""",
    tempest.FILE: """\
[segdel]
dhcp_agents_per_network = 2
single_host_physnets = physnet2,physnet3
""",
}


def start(lab: runtime.Lab) -> None:
    host = sandbox.add_host(lab, 'second', '192.0.2.2')
    openvswitch.start_switch(lab, host)
    openvswitch.start_agent(lab, host)
    dhcp.start(lab, host)


SERVICE = runtime.Service('second-host', start, after=agent.AFTER,
                          optional=True, settings=SETTINGS)
