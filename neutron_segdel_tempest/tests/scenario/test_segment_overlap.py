"""A segment delete and another request, both in flight: one of them wins."""

from functools import partial

from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.tests.scenario import base


class OverlapTest(base.SegmentTest):

    @decorators.idempotent_id('8c523066-5926-4924-9228-479dcc077a8e')
    def test_bind_race(self) -> None:
        """409 with the port bound, or 204 with the port not bound."""
        # With no subnet, REST shows a binding that outlived its segment.
        network, segment = self.cloud.create_segmented_network()
        port = self.cloud.create_port(network)

        for race in self.overlapping_rounds():
            bind, delete = race.run(
                partial(self.cloud.bind_port, port, self.dhcp_hosts[0]),
                partial(self.cloud.delete_segment, segment))

            self._assert_one_won(segment, bind, delete, (200, 409), (200, 204))
            bound = cloud.is_bound(self.cloud.show_port(port))
            if bound != (delete.status == 409):
                self.fail('The port must be bound exactly if the delete was '
                          f'refused.{self.explain(segment, bind, delete)}')

            self.cloud.unbind_port(port)
            if delete.status == 204:
                segment = self.cloud.create_dhcp_segment(network)

    @decorators.idempotent_id('09f5694a-43d3-4a09-98ce-06e6d993b43e')
    def test_subnet_race(self) -> None:
        """Subnet create and segment delete: 201 and 409, or 404 and 204."""
        network, segment = self.cloud.create_segmented_network()

        for race in self.overlapping_rounds():
            create, delete = race.run(
                partial(self.cloud.add_routed_subnet, segment),
                partial(self.cloud.delete_segment, segment))

            self._assert_one_won(segment, create, delete,
                                 (201, 409), (404, 204))

            if delete.status == 204:
                segment = self.cloud.create_dhcp_segment(network)
            else:
                self.cloud.remove_subnets(network)
