"""Restore lost DHCP ports. This is all that an audit ever writes."""

from collections.abc import Iterator
from collections.abc import Sequence
import contextlib
import time

from tempest.lib import exceptions

from neutron_segdel.audit import findings
from neutron_segdel.audit import view as views
from neutron_segdel.audit.kinds import stuck_dhcp_port
from neutron_segdel.console import progress
from neutron_segdel.console import tables

INTERVAL = 1


def plan(lost: Sequence[findings.Finding]) -> str:
    return (
        'This will set admin_state_up to true, which it is already, on these '
        "subnets' networks. Their DHCP agents then restart dnsmasq, which "
        'pauses DHCP and DNS, and make the ports again.' + ''.join(
            f'\n- subnet {each.id} ({tables.printable(each.name)}), on '
            f'network {each.network_id}' + (
                '; its stuck DHCP port is deleted first'
                if each.cure is stuck_dhcp_port.REPLACE else '')
            for each in lost))


def restore(first: views.View, lost: Sequence[findings.Finding],
            timeout: int) -> Iterator[str]:
    """Yield each subnet's id once it is served, by every port that it lost."""
    def read() -> views.View:
        return views.View(first.login, first.hosts, set(waiting.values()))

    api, waiting = first.login.api, {each.id: each.network_id for each in lost}
    # Read anew, as the cloud may have changed while we asked.
    view = read()
    agreed = {each.id for each in lost if each.cure is stuck_dhcp_port.REPLACE}
    agreed &= {each.id for each in stuck_dhcp_port.find(view)
               if each.cure is stuck_dhcp_port.REPLACE}
    # For each subnet, the hosts whose agents must make a port again.
    owed: dict[str, set[str]] = {}
    for service in view.services:
        subnets = [each['id'] for each in service.subnets]
        if agreed.intersection(subnets):
            waiting.update(dict.fromkeys(subnets, service.network_id))
            owed.update(dict.fromkeys(subnets, set(map(view.hosts.dhcp_host_of,
                                                       service.stuck))))
            for port in service.stuck:
                with contextlib.suppress(exceptions.NotFound):
                    api.delete_port(port['id'])
    up = {each.network_id for each in view.services}
    waiting = {key: waiting[key] for key in waiting if waiting[key] in up}
    for network in set(waiting.values()):
        api.update_network(network, admin_state_up=True)

    progress.on_terminal(f'waiting up to {timeout} s for the DHCP ports')
    deadline = time.monotonic() + timeout
    while waiting and time.monotonic() < deadline:
        time.sleep(INTERVAL)
        for service in read().services:
            for key in waiting.keys() & service.served_by.keys():
                if owed.get(key, set()) <= service.served_by[key]:
                    del waiting[key]
                    yield key
