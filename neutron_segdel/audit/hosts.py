"""Which segments each host reaches, by what its agents report."""

import collections
from collections.abc import Sequence
import dataclasses
import functools
import uuid

from neutron_segdel.audit import snapshot
from neutron_segdel_tempest.common import hosts

Resource = snapshot.Resource
# A physnet, or a network type that has none, with which of the two it is.
Way = tuple[str, str]


@dataclasses.dataclass(frozen=True)
class Driver:
    agent_types: tuple[str, ...]
    vif_types: tuple[str, ...]
    # The keys under which its agent reports physnets.
    mappings: tuple[str, ...]
    # Those with no physnet, besides the agent's tunnel_types.
    network_types: tuple[str, ...] = ()
    # Whether it binds a port whose vnic_type is "normal".
    plugs_virtual_ports: bool = False


KNOWN = {
    'openvswitch': Driver(('Open vSwitch agent',), ('ovs', 'vhostuser'),
                          ('bridge_mappings',), ('local',), True),
    'linuxbridge': Driver(('Linux bridge agent',), ('bridge',),
                          ('bridge_mappings', 'interface_mappings'),
                          ('local',), True),
    'sriovnicswitch': Driver(('NIC Switch agent',), ('hw_veb',),
                             ('device_mappings',)),
    'macvtap': Driver(('Macvtap agent',), ('macvtap',),
                      ('interface_mappings',)),
    'ovn': Driver(('OVN Controller agent', 'OVN Controller Gateway agent'),
                  ('ovs', 'vhostuser', 'agilio_ovs'), (),
                  ('geneve', 'vxlan', 'local'), True),
}
# These are bound with no agent, or by that of another host.
VNIC_TYPES_WITH_NO_AGENT = ('baremetal', 'direct-physical', 'remote-managed')


@dataclasses.dataclass(frozen=True)
class Binder:
    """A known driver, and what its agent on one host reports."""

    driver: str
    alive: bool
    physnets: frozenset[str]
    network_types: frozenset[str]
    # As the Open vSwitch agent does with its extension "dhcp".
    serves_dhcp: bool

    @functools.cached_property
    def ways(self) -> set[Way]:
        return {*(('physnet', name) for name in self.physnets),
                *(('type', name) for name in self.network_types)}


def way_to(segment: Resource) -> Way:
    if segment['network_type'] in ('flat', 'vlan'):
        return 'physnet', segment['physical_network']
    return 'type', segment['network_type']


def _binder(name: str, agent: Resource) -> Binder:
    settings = agent['configurations']
    physnets = {physnet for key in KNOWN[name].mappings
                for physnet in settings.get(key, ())}
    physnets.update(
        *hosts.physnets_by_chassis([{**agent, 'alive': True}]).values())
    return Binder(name, agent['alive'], frozenset(physnets), frozenset(
        [*KNOWN[name].network_types, *settings.get('tunnel_types', ())]),
        'dhcp' in settings.get('extensions', ()))


def _device_id(host: str) -> str:
    """Return the prefix of the device_id of a host's DHCP ports."""
    return f'dhcp{uuid.uuid5(uuid.NAMESPACE_DNS, host.partition(".")[0])}'


