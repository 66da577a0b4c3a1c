"""The lab's services. The topology says which run, and in what order."""

import dataclasses

from neutron_segdel.lab import _topology
from neutron_segdel.lab import runtime
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.services import _galera
from neutron_segdel.lab.services import _haproxy
from neutron_segdel.lab.services import _libraries
from neutron_segdel.lab.services import _ovn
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
    _libraries.SERVICE,
    neutron.SERVER,
    neutron.API,
    openvswitch.SWITCH,
    openvswitch.AGENT,
    dhcp.SERVICE,
    tempest.SERVICE,
    heat.SERVICE,
    sriov.SERVICE,
    second_host._SWITCH,
    second_host.SERVICE,
    linuxbridge._BRIDGED_HOST,
    linuxbridge.SERVICE,
    _ovn.CENTRAL,
    _ovn.CHASSIS,
    _galera.SERVICE,
    _haproxy.SERVICE,
)
OPTIONAL = list(_topology.EXTRAS)


def select(spec: specs.Spec) -> list[runtime.Service]:
    topology = _topology.describe(spec)
    known = {service.name: service for service in ALL}
    chosen = [dataclasses.replace(known[name], after=after)
              for name, after in topology.order.items()]
    for service in chosen:
        service.check_release(topology.source)
    return chosen
