"""A segment delete and another request, both in flight: one of them wins."""

from functools import partial

from tempest import config
from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.tests.scenario import base

CONF = config.CONF


class OverlapTest(base.SegmentTest):

    @decorators.idempotent_id('8c523066-5926-4924-9228-479dcc077a8e')
    def test_bind_race(self) -> None:
        """409 with the port bound, or 204 with the port not bound."""
        # With no subnet, REST shows a binding that outlived its segment.
        network, segment = self.cloud.create_segmented_network()
        port = self.cloud.create_port(network)
        # Deleting a DHCP port parts the delete's check from its transaction.
        # Under MariaDB's snapshot isolation, only that gap has the fault.
        dhcp_port = self.add_dhcp_port(network)
        has_gap = self.cloud.delete_segment(segment).status == 204
        if not has_gap:
            self.cloud.api.delete_port(dhcp_port['id'])

        for race in self.overlapping_rounds():
            segment = self.cloud.dhcp_segment(network)
            if has_gap:
                self.add_dhcp_port(network)
            bind, delete = race.run(
                partial(self.cloud.bind_port, port, self.dhcp_hosts[0]),
                partial(self.cloud.delete_segment, segment))

            self.assert_one_won(segment, bind, delete, (200, 409), (200, 204))
            bound = cloud.is_bound(self.cloud.show_port(port))
            if bound != (delete.status == 409):
                self.fail('The port must be bound exactly if the delete was '
                          f'refused.{self.explain(segment, bind, delete)}')

            self.cloud.unbind_port(port)
        if not has_gap:
            self.skip_as_not_applicable(
                'a DHCP port blocks the delete here, so no round could reach '
                'the gap that has the fault')

    def add_dhcp_port(self, network: cloud.Resource) -> cloud.Resource:
        return self.cloud.create_bound_port(network, self.dhcp_hosts[0],
                                            device_owner=cloud.DHCP)

    @decorators.idempotent_id('09f5694a-43d3-4a09-98ce-06e6d993b43e')
    def test_subnet_race(self) -> None:
        """Subnet create and segment delete: 201 and 409, or 404 and 204."""
        network, segment = self.cloud.create_segmented_network()

        for race in self.overlapping_rounds():
            create, delete = race.run(
                partial(self.cloud.attempt_routed_subnet, segment),
                partial(self.cloud.delete_segment, segment))

            self.assert_one_won(segment, create, delete,
                                (201, 409), (404, 204))

            if delete.status == 204:
                segment = self.cloud.create_dhcp_segment(network)
            else:
                self.cloud.remove_subnets(network)

    @decorators.idempotent_id('5b0f0a3e-6c52-4f0b-9d61-2f3d6e1c7a48')
    def test_subnet_update_race(self) -> None:
        """A subnet is given the segment's id: 200 and 409, or 404 and 204."""
        # Neutron allows this update only on a network with one segment.
        network, segment = self.cloud.create_single_segment_network()
        create_subnet = partial(
            self.cloud.create_subnet, network, ipv6_mode='', enable_dhcp=False,
            ip_version=cloud.unreported_ip_version())
        subnet = create_subnet()

        for race in self.overlapping_rounds():
            update, delete = race.run(
                partial(self.cloud.attempt_routing, subnet, segment),
                partial(self.cloud.delete_segment, segment))

            self.assert_one_won(segment, update, delete,
                                (200, 409), (404, 204))

            if delete.status == 204:
                segment = self.cloud.create_dhcp_segment(network)
            else:
                self.cloud.remove_subnets(network)
                subnet = create_subnet()

    @decorators.idempotent_id('c7e1d9b4-30a7-4e86-b5f2-84a9d0c6e213')
    def test_vlan_race(self) -> None:
        """The VLAN id is changed, or that is refused; both ids end up free."""
        # Some releases give a network only one segment on a physnet.
        network = self.cloud.create_network(CONF.segdel.segment_physnet)
        donor = self.cloud.create_network(CONF.segdel.segment_physnet)

        for race in self.overlapping_rounds(delete_can_lose=False):
            segment, spare = map(self.cloud.only_segment, (network, donor))
            self.cloud.api.delete_segment(spare['id'])
            vlan = spare['segmentation_id']

            update, delete = race.run(
                partial(self.cloud.attempt_vlan_change, network, vlan),
                partial(self.cloud.delete_segment, segment))

            if 'does not support updating' in update.message:
                self.skip_as_not_applicable(
                    'this Neutron cannot change a segmentation id')
            # 409: another worker has taken the spare id.
            self.assert_one_won(segment, update, delete, (200, 204),
                                (400, 204), (404, 204), (409, 204))
            for freed in (segment, spare):
                self.assert_id_is_free(freed, update, delete)
