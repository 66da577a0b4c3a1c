"""Bug 1878632: a DHCP port must not block the delete of its segment."""

from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.tests.scenario import base


class AutoDeleteTest(base.SegmentTest):

    @decorators.idempotent_id('7449347a-7a0b-4b7e-bff9-b52508528c17')
    @base.repeated
    def test_subnet_then_segment(self) -> None:
        """Delete a DHCP subnet, then at once its port's segment: 204, 204."""
        network, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_subnet(network)
        dhcp_ports = self.wait_for_dhcp(subnet)

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)

    @decorators.idempotent_id('55d6093f-16b8-4922-8dc9-864417a8c729')
    @base.repeated
    def test_routed_subnet_then_segment(self) -> None:
        """A subnet that is associated with the segment: 204, 204."""
        _, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_routed_subnet(segment)
        dhcp_ports = self.wait_for_dhcp(subnet)
        self.wait_for_the_end_of_dhcp_set_up()

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)

    @decorators.idempotent_id('7511cde5-fb9d-4613-9257-dea1677ea924')
    @base.repeated
    def test_ipv6_subnet_then_segment(self) -> None:
        """A DHCPv6 stateful subnet, then the segment: 204, 204."""
        network, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_subnet(network, ip_version=6)
        dhcp_ports = self.wait_for_dhcp(subnet)

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)

    @decorators.idempotent_id('c0fc2dc8-e25d-4790-8f58-26656e32e1af')
    @base.repeated
    def test_dual_stack_subnets_then_segment(self) -> None:
        """Both subnets of one DHCP port, then the segment: 204 for all."""
        network, segment = self.cloud.create_segmented_network()
        # An agent fails on a subnet that comes while it sets up the first.
        self.cloud.api.update_network(network['id'], admin_state_up=False)
        ipv4 = self.cloud.create_subnet(network)
        ipv6 = self.cloud.create_subnet(network, ip_version=6)
        self.cloud.api.update_network(network['id'], admin_state_up=True)
        dhcp_ports = self.wait_for_dhcp(ipv4, ipv6)

        ipv4_delete = self.cloud.delete_subnet(ipv4)
        ipv6_delete = self.cloud.delete_subnet(ipv6)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports,
                            ipv4_delete, ipv6_delete, segment_delete)

    @decorators.idempotent_id('58808b7c-9d33-4186-9163-5a619f1a6e06')
    def test_leftover_dhcp_port(self) -> None:
        """A DHCP port that no agent will remove goes with its segment.

        There is no race here, so a fast agent cannot hide the bug.
        """
        network, segment = self.cloud.create_segmented_network()
        dhcp_port = self.cloud.create_bound_port(
            network, self.dhcp_hosts[0], device_owner=cloud.DHCP)

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, [dhcp_port], segment_delete)
