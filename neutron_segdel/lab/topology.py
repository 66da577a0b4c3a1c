"""A lab as data: its hosts, its services and their order, and its values.

Each is decided here, once. The services only render them.
"""

from collections.abc import Mapping
from collections.abc import Sequence
import dataclasses

from neutron_segdel.console import errors
from neutron_segdel.console import ini
from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.patch import states

EXTRAS = ('heat', 'sriov', 'second-host', 'linuxbridge', 'ovn', 'galera',
          'nova')
# What cannot run beside OVN, and why.
NOT_WITH_OVN = {'second-host': 'Open vSwitch and DHCP agents',
                'linuxbridge': 'linuxbridge and DHCP agents'}
API_PORT = 9696
# More than one, so that a lock inside a process cannot pass for a fix.
API_WORKERS = 2
DATABASE_PORT = 3306
GALERA_NODES = 3
VLAN_RANGE = '200:400'
# Of the network's first segment. No host maps it.
UNMAPPED_PHYSNET = 'physnet1'
# The ids of what a server is made from, with Nova.
IMAGE = '5e6de1ab-0000-4000-8000-000000000002'
FLAVOR = '1'

# Neutron's programs are started early, to import while they wait. They run
# only once these are up: a server that finds no broker sleeps for seconds, and
# an agent's call to a server that is not there yet is lost for a minute.
SERVER_RUNS_AFTER = 'rabbitmq'
AGENTS_RUN_AFTER = 'neutron'
# An agent needs no Keystone, but any earlier its imports would take the cores
# from what everything else waits for.
AGENTS_START_AFTER = ('libraries', 'keystone')
# Another host copies the mounts as they are, and must have the lab's Neutron.
HOSTS_START_AFTER = ('neutron-tree',)

Order = Mapping[str, Sequence[str]]
# What must be up before each service is started.
BASE: Order = {
    'rabbitmq': (),
    'mariadb': (),
    'galera': (),
    'openvswitch': (),
    'ovn-central': (),
    'neutron-tree': (),
    'tempest-workspace': (),
    'haproxy': (),
    'keystone': ('mariadb', 'galera'),
    'libraries': ('neutron-tree',),
    'neutron': ('libraries', 'mariadb', 'galera', 'ovn-central'),
    'neutron-api': ('neutron', 'keystone', 'haproxy'),
    'openvswitch-agent': ('openvswitch', *AGENTS_START_AFTER),
    'dhcp-agent': ('openvswitch', *AGENTS_START_AFTER),
    'ovn-controller': ('openvswitch', 'ovn-central'),
}
# Of those, the ones that run without an extra, and the ones that run with it.
REPLACED = {
    'ovn': (('openvswitch-agent', 'dhcp-agent'),
            ('ovn-central', 'ovn-controller')),
    'galera': (('mariadb',), ('galera', 'haproxy')),
}
ADDED: Mapping[str, Order] = {
    'heat': {'heat': ('keystone', 'rabbitmq')},
    'nova': {'placement': ('keystone',), 'glance': ('keystone',),
             'nova': ('rabbitmq', 'placement')},
    'sriov': {'sriov': AGENTS_START_AFTER},
    'second-host': {'second-switch': HOSTS_START_AFTER,
                    'second-host': ('second-switch', *AGENTS_START_AFTER)},
    'linuxbridge': {'bridged-host': HOSTS_START_AFTER,
                    'linuxbridge': ('bridged-host', *AGENTS_START_AFTER)},
}

OVN_PORTS = {'nb': 6641, 'sb': 6642}
OVN_VALUES: ini.Sections = {
    'DEFAULT': {'service_plugins': 'segments,ovn-router'},
    'ml2': {'mechanism_drivers': 'ovn,sriovnicswitch',
            'type_drivers': 'flat,vlan,geneve',
            'tenant_network_types': 'geneve'},
    'ml2_type_geneve': {'vni_ranges': '1:200', 'max_header_size': 38},
    'ovn': {'ovn_metadata_enabled': True, **{
        f'ovn_{name}_connection': f'tcp:127.0.0.1:{port}'
        for name, port in OVN_PORTS.items()}},
}


@dataclasses.dataclass(frozen=True)
class Node:
    """A host that binds ports."""

    address: str
    physnets: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Controller:
    """An API and an RPC server, and the database node that they use."""

    name: str
    host: str
    api_port: int
    api_workers: int
    database_port: int


@dataclasses.dataclass(frozen=True)
class Topology:
    source: sources.Source
    order: Order
    nodes: Mapping[str, Node]
    controllers: Sequence[Controller]
    vlan_physnets: Sequence[str]
    dhcp_agents_per_network: int
    # What the backend lays over Neutron's files, by section.
    neutron: ini.Sections
    # The [segdel] section of tempest.conf.
    tempest: Mapping[str, object]

    @property
    def vlan_ranges(self) -> str:
        return ','.join(f'{name}:{VLAN_RANGE}' for name in self.vlan_physnets)


def _order(extras: Sequence[str]) -> Order:
    order = dict(BASE)
    known = set(BASE).union(*ADDED.values())
    for name in extras:
        if name not in EXTRAS:
            raise errors.SegdelError(
                f'--with knows no {name!r}; choose from {", ".join(EXTRAS)}')
        if name in NOT_WITH_OVN and 'ovn' in extras:
            raise errors.SegdelError(
                f'--with {name} adds {NOT_WITH_OVN[name]}, which --with ovn '
                'replaces; leave one of the two out')
        order.update(ADDED.get(name, {}))
    for name, (usual, instead) in REPLACED.items():
        for service in usual if name in extras else instead:
            del order[service]
    if unknown := set().union(*order.values()) - known:
        raise KeyError(f'the topology has no service {min(unknown)}')
    return {name: [other for other in after if other in order]
            for name, after in order.items()}


def _controllers(extras: Sequence[str]) -> list[Controller]:
    if 'galera' not in extras:
        return [Controller('neutron', places.MAIN_HOST.name, API_PORT,
                           API_WORKERS, DATABASE_PORT)]
    return [Controller(f'neutron-{index + 1}', f'controller{index + 1}',
                       API_PORT + 101 + index, 1, DATABASE_PORT + index)
            for index in range(GALERA_NODES)]


def describe(spec: specs.Spec) -> Topology:
    order = _order(spec.extras)
    main = places.MAIN_HOST
    nodes = {main.name: Node(main.address, ('physnet0',))}
    tempest: dict[str, object] = {
        'strict': spec.state == states.PATCHED, 'segment_physnet': 'physnet0',
        'network_physnet': UNMAPPED_PHYSNET, 'heat': 'heat' in spec.extras,
        'sriov': 'sriov' in spec.extras, 'nova': 'nova' in spec.extras}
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
    neutron: ini.Sections = {}
    if 'ovn' in spec.extras:
        neutron, tempest['backend'] = OVN_VALUES, 'ovn'
    tempest.update(spec.tempest_options)
    return Topology(sources.of(spec), order, nodes, _controllers(spec.extras),
                    vlan_physnets, dhcp_agents, neutron, tempest)
