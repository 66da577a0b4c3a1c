"""A subnet that a working agent could serve, but has no port on."""

from collections.abc import Iterator
import shlex

from neutron_segdel.audit import findings
from neutron_segdel.audit import service
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views
from neutron_segdel.audit.kinds import shared_dhcp_host

KIND = 'no DHCP port'
RESTART = 'DHCP and DNS pause on each network while its dnsmasq restarts'
SET_UP_AGAIN = findings.Remedy(
    KIND,
    'Its port was deleted, as by a refused segment delete, or its agent has '
    'missed a change. Have the agents set the network up again.',
    interrupts=RESTART, may_pass=True, repairs=True)
SCHEDULE = findings.Remedy(
    KIND,
    'Give the network to an agent. If you are emptying the one that is named, '
    'take another that reaches the segment.', may_pass=True)
WIDEN = findings.Remedy(
    KIND,
    'Add a pool from FIRST_IP to LAST_IP, addresses that nothing outside '
    'Neutron uses, or free an address. Then audit again.', interrupts=RESTART)
STALLED = findings.Remedy(
    KIND,
    'Its agent may be stalled by a network whose segments share that host. '
    'Settle that finding first, and audit again.', guess=True, may_pass=True)
LEFT_RUNNING = findings.Remedy(
    KIND,
    'Its ports need no lease, and the dnsmasq that an agent has left may '
    'still give them their options. Give the network to a working agent.',
    guess=True, may_pass=True)


def concerns(each: service.Service, subnet: snapshot.Resource) -> bool:
    """Tell whether the subnet lacks a DHCP port, and not for a stuck one."""
    if each.full and not each.may_be_served(subnet):
        return True
    return not each.stuck and all(
        port['admin_state_up'] and each.lacks(port, subnet)
        for port in each.tended)


def find(view: views.View) -> Iterator[findings.Finding]:
    culprits = dict(shared_dhcp_host.crowded(view).keys())
    reserved = {ip['subnet_id'] for port in view.cloud.reserved_ports
                for ip in port['fixed_ips']}
    for each in view.services:
        lost = [subnet for subnet in each.unserved * bool(each.able)
                if concerns(each, subnet)]
        if lost:
            remedy, detail, commands = _cause(each, culprits, reserved)
            for subnet in lost:
                if each.may_get_options(subnet):
                    yield findings.make(
                        LEFT_RUNNING, 'subnet', subnet, detail,
                        shared_dhcp_host.list_servers(each.network_id))
                else:
                    yield findings.make(remedy, 'subnet', subnet, detail,
                                        *commands)


def _cause(each: service.Service, culprits: dict[str, str], reserved: set[str]
           ) -> tuple[findings.Remedy, str, list[str]]:
    key, agents = each.network_id, each.hosts.dhcp_agents
    if full := [subnet['id'] for subnet in each.full]:
        return WIDEN, f'no address is free on {", ".join(full)}', [
            findings.openstack('subnet', 'set', '--allocation-pool',
                               'start=FIRST_IP,end=LAST_IP', subnet)
            for subnet in full]
    state = ('its only DHCP port is reserved'
             if each.subnets[0]['id'] in reserved else 'DHCP is on')
    serving = each.hosting
    host = (serving or each.able)[0]
    if host in each.shared_hosts or serving and all(
            map(culprits.__contains__, serving)):
        culprit = culprits.get(host, key)
        return STALLED, f'{state}; {host} also has network {culprit}', [
            shared_dhcp_host.list_servers(culprit)]
    if serving:
        return SET_UP_AGAIN, state, [findings.repair(key)]
    agent = agents[host]['id']
    return SCHEDULE, f'{state}; no working agent hosts it, but {host} can', [
        findings.openstack('network', 'agent', 'add', 'network', '--dhcp',
                           agent, key),
        # That exits with 0 even if it fails.
        findings.openstack('network', 'agent', 'list', f'--network={key}')
        + f' | grep {shlex.quote(agent)}']
