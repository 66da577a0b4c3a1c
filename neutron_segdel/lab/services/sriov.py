"""The SR-IOV agent on physnet1. It starts, and binds, without the hardware."""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import agent

BINARY = 'neutron-sriov-nic-agent'

CONFIG = f"""\
[sriov_nic]
physical_device_mappings = {topologies.UNMAPPED_PHYSNET}:ens5

[securitygroup]
firewall_driver = noop
"""


def start(lab: runtime.Lab) -> None:
    agent.spawn(lab, places.MAIN_HOST, BINARY, CONFIG)
    agent.wait_until_alive(lab, places.MAIN_HOST, BINARY)


SERVICE = runtime.Service('sriov', start, restarts=True)