class Hosts:
    def __init__(self, agents: Sequence[Resource]) -> None:
        # Dead agents count too, since a binding outlives its agent.
        self._binders: dict[str, list[Binder]] = collections.defaultdict(list)
        self._reaching: dict[Way, set[str]] = collections.defaultdict(set)
        by_type: dict[str, set[str]] = collections.defaultdict(set)
        for agent in agents:
            by_type[agent['agent_type']].add(agent['host'])
            for name, driver in KNOWN.items():
                if agent['agent_type'] in driver.agent_types:
                    binder = _binder(name, agent)
                    self._binders[agent['host']].append(binder)
                    for way in binder.ways:
                        self._reaching[way].add(agent['host'])
        self.dhcp_agents = {agent['host']: agent for agent in agents
                            if agent['agent_type'] == 'DHCP agent'}
        self._by_device_id = {_device_id(host): host
                              for host in self.dhcp_agents}
        self._index_dhcp()
        self.router_hosts = by_type['L3 agent'] | (
            by_type['OVN Controller Gateway agent'] or
            by_type['OVN Controller agent'])

    def _index_dhcp(self) -> None:
        binders = [(host, each) for host, listed in self._binders.items()
                   for each in listed]
        has_ovn = any(each.driver == 'ovn' and each.alive
                      for _, each in binders)
        self._dhcp_hosts: dict[Way, set[str]] = collections.defaultdict(set)
        self._need_dhcp_agent: set[Way] = set()
        for host, each in binders:
            if each.driver not in ('openvswitch', 'linuxbridge'):
                continue
            # After a move to OVN, the old agents are still listed.
            if not each.serves_dhcp and (each.alive or not has_ovn):
                self._need_dhcp_agent |= each.ways
            for way in each.ways if host in self.dhcp_agents else ():
                self._dhcp_hosts[way].add(host)

    def is_known(self, host: str) -> bool:
        """Tell whether the host runs the agent of a driver in KNOWN."""
        return bool(self._binders[host])

    def reaching(self, segment: Resource) -> set[str]:
        return self._reaching[way_to(segment)]

    def reaches(self, host: str, segment: Resource) -> bool:
        return host in self.reaching(segment)

    def can_plug(self, host: str, segment: Resource) -> bool:
        """Tell whether a live agent there would bind a server's port to it."""
        return any(binder.alive and KNOWN[binder.driver].plugs_virtual_ports
                   and way_to(segment) in binder.ways
                   for binder in self._binders[host])

    def may_need_dhcp_agent(self, segment: Resource) -> bool:
        """Tell whether an L2 agent without "dhcp" reaches the segment."""
        return way_to(segment) in self._need_dhcp_agent

    def dhcp_hosts(self, segment: Resource) -> set[str]:
        """Return the DHCP hosts whose L2 agent reaches the segment."""
        return self._dhcp_hosts[way_to(segment)]

    def dhcp_host_of(self, port: Resource) -> str:
        """Return the host of a DHCP port's agent, bound there or not."""
        return str(self._by_device_id.get(port['device_id'][:40],
                                          port['binding:host_id']))

    def dhcp_trouble(self, host: str, segments: Sequence[Resource]) -> str:
        """Return why a host's DHCP agent can serve none of them, or ''."""
        agent = self.dhcp_agents[host]
        if not agent['alive']:
            return 'dead'
        if not any(self.can_plug(host, each) for each in segments):
            return 'without a live L2 agent'
        return '' if agent['admin_state_up'] else 'disabled'

    def serves_many_segments(self, host: str) -> bool:
        """Tell whether the host's DHCP agent reports that it is patched."""
        return bool(self.dhcp_agents[host]['configurations'].get(
            'multiple_segments'))

    def binder_of(self, port: Resource) -> Binder | str:
        """Return the agent that bound the port, or why that is unknown."""
        vif_type = port['binding:vif_type']
        # Older releases do not name the drivers.
        names = list(
            (port['binding:vif_details'].get('bound_drivers') or {}).values())
        if not vif_type:
            return 'no active binding'
        if vif_type == 'distributed':
            return 'distributed, on hosts that REST does not show'
        if len(names) > 1:
            return 'bound on several levels'
        if names and names[0] not in KNOWN:
            return f'bound by {names[0]}, whose rules are not known'
        if port['binding:vnic_type'] in VNIC_TYPES_WITH_NO_AGENT:
            return f'vnic_type {port["binding:vnic_type"]} needs no agent'
        fitting = [binder for binder in self._binders[port['binding:host_id']]
                   if names in ([], [binder.driver]) and
                   vif_type in KNOWN[binder.driver].vif_types]
        if len(fitting) != 1:
            return f'no one agent on its host for vif_type {vif_type}'
        return fitting[0]
