"""Find out whether the scenarios can run on a cloud, and where."""

import collections
import dataclasses

from tempest.lib import exceptions

from neutron_segdel import errors
from neutron_segdel.check import login as logins
from neutron_segdel_tempest.common import hosts


@dataclasses.dataclass(frozen=True)
class Layout:
    physnet: str
    dhcp_agents_per_network: int


def candidate_physnets(login: logins.Login, chosen: str | None) -> list[str]:
    """Those that the most DHCP hosts map come first. Creates nothing."""
    aliases = {extension['alias'] for extension in
               login.api.list_extensions()['extensions']}
    if 'segment' not in aliases:
        raise errors.SegdelError(
            'this Neutron has no segments extension, so nobody can delete a '
            'segment and hit the bug; add "segments" to service_plugins to '
            'test it')
    try:
        agents = login.api.list_agents()['agents']
    except exceptions.Forbidden:
        agents = []
    if not agents and login.access and 'admin' not in login.access.role_names:
        raise errors.SegdelError(
            f'{login.access.username} is not an admin, and segments are '
            'admin-only; log in with the admin role')

    mapped = hosts.physnets_by_dhcp_host(agents)
    if not mapped:
        if any(agent['agent_type'].startswith('OVN') for agent in agents):
            raise errors.SegdelError(
                'this cloud runs OVN with no DHCP agent, so it has no DHCP '
                'port for the scenarios to race with')
        raise errors.SegdelError(
            'no DHCP agent is alive and enabled; start neutron-dhcp-agent')
    counts = collections.Counter(
        physnet for found in mapped.values() for physnet in sorted(found))
    candidates = [physnet for physnet, _ in counts.most_common()
                  if chosen in (None, physnet)]
    if not candidates:
        raise errors.SegdelError(
            f'no host with a DHCP agent maps {chosen or "any physnet"} (they '
            f'map {", ".join(counts) or "nothing"}); check --physnet and '
            "the agents' bridge_mappings")
    return candidates


def probe(login: logins.Login, physnets: list[str], name: str) -> Layout:
    """Only making a network shows whether a physnet has a free VLAN id."""
    for physnet in physnets:
        try:
            network = login.api.create_network(name=name, **{
                'provider:network_type': 'vlan',
                'provider:physical_network': physnet})['network']['id']
        except exceptions.RestClientException as error:
            # No range at all, or none with a free id.
            if int(error.resp['status']) in (400, 503):
                continue
            raise
        agents = login.api.list_dhcp_agents_on_hosting_network(network)
        login.api.delete_network(network)
        return Layout(physnet, max(len(agents['agents']), 1))
    raise errors.SegdelError(
        f'Neutron hands out no VLAN id on {" or ".join(physnets)}; give one '
        'of them a range with a free id in network_vlan_ranges')
