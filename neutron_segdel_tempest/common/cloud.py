"""The Neutron resources of one round, and their removal."""

from collections.abc import Iterator
import ipaddress
import itertools
import random
from typing import Any

import fixtures
from tempest import config
from tempest.lib import exceptions
from tempest.lib.common.utils import data_utils
from tempest.lib.common.utils import test_utils

from neutron_segdel_tempest.common import calls
from neutron_segdel_tempest.common import report

CONF = config.CONF
DHCP = 'network:dhcp'

Resource = dict[str, Any]


def is_bound(port: Resource) -> bool:
    return port['binding:vif_type'] not in ('unbound', 'binding_failed')


def describe_ports(ports: list[Resource]) -> str:
    return ''.join(
        f'\n  {port["id"]} owner={port["device_owner"] or "-"} '
        f'{port["status"]} host={port["binding:host_id"] or "-"} '
        f'vif_type={port["binding:vif_type"]}' for port in ports) or 'none'


def new_name() -> str:
    return data_utils.rand_name('segdel', prefix=CONF.resource_name_prefix)


def unreported_ip_version() -> int:
    """Return 6 if the cloud has IPv6, as Nova hears of each IPv4 subnet.

    Reports of subnets that come and go in a race would overtake each other.
    """
    return 6 if CONF.network_feature_enabled.ipv6 else 4


