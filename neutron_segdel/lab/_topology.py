"""A lab as data: its hosts, its services and their order, and its values.

Each is decided here, once. The services only render them.
"""

from collections.abc import Mapping
from collections.abc import Sequence
import dataclasses

from neutron_segdel import _states
from neutron_segdel import errors
from neutron_segdel.lab import _places
from neutron_segdel.lab import _sources
from neutron_segdel.lab import spec as specs

EXTRAS = ('heat', 'sriov', 'second-host', 'linuxbridge')
VLAN_RANGE = '200:400'
# Of the network's first segment. No host maps it.
UNMAPPED_PHYSNET = 'physnet1'

# Neutron's programs are started early, to import while they wait. They run
# only once these are up: a server that finds no broker sleeps for seconds, and
# an agent's call to a server that is not there yet is lost for a minute.
SERVER_RUNS_AFTER = 'rabbitmq'
AGENTS_RUN_AFTER = 'neutron'
# An agent needs no Keystone, but any earlier its imports would take the cores
# from what everything else waits for.
AGENTS_START_AFTER = ('libraries', 'keystone')

Order = Mapping[str, Sequence[str]]
# What must be up before each service is started.
BASE: Order = {
    'rabbitmq': (),
    'mariadb': (),
    'neutron-tree': (),
    'tempest-workspace': (),
    'keystone': ('mariadb',),
    'libraries': ('neutron-tree',),
    'neutron': ('libraries', 'mariadb'),
    'neutron-api': ('neutron', 'keystone'),
}
OPENVSWITCH: Order = {
    'openvswitch': (),
    'openvswitch-agent': ('openvswitch', *AGENTS_START_AFTER),
    'dhcp-agent': ('openvswitch', *AGENTS_START_AFTER),
}
ADDED: Mapping[str, Order] = {
    'heat': {'heat': ('keystone', 'rabbitmq')},
    'sriov': {'sriov': AGENTS_START_AFTER},
    'second-host': {'second-switch': (),
                    'second-host': ('second-switch', *AGENTS_START_AFTER)},
    'linuxbridge': {'bridged-host': (),
                    'linuxbridge': ('bridged-host', *AGENTS_START_AFTER)},
}


@dataclasses.dataclass(frozen=True)
class Node:
    """A host with a DHCP agent."""

    address: str
    physnets: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Topology:
    source: _sources.Source
    order: Order
    nodes: Mapping[str, Node]
    vlan_physnets: Sequence[str]
    dhcp_agents_per_network: int
    # The [segdel] section of tempest.conf.
    tempest: Mapping[str, object]

    @property
    def vlan_ranges(self) -> str:
        return ','.join(f'{name}:{VLAN_RANGE}' for name in self.vlan_physnets)


def describe(spec: specs.Spec) -> Topology:
    order = {**BASE, **OPENVSWITCH}
    for name in spec.extras:
        if name not in EXTRAS:
            raise errors.SegdelError(
                f'--with knows no {name!r}; choose from {", ".join(EXTRAS)}')
        order.update(ADDED[name])

    main = _places.MAIN_HOST
    nodes = {main.name: Node(main.address, ('physnet0',))}
    tempest: dict[str, object] = {
        'strict': spec.state == _states.PATCHED, 'segment_physnet': 'physnet0',
        'network_physnet': UNMAPPED_PHYSNET, 'heat': 'heat' in spec.extras,
        'sriov': 'sriov' in spec.extras}
    if 'second-host' in spec.extras:
        # Both hosts map physnet0, and each has one physnet to itself.
        nodes = {main.name: Node(main.address, ('physnet0', 'physnet2')),
                 'second': Node('192.0.2.2', ('physnet0', 'physnet3'))}
        tempest['single_host_physnets'] = 'physnet2,physnet3'
    vlan_physnets = sorted({UNMAPPED_PHYSNET}.union(
        *(node.physnets for node in nodes.values())))
    if 'linuxbridge' in spec.extras:
        # Flat, because a VLAN would need the kernel's 8021q module.
        nodes['bridged'] = Node('192.0.2.3', ('physnet4',))
        tempest.update(segment_physnet='physnet4', dhcp_vif_type='bridge',
                       segment_network_type='flat')

    dhcp_agents = sum(tempest['segment_physnet'] in node.physnets
                      for node in nodes.values())
    tempest['dhcp_agents_per_network'] = dhcp_agents
    tempest.update(spec.tempest_options)
    return Topology(_sources.of(spec), order, nodes, vlan_physnets,
                    dhcp_agents, tempest)
