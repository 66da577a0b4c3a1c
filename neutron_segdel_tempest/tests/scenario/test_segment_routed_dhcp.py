"""DHCP follows the changes to a routed network."""

from tempest import config
from tempest.lib import decorators
from tempest.lib.common.utils import test_utils

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.common import waiters
from neutron_segdel_tempest.tests.scenario import base

CONF = config.CONF
# Seconds. An agent may put a repair off until its next resync.
RESYNC_TIME = 10
LATER_NETWORKS = 2


class RoutedDhcpTest(base.SegmentTest):

    @decorators.idempotent_id('e0b6f7a2-5c1d-4b39-8f47-9a3d2c6e81b5')
    def test_routed_subnet_is_replaced(self) -> None:
        """A second subnet joins the DHCP port, and outlives the first."""
        _, segment = self.cloud.create_segmented_network()
        old = self.cloud.create_routed_subnet(segment)
        self.wait_for_dhcp(old)

        new = self.cloud.create_routed_subnet(segment)
        self.assert_served(old, new)

        self.cloud.api.delete_subnet(old['id'])
        self.assert_served(new)

    @decorators.idempotent_id('4d8a19c3-72ef-4c06-b1a5-36f0e7d9c24a')
    def test_routed_dhcp_port_is_remade(self) -> None:
        """The agent replaces a DHCP port that is deleted."""
        _, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_routed_subnet(segment)

        for port in self.wait_for_dhcp(subnet):
            self.cloud.api.delete_port(port['id'])

        self.assert_served(subnet)

    def assert_served(self, *subnets: cloud.Resource) -> None:
        """Wait for DHCP. Fail only if the agent has served newer networks."""
        def has_ports() -> bool:
            return len(waiters.dhcp_ports(
                self.cloud, subnets)) >= CONF.segdel.dhcp_agents_per_network

        test_utils.call_until_true(has_ports, RESYNC_TIME, waiters.INTERVAL)
        for _ in range(LATER_NETWORKS):
            if not has_ports():
                network, _segment = self.cloud.create_segmented_network()
                self.wait_for_dhcp(self.cloud.create_subnet(network))
        if not has_ports():
            self.fail(
                'No DHCP port has an address on each of the subnets '
                f'{", ".join(subnet["id"] for subnet in subnets)}, though '
                f'{LATER_NETWORKS} newer networks have been given theirs.'
                f'{self.explain(subnets[0])}')
        self.wait_for_dhcp(*subnets)
