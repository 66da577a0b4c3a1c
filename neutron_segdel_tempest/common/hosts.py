"""Check against the agents that the layout forces the DHCP port's segment.

The API does not show which segment a port is bound to.
"""

from collections.abc import Iterable
from typing import Any

from neutron_segdel_tempest.common import report

Agent = dict[str, Any]
# OVN serves DHCP itself, and SR-IOV cannot plug a DHCP port.
_DHCP_MAPPINGS = ('bridge_mappings', 'interface_mappings')


def physnets_by_dhcp_host(agents: Iterable[Agent]) -> dict[str, set[str]]:
    """Map each host with a live DHCP agent to its L2 agent's physnets."""
    live = [agent for agent in agents if agent['alive']]
    found: dict[str, set[str]] = {
        agent['host']: set() for agent in live
        if agent['agent_type'] == 'DHCP agent' and agent['admin_state_up']}
    for agent in live:
        if agent['host'] in found:
            for key in _DHCP_MAPPINGS:
                found[agent['host']].update(
                    agent['configurations'].get(key, ()))
    return found


def physnets_by_chassis(agents: Iterable[Agent]) -> dict[str, set[str]]:
    """Map each host with a live ovn-controller to its physnets."""
    return {
        agent['host']: {
            pair.partition(':')[0].strip() for pair in
            agent['configurations'].get('bridge-mappings', '').split(',')
        } - {''} for agent in agents
        if agent['alive'] and agent['agent_type'].startswith('OVN Controller')}


def mapping(agents: Iterable[Agent], physnet: str) -> set[str]:
    """Return the hosts that map a physnet, even if their agent is dead."""
    return {agent['host'] for agent in agents if any(
        physnet in agent['configurations'].get(key, ())
        for key in (*_DHCP_MAPPINGS, 'device_mappings')) or any(
        physnet in found for found in
        physnets_by_chassis([{**agent, 'alive': True}]).values())}


def dhcp_hosts(agents: Iterable[Agent], options: Any) -> list[str]:
    """Return the hosts that may serve the segment; raise on a wrong layout."""
    if options.backend == 'ovn':
        mapped = physnets_by_chassis(agents)
        remedy = ('No ovn-controller is alive. Start one, or change [segdel] '
                  'backend.')
    else:
        mapped = physnets_by_dhcp_host(agents)
        remedy = ('No DHCP agent is alive and enabled, so no DHCP port would '
                  'be made. Start neutron-dhcp-agent or, under ML2/OVN, set '
                  '[segdel] backend to ovn.')
    if not mapped:
        raise report.Inconclusive(remedy)
    seen = 'The DHCP hosts map: ' + '; '.join(
        f'{host}: {", ".join(sorted(physnets)) or "nothing"}'
        for host, physnets in sorted(mapped.items()))

    hosts = sorted(host for host, physnets in mapped.items()
                   if options.segment_physnet in physnets)
    if not hosts:
        raise report.Inconclusive(
            f'[segdel] segment_physnet is {options.segment_physnet}, which '
            'no live L2 agent on a DHCP host maps. Name one that is mapped; '
            f'is it swapped with network_physnet? {seen}')
    if any(options.network_physnet in found for found in mapped.values()):
        raise report.Inconclusive(
            f'[segdel] network_physnet is {options.network_physnet}, which a '
            'DHCP host maps, so the DHCP port could bind to the wrong '
            f'segment. Name one that none maps, or leave it empty. {seen}')
    if len(hosts) < options.dhcp_agents_per_network:
        raise report.Inconclusive(
            '[segdel] dhcp_agents_per_network is '
            f'{options.dhcp_agents_per_network}, but {len(hosts)} DHCP '
            f'host(s) map {options.segment_physnet}. Lower it, or start the '
            f'missing agents. {seen}')
    return hosts


def sriov_host(agents: Iterable[Agent], options: Any) -> str:
    for agent in agents:
        if agent['alive'] and options.network_physnet in agent[
                'configurations'].get('device_mappings', ()):
            return str(agent['host'])
    raise report.Inconclusive(
        '[segdel] sriov is on, but no live SR-IOV agent maps network_physnet '
        f'({options.network_physnet}). Start one, or turn the option off.')


def single_host_physnets(agents: Iterable[Agent], options: Any) -> list[str]:
    physnets = options.single_host_physnets
    mapped = physnets_by_dhcp_host(agents)
    owners = [[host for host in mapped if physnet in mapped[host]]
              for physnet in physnets]
    if [len(hosts) for hosts in owners] != [1, 1] or owners[0] == owners[1]:
        raise report.Inconclusive(
            '[segdel] single_host_physnets must name two physnets, each '
            f'mapped by a DHCP host of its own, but {physnets} are mapped by '
            f'{owners}.')
    return list(physnets)
