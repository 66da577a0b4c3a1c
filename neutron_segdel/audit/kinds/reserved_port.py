"""A reserved DHCP port on a routed network."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import view as views

KIND = 'reserved routed port'
DELETE = findings.Remedy(
    KIND,
    'Delete it. No agent uses it, and a server without the patch gives it to '
    'the agent of any segment, which then gives no lease.',
    interrupts="its segment's DHCP, if an agent has taken it since this audit")


def find(view: views.View) -> Iterator[findings.Finding]:
    for port in view.cloud.reserved_ports:
        # Neutron leaves none without an address; that is an operator's.
        if any(each['segment_id'] for each in view.cloud.subnets_of(port)):
            yield findings.make(
                DELETE, 'port', port, 'it is held for any agent',
                findings.openstack('port', 'delete', port['id']))
