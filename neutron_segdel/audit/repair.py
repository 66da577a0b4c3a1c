"""Restore lost DHCP ports. This is all that an audit ever writes."""

from collections.abc import Iterator
from collections.abc import Sequence
import contextlib
import time
from typing import Any

from tempest.lib import exceptions

from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import report
from neutron_segdel.audit import search
from neutron_segdel.audit import snapshot
from neutron_segdel.console import progress

INTERVAL = 1


def plan(lost: Sequence[findings.Finding]) -> str:
    return (
        'This will set admin_state_up to true, which it is already, on these '
        "subnets' networks. Their DHCP agents then restart dnsmasq, which "
        'pauses DHCP and DNS, and make the ports again.' + ''.join(
            f'\n- subnet {each.id} ({report.printable(each.name)}), on '
            f'network {each.network_id}' + (
                '; its stuck DHCP port is deleted first'
                if each.kind == findings.STUCK else '') for each in lost))


def restore(api: Any, hosts: cloud_hosts.Hosts,
            lost: Sequence[findings.Finding], timeout: int) -> Iterator[str]:
    """Yield the id of each subnet as its DHCP port becomes ACTIVE."""
    waiting: dict[str, set[str]] = {}
    for each in lost:
        waiting.setdefault(each.network_id, set()).add(each.id)
    # Read anew, as the cloud may have changed while we asked.
    cloud = snapshot.Snapshot(api, waiting)
    waiting = {key: subnets for key, subnets in waiting.items()
               if cloud.networks.get(key, {}).get('admin_state_up')}
    agreed = {each.id for each in lost if each.kind == findings.STUCK}
    for subnet_ids, port in search.find(cloud, hosts).stuck:
        if subnet_ids <= agreed:
            with contextlib.suppress(exceptions.NotFound):
                api.delete_port(port['id'])
    for network in waiting:
        api.update_network(network, admin_state_up=True)

    progress.on_terminal(f'waiting up to {timeout} s for the DHCP ports')
    deadline = time.monotonic() + timeout
    while waiting and time.monotonic() < deadline:
        time.sleep(INTERVAL)
        for port in snapshot.Reader(api, waiting).read('ports'):
            if snapshot.is_dhcp_port(port) and port['status'] == 'ACTIVE':
                subnets = waiting[port['network_id']]
                served = subnets & {ip['subnet_id']
                                    for ip in port['fixed_ips']}
                subnets -= served
                yield from served
        waiting = {key: subnets for key, subnets in waiting.items() if subnets}
