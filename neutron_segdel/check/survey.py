"""Find out whether the scenarios can run on a cloud, and where."""

import collections
import dataclasses

from tempest.lib import exceptions

from neutron_segdel.cloud import agents as cloud_agents
from neutron_segdel.cloud import login as logins
from neutron_segdel.console import errors
from neutron_segdel.console import tables
from neutron_segdel_tempest.common import hosts


@dataclasses.dataclass(frozen=True)
class Layout:
    physnet: str
    dhcp_agents_per_network: int
    backend: str = 'agents'


def candidate_physnets(login: logins.Login, chosen: str | None) -> list[str]:
    """List the physnets: those that most DHCP hosts map first, then OVN's."""
    agents = cloud_agents.read(login)
    mapped = [hosts.physnets_by_dhcp_host(agents),
              hosts.physnets_by_chassis(agents)]
    if not any(mapped):
        raise errors.SegdelError(
            'no DHCP agent is alive and enabled, and no ovn-controller; start '
            'one')
    known = dict.fromkeys(
        physnet for by_host in mapped for physnet, _ in collections.Counter(
            physnet for found in by_host.values() for physnet in sorted(found)
        ).most_common())
    candidates = [physnet for physnet in known if chosen in (None, physnet)]
    if not candidates:
        raise errors.SegdelError(tables.printable(
            'no host with a DHCP agent or ovn-controller maps '
            f'{chosen or "any physnet"} (they map '
            f'{", ".join(known) or "nothing"}); check --physnet and their '
            'bridge mappings'))
    return candidates


def backend_of(login: logins.Login, physnet: str) -> str:
    """Return "agents" if a DHCP host's L2 agent maps it, and else "ovn"."""
    mapped = hosts.physnets_by_dhcp_host(login.api.list_agents()['agents'])
    return ('agents' if any(physnet in found for found in mapped.values())
            else 'ovn')


def probe(login: logins.Login, physnets: list[str], name: str) -> Layout:
    """Find a physnet with a free VLAN id, by creating a network on each."""
    for physnet in physnets:
        try:
            network = login.api.create_network(name=name, **{
                'provider:network_type': 'vlan',
                'provider:physical_network': physnet})['network']['id']
        except exceptions.RestClientException as error:
            # No range at all, or none with a free id.
            if int(error.resp['status']) == 400 or (
                    'NoNetworkAvailable' in str(error)):
                continue
            if int(error.resp['status']) == 503:
                raise OSError('POST /v2.0/networks gave 503, which is not '
                              "Neutron's own") from error
            raise
        backend = backend_of(login, physnet)
        # Not every release of OVN's driver has the DHCP scheduler's API.
        agents = [] if backend == 'ovn' else (
            login.api.list_dhcp_agents_on_hosting_network(network)['agents'])
        login.api.delete_network(network)
        return Layout(physnet, max(len(agents), 1), backend)
    raise errors.SegdelError(tables.printable(
        f'Neutron hands out no VLAN id on {" or ".join(physnets)}; give one '
        'of them a range with a free id in network_vlan_ranges'))
