"""A routed network whose segments are served by different DHCP hosts."""

from tempest import config
from tempest.lib import decorators

from neutron_segdel_tempest.common import hosts
from neutron_segdel_tempest.common import waiters
from neutron_segdel_tempest.tests.scenario import base

CONF = config.CONF


class TwoHostsTest(base.SegmentTest):

    @decorators.idempotent_id('249235b8-c151-488c-b1f5-540d25311e9a')
    @base.repeated
    def test_other_segment_keeps_its_dhcp_port(self) -> None:
        """Removing one subnet and its segment leaves the other's alone."""
        physnets = hosts.single_host_physnets(self.agents, CONF.segdel)
        network = self.cloud.create_network(physnets[0])
        segment = self.cloud.create_segment(network, physnets[1])
        kept_subnet = self.cloud.create_routed_subnet(
            self.cloud.first_segment(network))
        subnet = self.cloud.create_routed_subnet(segment)
        dhcp_ports = waiters.wait_for_dhcp_ports(self.cloud, [subnet], 1)
        kept_ports = waiters.wait_for_dhcp_ports(self.cloud, [kept_subnet], 1)
        self.wait_for_the_end_of_dhcp_set_up()

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)
        self.assert_unchanged(segment, kept_ports, segment_delete)
