"""Resync Neutron's real DHCP agent, and print what that took as JSON.

Usage: python resync_agent.py STATE_FOLDER NETWORKS

Neutron's Python runs this. The agent and its dnsmasq driver write their real
files. The server, the interfaces and the processes are stand-ins that take no
time, so any cost of the patch weighs more here than on a real host.
"""

from concurrent import futures
import json
import sys
import time
from typing import Any
from unittest import mock
import uuid

from neutron.agent import dhcp_agent
from neutron.agent.dhcp import agent
from neutron.agent.linux import dhcp
from neutron.common import config
from neutron.common import utils
from oslo_config import cfg

HOST = 'bench'
PORTS = 10


def network(number: int) -> dict[str, Any]:
    """Return a network. Every other one is routed, on a VLAN of its own."""
    key, vlan = str(uuid.UUID(int=number)), number % 2 and number
    ports = [{
        'id': f'{key}-{index}', 'mac_address': f'fa:16:3e:00:00:{index:02x}',
        'device_owner': 'compute:nova', 'device_id': '',
        'admin_state_up': True,
        'fixed_ips': [{'subnet_id': key, 'ip_address': f'10.0.0.{index + 2}'}],
    } for index in range(PORTS)]
    ports[0].update(device_owner='network:dhcp', device_id=(
        utils.get_dhcp_agent_device_id(key, HOST, vlan)))
    return {
        'id': key, 'admin_state_up': True, 'mtu': 1500, 'ports': ports,
        'non_local_subnets': [],
        'subnets': [{
            'id': key, 'segment_id': key if vlan else None, 'ip_version': 4,
            'cidr': '10.0.0.0/24', 'gateway_ip': '10.0.0.1',
            'enable_dhcp': True, 'dns_nameservers': [], 'host_routes': []}],
        'segments': [{'id': key, 'segmentation_id': vlan}] if vlan else []}


class StandIn:
    """Of the server, a device manager, and a dnsmasq that starts at once."""

    active = False
    uuid = ''
    networks: dict[str, Any] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.driver = self.plugin = self
        self.bridged = True

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: 'tap'

    def get_ports(self, **kwargs: Any) -> list[Any]:
        return []

    def get_active_networks_info(self, **kwargs: Any) -> list[Any]:
        return list(map(self.get_network_info, self.networks))

    def get_network_info(self, key: str) -> Any:
        return dhcp.NetModel(self.networks[key])


def main(state: str, count: int) -> None:
    config.register_common_config_options()
    dhcp_agent.register_options(cfg.CONF)
    cfg.CONF([], default_config_files=[])
    for name, value in (('state_path', state), ('host', HOST)):
        cfg.CONF.set_override(name, value)
    StandIn.networks = {each['id']: each
                        for each in map(network, range(count))}
    mock.patch.object(agent, 'DhcpPluginApi', StandIn).start()
    mock.patch.object(dhcp, 'DeviceManager', StandIn).start()
    mock.patch.multiple(dhcp.external_process, ProcessManager=StandIn,
                        ProcessMonitor=StandIn).start()
    mock.patch.object(agent.metadata_driver, 'MetadataDriver',
                      StandIn()).start()
    mock.patch.object(dhcp.Dnsmasq, '_IS_HOST_TAG_SUPPORTED', True).start()
    # Neutron's pool sleeps whenever it is full, which costs no CPU but time.
    mock.patch.object(utils.ThreadPoolExecutorWithBlock, 'submit',
                      futures.ThreadPoolExecutor.submit).start()
    running = agent.DhcpAgent(HOST)
    running.init_host()

    listings = []
    sys.addaudithook(lambda event, args: listings.append(event)
                     if event in ('os.scandir', 'os.listdir') else None)
    for _ in sys.stdin:
        listings.clear()
        started = time.process_time()
        running.sync_state()
        print(json.dumps({'seconds': time.process_time() - started,
                          'folders_listed': len(listings),
                          'served': len(running.cache.get_network_ids()),
                          'errors': len(running.needs_resync_reasons)}),
              flush=True)
    running.stop()


if __name__ == '__main__':
    main(sys.argv[1], int(sys.argv[2]))
