"""A DHCP port that does not work, and that its agent will not replace."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import service
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views
from neutron_segdel.audit.kinds import no_dhcp_port

KIND = 'stuck DHCP port'
REPLACE = findings.Remedy(
    KIND,
    'It is not bound, or its subnets have changed and stock Neutron refuses '
    'to change it. The repair deletes that port, and has the agents set the '
    'network up again.',
    interrupts=f'{no_dhcp_port.RESTART}, and the port may get another address',
    may_pass=True, repairs=True)
ENABLE = findings.Remedy(
    KIND, 'Someone has disabled it. If that is no longer wanted, undo it with '
    '"openstack port set --enable".')
DOUBTFUL = findings.Remedy(
    KIND, 'It may still give leases. If it does not, mend the other subnets '
    "of its segment, or read the logs of its host's agents.", guess=True,
    may_pass=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    for each in view.services:
        for subnet in each.unserved if each.tended else ():
            if not no_dhcp_port.concerns(each, subnet):
                yield _judge(each, subnet)


def _judge(each: service.Service,
           subnet: snapshot.Resource) -> findings.Finding:
    port = (each.stuck or each.tended)[0]
    show = findings.openstack('port', 'show', port['id'])
    if not port['admin_state_up']:
        why = 'is disabled'
    elif not snapshot.is_bound(port):
        why = 'is not bound'
    elif each.is_incomplete(port):
        why = 'lacks a subnet of its segment'
    elif each.has_a_twin(port):
        why = "is not its host's only one on the segment"
    else:
        why = f'is {port["status"]}'
    # A new port does not help an agent that cannot start its dnsmasq.
    if each.may_be_served(subnet) or each.shared_hosts or each.has_a_twin(
            port):
        remedy, command = DOUBTFUL, show
    elif each.stuck:
        remedy, command = REPLACE, findings.repair(each.network_id)
    else:
        remedy, command = ENABLE, show
    return findings.make(remedy, 'subnet', subnet,
                         f'DHCP port {port["id"]} {why}', command)
