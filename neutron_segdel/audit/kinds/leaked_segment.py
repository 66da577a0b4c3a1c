"""A dynamic segment that its driver has not released."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views

KIND = 'leaked dynamic segment'
DELETE = findings.Remedy(
    KIND, 'No port can be using it, and it holds its VLAN id. Delete it.',
    interrupts='none, unless its driver uses it with no port', may_pass=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    cloud = view.cloud
    homes = {subnet['segment_id'] for subnet in cloud.subnets.values()}
    for key, network in cloud.networks.items():
        listed = {each['id'] for each in cloud.static_segments(network)}
        for segment in cloud.segments[key]:
            if segment['id'] not in listed and segment['id'] not in homes and (
                    not any(_may_use(view.hosts, port, segment)
                            for port in cloud.all_ports(key))):
                yield findings.make(
                    DELETE, 'segment', {**network, **segment},
                    f'{segment["network_type"]} {segment["segmentation_id"]} '
                    f'on {segment["physical_network"] or "no physnet"}',
                    findings.openstack('network', 'segment', 'delete',
                                       segment['id']))


def _may_use(hosts: cloud_hosts.Hosts, port: snapshot.Resource,
             segment: snapshot.Resource) -> bool:
    """Tell whether a level of the port's binding may be on the segment."""
    if port['binding:vif_type'] in snapshot.NOT_BOUND:
        return False
    drivers = port['binding:vif_details'].get('bound_drivers') or {}
    if drivers and isinstance(hosts.binder_of(port), cloud_hosts.Binder):
        return False
    host = port['binding:host_id']
    return not (drivers and drivers[max(drivers)] in cloud_hosts.KNOWN and
                hosts.is_known(host)) or hosts.reaches(host, segment)
