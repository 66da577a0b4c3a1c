"""One DHCP host that reaches two segments of a routed network."""

import collections
from collections.abc import Iterator
import shlex

from neutron_segdel.audit import findings
from neutron_segdel.audit import service
from neutron_segdel.audit import view as views

KIND = 'segments share a DHCP host'
SEPARATE = findings.Remedy(
    KIND,
    'A stock agent serves only one of them, and stalls for its other networks '
    'too. So does a patched one, for segments with equal ids. It does if '
    'this, run on that host, lists fewer servers than there are segments. '
    'Then let the host reach only one of them, or turn DHCP off on the '
    'subnets of the others, and restart its DHCP agent.', guess=True)


def list_servers(network_id: str) -> str:
    return f'pgrep -a dnsmasq | grep {shlex.quote(network_id)}'


def crowded(view: views.View) -> dict[tuple[str, str], list[str]]:
    """Return the segments that share a DHCP host, by host and network."""
    found = collections.defaultdict(list)
    for each in view.services:
        for host in each.shared_hosts:
            # Before Neutron 22, one dnsmasq serves them all.
            if any(service.segmentation_id(port)
                   for other in each.siblings[host] for port in other.ports):
                found[host, each.network_id].append(each.segments[0]['id'])
    return found


def find(view: views.View) -> Iterator[findings.Finding]:
    for (host, key), segments in crowded(view).items():
        yield findings.make(
            SEPARATE, 'network',
            {**view.cloud.networks[key], 'network_id': key},
            f'{host} serves DHCP on {", ".join(segments)}', list_servers(key))
