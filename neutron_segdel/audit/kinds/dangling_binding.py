"""Ports whose segment was deleted under them."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views

Resource = snapshot.Resource
KIND = 'dangling binding'
SQL = ('SELECT port_id, host FROM ml2_port_binding_levels '
       'WHERE segment_id IS NULL;')
BIND_AGAIN = findings.Remedy(
    KIND,
    "Its VLAN may be another network's by now. Give its network a segment, "
    'then bind it again. For PHYSNET put one that its host reaches, and for '
    'VLAN_ID a free id that your switches carry there. For a tunnel network, '
    'give its type and leave those two out. Afterwards restart any Open '
    'vSwitch agent on that host, or it may take the port down and up without '
    'end.',
    interrupts='each port is unplugged until it is bound again')
ASK_OWNER = findings.Remedy(
    KIND,
    "Its VLAN may be another network's by now. Give its network a segment, "
    'then have the service that owns the port, such as Ironic, attach it '
    'again. Unbinding it by hand could leave it unplugged.')
SETTLE = findings.Remedy(
    KIND,
    "Its segment is gone, or its host's mappings have changed. Its segment is "
    'gone only if this lists it; docs/audit.md says what to do then.',
    guess=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    for key, ports in view.cloud.ports.items():
        segments = view.cloud.segments[key]
        ways = set(map(cloud_hosts.way_to, segments))
        for port in ports:
            vif_type, host = port['binding:vif_type'], port['binding:host_id']
            if vif_type == 'binding_failed' and host and not segments:
                yield _bind_again(port, f'it failed to bind on {host}')
            if vif_type in snapshot.NOT_BOUND:
                continue
            binder = view.hosts.binder_of(port)
            # The API shows no host for a distributed port, bound or not.
            if vif_type and host and not segments:
                yield _with_no_segment(port, binder)
            elif isinstance(binder, str):
                view.not_judged[binder] += 1
            elif ways.isdisjoint(binder.ways):
                yield findings.make(
                    SETTLE, 'port', port,
                    f'its host {host} reaches no segment of its network',
                    findings.mysql(SQL))


def _with_no_segment(port: Resource,
                     binder: cloud_hosts.Binder | str) -> findings.Finding:
    host = port['binding:host_id']
    if isinstance(binder, cloud_hosts.Binder):
        if binder.alive and binder.physnets:
            return _bind_again(port, f'its host {host} reaches '
                               + ', '.join(sorted(binder.physnets)))
        binder = (f'its host {host} reaches no physnet' if binder.alive
                  else f'the agent on {host} is dead')
    return findings.make(
        ASK_OWNER, 'port', port, f'its network has no segment; {binder}',
        findings.openstack('port', 'show', port['id']))


def _bind_again(port: Resource, detail: str) -> findings.Finding:
    return findings.make(
        BIND_AGAIN, 'port', port, f'its network has no segment; {detail}',
        findings.openstack(
            'network', 'segment', 'create', '--network', port['network_id'],
            '--network-type', 'vlan', '--physical-network', 'PHYSNET',
            '--segment', 'VLAN_ID', 'restored'),
        findings.openstack('port', 'unset', '--host', port['id']),
        findings.openstack('port', 'set', f'--host={port["binding:host_id"]}',
                           port['id']))
