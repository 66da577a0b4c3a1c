"""A second host with its own Open vSwitch and DHCP agents."""

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.services import sandbox

_HOST = 'second'


def _start_switch(lab: runtime.Lab) -> None:
    openvswitch.start_switch(
        lab, sandbox.add_host(lab, _HOST, lab.topology.nodes[_HOST].address))


def start(lab: runtime.Lab) -> None:
    openvswitch.start_agent(lab, lab.hosts[_HOST])
    dhcp.start(lab, lab.hosts[_HOST])


SWITCH = runtime.Service('second-switch', _start_switch)
SERVICE = runtime.Service('second-host', start, restarts=True)
