"""The DHCP agent, which runs dnsmasq."""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import agent

BINARY = 'neutron-dhcp-agent'

CONFIG = """\
[DEFAULT]
interface_driver = {interface_driver}
"""


def start(lab: runtime.Lab, host: places.Host = places.MAIN_HOST,
          interface_driver: str = 'openvswitch') -> None:
    agent.spawn(lab, host, BINARY,
                CONFIG.format(interface_driver=interface_driver))
    agent.wait_until_alive(lab, host, BINARY)


SERVICE = runtime.Service(
    'dhcp-agent', start, restarts=True,
    programs={'dnsmasq': 'dnsmasq-base', 'dhcp_release': 'dnsmasq-utils',
              'iptables': 'iptables'})
