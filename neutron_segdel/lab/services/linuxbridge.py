"""A host whose DHCP agent is wired by the linuxbridge agent."""

from neutron_segdel import errors
from neutron_segdel.lab import releases
from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import sandbox
from neutron_segdel.lab.services import tempest

BINARY = 'neutron-linuxbridge-agent'

CONFIG = """\
[linux_bridge]
physical_interface_mappings = physnet4:eth1

[vxlan]
enable_vxlan = false

[agent]
polling_interval = 1

[securitygroup]
firewall_driver = noop

[experimental]
linuxbridge = true
"""

# Flat, because a VLAN would need the kernel's 8021q module.
TEMPEST_CONFIG = """\
[segdel]
segment_physnet = physnet4
segment_network_type = flat
dhcp_vif_type = bridge
dhcp_agents_per_network = 1
"""


def check_release(release: releases.Release) -> None:
    if not release.has_linuxbridge:
        raise errors.SegdelError(
            f'Neutron {release.version} has no linuxbridge driver, which was '
            'removed in 26; choose an earlier release with --neutron')


def start(lab: runtime.Lab) -> None:
    host = sandbox.add_host(lab, 'bridged', '192.0.2.3')
    sandbox.ip(lab, host, 'link add eth1 type veth peer name wire',
               'link set eth1 up', 'link set wire up')
    agent.spawn(lab, host, BINARY, CONFIG)
    dhcp.start(lab, host, 'linuxbridge')
    agent.wait_until_alive(lab, host, BINARY)


SERVICE = runtime.Service(
    'linuxbridge', start, after=agent.AFTER, optional=True,
    programs={'ebtables': 'iptables'}, check_release=check_release,
    settings={tempest.FILE: TEMPEST_CONFIG})
