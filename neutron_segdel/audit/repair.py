"""Restore lost DHCP ports. This is all that an audit ever writes."""

from collections.abc import Iterator
from collections.abc import Sequence
import time
from typing import Any

from neutron_segdel.audit import dhcp
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories
from neutron_segdel.audit import report

INTERVAL = 1


def plan(lost: Sequence[findings.Finding]) -> str:
    return (
        'This will set admin_state_up to true, which it is already, on these '
        "subnets' networks. Their DHCP agents then restart dnsmasq, which "
        'pauses DHCP and DNS, and make the ports again.' + ''.join(
            f'\n- subnet {each.id} ({report.printable(each.name)}), on '
            f'network {each.network_id}' for each in lost))


def restore(api: Any, lost: Sequence[findings.Finding],
            timeout: int) -> Iterator[str]:
    """Yield the id of each subnet as its DHCP port becomes ACTIVE."""
    by_network: dict[str, set[str]] = {}
    for each in lost:
        by_network.setdefault(each.network_id, set()).add(each.id)
    waiting = {}
    for network, subnets in by_network.items():
        # Someone may have taken it down while we asked.
        if api.list_networks(id=network, admin_state_up=True,
                             fields='id')['networks']:
            api.update_network(network, admin_state_up=True)
            waiting[network] = subnets

    deadline = time.monotonic() + timeout
    while waiting and time.monotonic() < deadline:
        time.sleep(INTERVAL)
        for port in inventories.Reader(api, waiting).read('ports'):
            if dhcp.serves(port) and port['status'] == 'ACTIVE':
                subnets = waiting[port['network_id']]
                served = subnets & {ip['subnet_id']
                                    for ip in port['fixed_ips']}
                subnets -= served
                yield from served
        waiting = {key: subnets for key, subnets in waiting.items() if subnets}
