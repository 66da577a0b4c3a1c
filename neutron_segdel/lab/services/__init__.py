"""The lab's services. The topology says which run, and in what order."""

import dataclasses

from neutron_segdel.lab import runtime
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import galera
from neutron_segdel.lab.services import glance
from neutron_segdel.lab.services import haproxy
from neutron_segdel.lab.services import heat
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import libraries
from neutron_segdel.lab.services import linuxbridge
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import neutron
from neutron_segdel.lab.services import nova
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.services import ovn
from neutron_segdel.lab.services import placement
from neutron_segdel.lab.services import rabbitmq
from neutron_segdel.lab.services import second_host
from neutron_segdel.lab.services import sriov
from neutron_segdel.lab.services import tempest
from neutron_segdel.lab.services import tree

ALL = (
    rabbitmq.SERVICE,
    mariadb.SERVICE,
    keystone.SERVICE,
    tree.SERVICE,
    libraries.SERVICE,
    neutron.SERVER,
    neutron.API,
    openvswitch.SWITCH,
    openvswitch.AGENT,
    dhcp.SERVICE,
    tempest.SERVICE,
    heat.SERVICE,
    placement.SERVICE,
    glance.SERVICE,
    nova.SERVICE,
    sriov.SERVICE,
    second_host.SWITCH,
    second_host.SERVICE,
    linuxbridge.BRIDGED_HOST,
    linuxbridge.SERVICE,
    ovn.CENTRAL,
    ovn.CHASSIS,
    galera.SERVICE,
    haproxy.SERVICE,
)


def select(spec: specs.Spec) -> list[runtime.Service]:
    topology = topologies.describe(spec)
    known = {service.name: service for service in ALL}
    chosen = [dataclasses.replace(known[name], after=after)
              for name, after in topology.order.items()]
    for service in chosen:
        service.check_release(topology.source)
    return chosen
