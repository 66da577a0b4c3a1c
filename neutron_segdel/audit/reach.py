"""Which segments a host can bind a port to, by what its agents report."""

import collections
from collections.abc import Sequence

from neutron_segdel.audit import inventory as inventories
from neutron_segdel_tempest.common import hosts

Resource = inventories.Resource
MAPPINGS = (*hosts._DHCP_MAPPINGS, 'device_mappings')
OVN_TYPES = ('geneve', 'vxlan', 'local')


def _need(segment: Resource) -> tuple[str, str]:
    if segment['physical_network']:
        return 'physnet', segment['physical_network']
    return 'type', segment['network_type']


def _offers(agent: Resource) -> set[tuple[str, str]]:
    settings = agent['configurations']
    if chassis := hosts._physnets_by_chassis([{**agent, 'alive': True}]):
        physnets, types = chassis[agent['host']], set(OVN_TYPES)
    elif any(key in settings for key in MAPPINGS):
        physnets = {name for key in MAPPINGS for name in settings.get(key, ())}
        types = {'local', *settings.get('tunnel_types', ())}
    else:
        return set()
    return {*(('physnet', name) for name in physnets),
            *(('type', name) for name in types)}


class Reach:
    def __init__(self, agents: Sequence[Resource]) -> None:
        # A binding outlives the agent that it was made for.
        self._hosts = collections.defaultdict(set)
        self._dhcp = set()
        dhcp_hosts = hosts.physnets_by_dhcp_host(agents)
        for agent in agents:
            offers = _offers(agent)
            self._hosts[agent['host']].update(offers)
            if agent['host'] in dhcp_hosts and agent['alive'] and any(
                    key in agent['configurations']
                    for key in hosts._DHCP_MAPPINGS):
                self._dhcp.update(offers)

    def has_dhcp_agent(self, segment: Resource) -> bool:
        return _need(segment) in self._dhcp

    def possible_segments(self, port: Resource,
                          segments: Sequence[Resource]) -> list[Resource]:
        """Those that a bound port may be on. All, where nothing is known."""
        details = port.get('binding:vif_details') or {}
        offers = self._hosts.get(port['binding:host_id'])
        # With several levels, the host sees only a dynamic segment.
        if not offers or len(details.get('bound_drivers', ())) > 1:
            return list(segments)
        return [segment for segment in segments if _need(segment) in offers]
