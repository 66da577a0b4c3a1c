"""A host whose DHCP agent is wired by the linuxbridge agent."""

from neutron_segdel.console import errors
from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import sandbox
from neutron_segdel.lab.sources import source as sources

_HOST = 'bridged'
BINARY = 'neutron-linuxbridge-agent'

CONFIG = """\
[linux_bridge]
physical_interface_mappings = {physnet}:eth1

[vxlan]
enable_vxlan = false

[agent]
polling_interval = 1

[securitygroup]
firewall_driver = noop

[experimental]
linuxbridge = true
"""


def check_release(source: sources.Source) -> None:
    if not source.has_linuxbridge:
        raise errors.SegdelError(
            f'Neutron {source.version} has no linuxbridge driver, which was '
            'removed in 2025.1 Epoxy; choose an earlier one with --neutron')


def _add_host(lab: runtime.Lab) -> None:
    host = sandbox.add_host(lab, _HOST, lab.topology.nodes[_HOST].address)
    sandbox.ip(lab, host, 'link add eth1 type veth peer name wire',
               'link set eth1 up', 'link set wire up')


def start(lab: runtime.Lab) -> None:
    host, [physnet] = lab.hosts[_HOST], lab.topology.nodes[_HOST].physnets
    agent.spawn(lab, host, BINARY, CONFIG.format(physnet=physnet))
    dhcp.start(lab, host, 'linuxbridge')
    agent.wait_until_alive(lab, host, BINARY)


BRIDGED_HOST = runtime.Service('bridged-host', _add_host)
SERVICE = runtime.Service(
    'linuxbridge', start, programs={'ebtables': 'iptables'},
    check_release=check_release, restarts=True)
