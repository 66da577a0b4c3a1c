"""The lab's services. A service stands below those that it starts after."""

from neutron_segdel import errors
from neutron_segdel.lab import runtime
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import heat
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import linuxbridge
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import neutron
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.services import rabbitmq
from neutron_segdel.lab.services import second_host
from neutron_segdel.lab.services import sriov
from neutron_segdel.lab.services import tempest

ALL = (
    rabbitmq.SERVICE,
    mariadb.SERVICE,
    keystone.SERVICE,
    neutron.TREE,
    neutron.SERVER,
    neutron.API,
    openvswitch.SWITCH,
    openvswitch.AGENT,
    dhcp.SERVICE,
    tempest.SERVICE,
    heat.SERVICE,
    sriov.SERVICE,
    second_host.SERVICE,
    linuxbridge.SERVICE,
)
OPTIONAL = [service.name for service in ALL if service.optional]


def select(spec: specs.Spec) -> list[runtime.Service]:
    for name in spec.extras:
        if name not in OPTIONAL:
            raise errors.SegdelError(
                f'--with knows no {name!r}; choose from {", ".join(OPTIONAL)}')
    chosen = [service for service in ALL
              if not service.optional or service.name in spec.extras]
    for service in chosen:
        service.check_release(spec.release)
    return chosen
