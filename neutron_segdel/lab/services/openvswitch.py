"""Userspace Open vSwitch and its agent."""

import pathlib

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import neutron

BINARY = 'neutron-openvswitch-agent'

CONFIG = """\
[ovs]
bridge_mappings = physnet0:br-physnet0
datapath_type = netdev
local_ip = {address}

[agent]
tunnel_types = vxlan
l2_population = true
polling_interval = 1

[securitygroup]
firewall_driver = noop
"""


def start_switch(lab: runtime.Lab,
                 host: runtime.Host = runtime.MAIN_HOST) -> None:
    name = agent.log_name(host, 'ovsdb-server')
    database = lab.folder(host.name) / 'ovs.db'
    lab.run(name, 'mkdir', '-p', '/run/openvswitch', host=host)
    lab.run(name, 'ovsdb-tool', 'create', database, host=host)
    server = lab.spawn(
        name, 'ovsdb-server', database, '--remote=ptcp:6640:127.0.0.1',
        '--remote=punix:/run/openvswitch/db.sock', '--pidfile', '-vsyslog:off',
        host=host)
    lab.wait_for(name, 'its socket', pathlib.Path(
        f'/proc/{server}/root/run/openvswitch/db.sock').exists)
    lab.run(name, 'ovs-vsctl', '--no-wait', '--no-syslog', '--retry', 'init',
            host=host)
    # Without --disable-system it would make the host load a kernel module.
    lab.spawn(agent.log_name(host, 'ovs-vswitchd'), 'ovs-vswitchd',
              '--disable-system', '--pidfile', '-vsyslog:off', host=host)

    config = runtime.new_ini()
    config.read(lab.write_ini(f'{host.name}/{BINARY}.ini',
                              CONFIG.format(address=host.address)))
    for mapping in config['ovs']['bridge_mappings'].split(','):
        bridge = mapping.partition(':')[2]
        lab.run(name, 'ovs-vsctl', '--no-syslog', 'add-br', bridge, '--',
                'set', 'bridge', bridge, 'datapath_type=netdev', host=host)


def start_agent(lab: runtime.Lab,
                host: runtime.Host = runtime.MAIN_HOST) -> None:
    agent.spawn(lab, host, BINARY, CONFIG.format(address=host.address))
    agent.wait_until_alive(lab, host, BINARY)


SWITCH = runtime.Service('openvswitch', start_switch, programs={
    'ovs-vswitchd': 'openvswitch-switch', 'ip': 'iproute2'})
AGENT = runtime.Service('openvswitch-agent', start_agent,
                        after=[SWITCH.name, neutron.NAME])
