"""Userspace Open vSwitch and its agent."""

import pathlib

from neutron_segdel.lab import places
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

# What the agent would set. A later change would drop the controller.
BRIDGE_SETTINGS = ('datapath_type=netdev', 'fail_mode=secure',
                   'protocols=OpenFlow10,OpenFlow13,OpenFlow14',
                   'other_config:disable-in-band=true')
CONTROLLER = 'tcp:127.0.0.1:6633'
OPENFLOW_APP = ('neutron.plugins.ml2.drivers.openvswitch.agent.openflow.'
                'native.ovs_oskenapp')


def start_switch(lab: runtime.Lab,
                 host: places.Host = places.MAIN_HOST) -> None:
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
    vsctl(lab, host, '--no-wait', '--retry', 'init')
    # Without --disable-system it would make the host load a kernel module.
    lab.spawn(agent.log_name(host, 'ovs-vswitchd'), 'ovs-vswitchd',
              '--disable-system', '--pidfile', '-vsyslog:off', host=host)

    for bridge in bridges(lab, host):
        vsctl(lab, host, 'add-br', bridge, '--', 'set', 'bridge', bridge,
              *BRIDGE_SETTINGS)


def start_agent(lab: runtime.Lab,
                host: places.Host = places.MAIN_HOST) -> None:
    # After a restart, the switch would be backing off from the last agent.
    for bridge in bridges(lab, host):
        vsctl(lab, host, 'del-controller', bridge)
    agent.spawn(lab, host, BINARY, CONFIG.format(address=host.address),
                [OPENFLOW_APP],
                {'ovs': {'bridge_mappings': mappings(lab, host)}})
    # A recent agent sleeps for a second after each controller that it has to
    # set. Set any earlier, the switch would back off for longer than that.
    lab.wait_for(lab.topology.controllers[0].name, 'the server',
                 lab.ready_file(neutron.NAME).exists)
    for bridge in bridges(lab, host):
        vsctl(lab, host, 'set-controller', bridge, CONTROLLER)
    agent.wait_until_alive(lab, host, BINARY)


def mappings(lab: runtime.Lab, host: places.Host) -> str:
    return ','.join(f'{physnet}:br-{physnet}'
                    for physnet in lab.topology.nodes[host.name].physnets)


def bridges(lab: runtime.Lab, host: places.Host) -> list[str]:
    return ['br-int', 'br-tun', *(
        f'br-{physnet}' for physnet in lab.topology.nodes[host.name].physnets)]


def vsctl(lab: runtime.Lab, host: places.Host, *args: str) -> None:
    lab.run(agent.log_name(host, 'ovsdb-server'), 'ovs-vsctl', '--no-syslog',
            *args, host=host)


SWITCH = runtime.Service('openvswitch', start_switch, programs={
    'ovs-vswitchd': 'openvswitch-switch', 'ip': 'iproute2'})
AGENT = runtime.Service('openvswitch-agent', start_agent, restarts=True)