def cidrs(cidr: str, prefix_length: int) -> Iterator[str]:
    """Yield blocks from a random start, as some clouds refuse overlaps."""
    pool = ipaddress.ip_network(cidr)
    size = 2 ** (pool.max_prefixlen - prefix_length)
    for index in itertools.count(random.randrange(pool.num_addresses // size)):
        yield f'{pool[index * size % pool.num_addresses]}/{prefix_length}'


class Cloud(fixtures.Fixture):
    """Methods raise on an HTTP error, except those that return a Call."""

    def __init__(self, api: Any) -> None:
        super().__init__()
        self.api = api
        self._cidrs = {
            4: cidrs(CONF.network.project_network_cidr,
                     CONF.network.project_network_mask_bits),
            6: cidrs(CONF.network.project_network_v6_cidr, 64)}

    def create_network(self, physnet: str,
                       network_type: str = 'vlan') -> Resource:
        network = self.api.create_network(name=new_name(), **{
            'provider:network_type': network_type,
            'provider:physical_network': physnet})['network']
        self.addCleanup(self.remove_network, network['id'])
        return network

    def create_segment(self, network: Resource, physnet: str,
                       network_type: str = 'vlan') -> Resource:
        return self.api.create_segment(
            network_id=network['id'], physical_network=physnet,
            network_type=network_type)['segment']

    def create_dhcp_segment(self, network: Resource) -> Resource:
        return self.create_segment(network, CONF.segdel.segment_physnet,
                                   CONF.segdel.segment_network_type)

    def create_segmented_network(self) -> tuple[Resource, Resource]:
        """Create a network, and the segment that DHCP ports can bind to."""
        if not CONF.segdel.network_physnet:
            return self.create_single_segment_network()
        network = self.create_network(CONF.segdel.network_physnet)
        return network, self.create_dhcp_segment(network)

    def create_single_segment_network(self) -> tuple[Resource, Resource]:
        network = self.create_network(CONF.segdel.segment_physnet,
                                      CONF.segdel.segment_network_type)
        return network, self.first_segment(network)

    def first_segment(self, network: Resource) -> Resource:
        return self.api.list_segments(
            network_id=network['id'],
            physical_network=network['provider:physical_network']
        )['segments'][0]

    def next_cidr(self, ip_version: int) -> str:
        return next(self._cidrs[ip_version])

    def create_subnet(self, network: Resource, ip_version: int = 4,
                      ipv6_mode: str = 'dhcpv6-stateful',
                      **fields: Any) -> Resource:
        return self.api.create_subnet(**self._subnet_fields(
            network['id'], ip_version, ipv6_mode), **fields)['subnet']

    def create_routed_subnet(self, segment: Resource,
                             **fields: Any) -> Resource:
        return self.api.create_subnet(**self._routed_subnet_fields(
            segment, 4 if CONF.segdel.routed_ipv4 else 6), **fields)['subnet']

    def create_port(self, network: Resource) -> Resource:
        return self.api.create_port(network_id=network['id'])['port']

    def create_bound_port(self, network: Resource, host: str,
                          vnic_type: str = 'normal',
                          **fields: Any) -> Resource:
        fields.update({'binding:host_id': host,
                       'binding:vnic_type': vnic_type})
        port = self.api.create_port(network_id=network['id'], **fields)['port']
        if not is_bound(port):
            raise report.Inconclusive(
                'A port failed to bind; check the physnets in [segdel] and '
                f'the L2 agent on its host: {describe_ports([port])}')
        return port

    def unbind_port(self, port: Resource) -> None:
        self.api.update_port(port['id'], **{'binding:host_id': ''})

    def remove_subnets(self, network: Resource) -> None:
        for subnet in self.list_subnets(network):
            self.api.delete_subnet(subnet['id'])

    def show_port(self, port: Resource) -> Resource:
        return self.api.show_port(port['id'])['port']

    def list_ports(self, network_id: str) -> list[Resource]:
        return self.api.list_ports(network_id=network_id)['ports']

    def metadata_ports(self, network: Resource) -> list[Resource]:
        return self.api.list_ports(
            network_id=network['id'],
            device_owner='network:distributed')['ports']

    def list_subnets(self, network: Resource) -> list[Resource]:
        return self.api.list_subnets(network_id=network['id'])['subnets']

    def list_segments(self, **filters: Any) -> list[Resource]:
        return self.api.list_segments(**filters)['segments']

    def delete_subnet(self, subnet: Resource) -> calls.Call:
        return calls.attempt(f'DELETE /v2.0/subnets/{subnet["id"]}',
                             lambda: self.api.delete_subnet(subnet['id']))

    def delete_segment(self, segment: Resource) -> calls.Call:
        return calls.attempt(
            f'DELETE /v2.0/segments/{segment["id"]}',
            lambda: self.api.delete_segment(segment['id']))

    def bind_port(self, port: Resource, host: str) -> calls.Call:
        return calls.attempt(
            f'PUT /v2.0/ports/{port["id"]}', lambda: self.api.update_port(
                port['id'], **{'binding:host_id': host}))

    def attempt_routing(self, subnet: Resource,
                        segment: Resource) -> calls.Call:
        return calls.attempt(
            f'PUT /v2.0/subnets/{subnet["id"]}',
            lambda: self.api.update_subnet(subnet['id'],
                                           segment_id=segment['id']))

    def attempt_vlan_change(self, network: Resource, vlan: int) -> calls.Call:
        return calls.attempt(
            f'PUT /v2.0/networks/{network["id"]}',
            lambda: self.api.update_network(
                network['id'], **{'provider:segmentation_id': vlan}))

    def only_segment(self, network: Resource) -> Resource:
        """Return the network's segment, after creating one if it has none."""
        segments = self.list_segments(network_id=network['id'])
        return segments[0] if segments else self.create_dhcp_segment(network)

    def dhcp_segment(self, network: Resource) -> Resource:
        """Return its segment on segment_physnet, creating it if need be."""
        segments = self.list_segments(
            network_id=network['id'],
            physical_network=CONF.segdel.segment_physnet)
        return segments[0] if segments else self.create_dhcp_segment(network)

    def attempt_routed_subnet(self, segment: Resource) -> calls.Call:
        # No DHCP: a port that is still being set up would leak a dnsmasq.
        fields = self._routed_subnet_fields(segment, unreported_ip_version())
        return calls.attempt(
            'POST /v2.0/subnets',
            lambda: self.api.create_subnet(enable_dhcp=False, **fields))

    def copy_segment(self, segment: Resource) -> calls.Call:
        """Ask for a deleted segment's VLAN id again."""
        fields = {key: segment[key] for key in (
            'network_id', 'network_type', 'physical_network',
            'segmentation_id') if segment[key] is not None}
        return calls.attempt('POST /v2.0/segments',
                             lambda: self.api.create_segment(**fields))

    def _subnet_fields(self, network_id: str, ip_version: int,
                       ipv6_mode: str | None) -> Resource:
        fields = {'network_id': network_id, 'ip_version': ip_version,
                  'cidr': self.next_cidr(ip_version)}
        if ip_version == 6 and ipv6_mode:
            fields.update(ipv6_address_mode=ipv6_mode, ipv6_ra_mode=ipv6_mode)
        return fields

    def _routed_subnet_fields(self, segment: Resource,
                              ip_version: int) -> Resource:
        # With no IPv6 mode, DHCP is stateful and may be turned off.
        return {'segment_id': segment['id'],
                **self._subnet_fields(segment['network_id'], ip_version, None)}

    def before_network_delete(self, network_id: str) -> None:
        """Called when only the network, its subnets and segments are left."""

    def remove_network(self, network_id: str) -> None:
        # The network takes its DHCP ports, subnets and segments with it.
        try:
            for port in self.list_ports(network_id):
                if not port['device_owner'].startswith('network:'):
                    test_utils.call_and_ignore_notfound_exc(
                        self.api.delete_port, port['id'])
            self.before_network_delete(network_id)
            self.api.delete_network(network_id)
        except exceptions.Conflict as conflict:
            raise report.Inconclusive(
                f'Network {network_id} could not be deleted. Its ports: '
                f'{describe_ports(self.list_ports(network_id))}') from conflict
        except Exception as error:
            raise report.Inconclusive(
                f'Network {network_id} could not be deleted: {error}'
            ) from error
