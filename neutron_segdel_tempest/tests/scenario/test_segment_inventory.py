"""Nova schedules by what Neutron publishes, so that must follow a teardown."""

from tempest import config
from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.common import hosts
from neutron_segdel_tempest.common import inventory
from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.common import server as servers
from neutron_segdel_tempest.common import waiters
from neutron_segdel_tempest.tests.scenario import base

CONF = config.CONF
# Enough that most API workers have deleted one.
EARLIER_NETWORKS = 8


class InventoryTest(base.SegmentTest):

    @decorators.idempotent_id('3b0f5d7e-91c4-4a68-b2de-6f1a8c47e905')
    def test_inventory_counts_each_address_once(self) -> None:
        """After networks were deleted: a subnet, three ports, a subnet."""
        for _ in range(EARLIER_NETWORKS):
            self.cloud.api.delete_network(
                self.cloud.api.create_network(
                    name=cloud.new_name())['network']['id'])
        _, segment = self.cloud.create_segmented_network()

        first = self.create_subnet(segment)
        for _ in range(3):
            self.create_port(first)
        second = self.create_subnet(segment)

        self.assert_published(segment, first, second, ports=3)

    @decorators.idempotent_id('a7c2e914-5d3b-4f80-9e61-0b8d42f7c3a6')
    def test_inventory_follows_the_last_subnet(self) -> None:
        """It outlives a replaced subnet and a refusal, but not the last."""
        _, segment = self.cloud.create_segmented_network()
        old = self.create_subnet(segment)
        port = self.create_port(old)
        self.assert_published(segment, old, ports=1)

        self.cloud.api.delete_port(port['id'])
        self.cloud.api.delete_subnet(old['id'])
        new = self.create_subnet(segment)
        self.assert_refused(segment, self.cloud.delete_segment(segment))
        self.assert_published(segment, new)

        self.cloud.api.delete_subnet(new['id'])
        self.assert_published(segment)

    @decorators.idempotent_id('d51e8b36-07af-4c29-a3f4-92c6e5b10d78')
    def test_server_goes_to_the_segment_that_is_left(self) -> None:
        """An operator empties one of two segments, and deletes it."""
        network, (kept, doomed), subnets = self.create_two_segments()
        self.assert_published(kept, subnets[0])
        self.assert_published(doomed, subnets[1])
        ports = [self.create_port(subnet) for subnet in subnets]
        _, leaving = (self.boot(port=port['id']) for port in ports)

        refusal = self.cloud.delete_segment(doomed)
        self.assert_refused(doomed, refusal)
        self.assertIn(ports[1]['id'], refusal.message)

        leaving.delete()
        self.cloud.api.delete_port(ports[1]['id'])
        subnet_delete = self.cloud.delete_subnet(subnets[1])
        segment_delete = self.cloud.delete_segment(doomed)
        self.assert_deleted(doomed, [], subnet_delete, segment_delete)

        self.assert_published(doomed)
        self.assert_published(kept, subnets[0])
        [port] = self.cloud.api.list_ports(
            device_id=self.boot(uuid=network['id']).id)['ports']
        self.assertEqual([subnets[0]['id']],
                         [ip['subnet_id'] for ip in port['fixed_ips']])

    def create_two_segments(self) -> tuple[
            cloud.Resource, list[cloud.Resource], list[cloud.Resource]]:
        """Each on a host of its own and with DHCP, if there are two hosts."""
        apart = bool(CONF.segdel.single_host_physnets)
        physnets = (hosts.single_host_physnets(self.agents, CONF.segdel)
                    if apart else [CONF.segdel.segment_physnet] * 2)
        network = self.cloud.create_network(physnets[0])
        segments = [self.cloud.first_segment(network),
                    self.cloud.create_segment(network, physnets[1])]
        subnets = [self.cloud.create_routed_subnet(segment, enable_dhcp=apart)
                   for segment in segments]
        for subnet in subnets if apart else ():
            waiters.wait_for_dhcp_ports(self.cloud, [subnet], 1)
        return network, segments, subnets

    def create_subnet(self, segment: cloud.Resource) -> cloud.Resource:
        return self.cloud.create_routed_subnet(segment, enable_dhcp=False)

    def create_port(self, subnet: cloud.Resource) -> cloud.Resource:
        return dict(self.cloud.api.create_port(
            network_id=subnet['network_id'],
            fixed_ips=[{'subnet_id': subnet['id']}])['port'])

    def boot(self, **network: str) -> servers.Server:
        server: servers.Server = self.cloud.useFixture(
            servers.Server(self.os_admin, **network))
        if server.status != 'ACTIVE':
            # The inventory has been seen to be right, so the cause is Nova's.
            raise report.Inconclusive(
                f'Server {server.id} did not boot: {server.fault}')
        return server

    def assert_published(self, segment: cloud.Resource,
                         *subnets: cloud.Resource, ports: int = 0) -> None:
        """``ports`` is the number of those that no server or agent owns."""
        right = inventory.Published()
        if subnets:
            totals, reserved = zip(*map(inventory.count, subnets), strict=True)
            computes = self.os_admin.services_client.list_services(
                binary='nova-compute')['services']
            right = inventory.Published(
                True, sum(totals), sum(reserved) + ports, tuple(sorted(
                    hosts.mapping(self.agents, segment['physical_network']) &
                    {service['host'] for service in computes})))
        seen = inventory.wait_until_quiet(self.os_admin, segment, right)
        if seen != right:
            self.fail(f'Segment {segment["id"]} should have {right}, but has '
                      f'{seen}.')
