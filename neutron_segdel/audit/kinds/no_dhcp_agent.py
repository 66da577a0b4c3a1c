"""A subnet that no working DHCP agent reaches."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import service
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views

KIND = 'no DHCP agent'
_BRING = ('Enable or start the agent that is named, or run one on another '
          'host that reaches the segment. Then audit again.')
BRING = findings.Remedy(KIND, f'Nobody serves the subnet. {_BRING}')
RELAY = findings.Remedy(
    KIND,
    "Nobody serves the subnet, unless its router relays DHCP to another "
    "segment's agent. That works up to 2026.1 Gazpacho; later, dnsmasq gets "
    f'only the ranges of its own segment. {_BRING}', guess=True)
LEFT_RUNNING = findings.Remedy(
    KIND,
    'Its ports need no lease, and the dnsmasq that an agent has left may '
    f'still give them their options. {_BRING}', guess=True)
OTHERWISE = findings.Remedy(
    KIND,
    'Nobody serves the subnet, unless your backend does so itself, or Neutron '
    f'is set to use disabled agents. {_BRING}', guess=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    for each in view.services:
        if each.able or not each.unserved:
            continue
        detail = '; '.join(f'the DHCP agent on {host} is {trouble}'
                           for host, trouble in each.troubles.items())
        for subnet in each.unserved:
            yield findings.make(
                _remedy(each, subnet), 'subnet', subnet,
                detail or 'no DHCP agent reaches its segment',
                findings.openstack('network', 'agent', 'list', '--agent-type',
                                   'dhcp'))


def _remedy(each: service.Service,
            subnet: snapshot.Resource) -> findings.Remedy:
    if each.may_get_options(subnet):
        return LEFT_RUNNING
    if 'disabled' in each.troubles.values() and each.ports or not (
            each.hosts.dhcp_agents or each.ports):
        return OTHERWISE
    # Its host may have an L2 agent that we do not know.
    if any(host in each.hosts.dhcp_agents and host not in each.troubles
           for host in (port['binding:host_id']
                        for port in filter(service.is_up, each.ports))):
        return OTHERWISE
    # A rack that has had an agent of its own is not served through a relay.
    if not (each.troubles or each.ports) and any(
            other.served_by for others in each.siblings.values()
            for other in others):
        return RELAY
    return BRING
