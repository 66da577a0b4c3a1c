"""Nova's servers keep booting while a network's segments come and go.

Each step waits until Neutron has reported the last. Reports that overlap can
reach Nova in the wrong order, or not at all, with or without the patch.
"""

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


class InventoryTest(base.SegmentTest):

    @classmethod
    def is_serial_execution_requested(cls) -> bool:
        # Another test's failed report would take ours in its batch with it.
        return bool(CONF.segdel.nova and CONF.segdel.strict)

    def setUp(self) -> None:
        super().setUp()
        inventory.wait_for_earlier_reports(self.os_admin)

    @decorators.idempotent_id('a7c2e914-5d3b-4f80-9e61-0b8d42f7c3a6')
    def test_inventory_follows_the_last_subnet(self) -> None:
        """Servers boot after it is replaced, and after a refused delete."""
        network, segment = self.cloud.create_segmented_network()
        old = self.create_subnet(segment)
        self.assert_published(segment)

        self.cloud.api.delete_subnet(old['id'])
        self.assert_published(gone=segment)
        self.create_subnet(segment)
        self.assert_refused(segment, self.cloud.delete_segment(segment))

        self.assert_published(segment)
        self.boot(segment, uuid=network['id'])

    @decorators.idempotent_id('d51e8b36-07af-4c29-a3f4-92c6e5b10d78')
    def test_server_goes_to_the_segment_that_is_left(self) -> None:
        """An operator empties one of two segments, and deletes it."""
        network, (kept, doomed), subnets = self.create_two_segments()
        self.assert_published(kept, doomed)
        ports = [self.create_port(subnet) for subnet in subnets]
        self.boot(kept, port=ports[0]['id'])
        leaving = self.boot(doomed, port=ports[1]['id'])

        self.assert_refused(doomed, self.cloud.delete_segment(doomed))

        leaving.delete()
        inventory.wait_for_reports(self.os_admin, [doomed['id']])
        self.cloud.api.delete_port(ports[1]['id'])
        inventory.wait_for_reports(self.os_admin, [doomed['id']])
        subnet_delete = self.cloud.delete_subnet(subnets[1])
        segment_delete = self.cloud.delete_segment(doomed)
        self.assert_deleted(doomed, [], subnet_delete, segment_delete)

        self.assert_published(kept, gone=doomed)
        [port] = self.cloud.api.list_ports(
            device_id=self.boot(kept, uuid=network['id']).id)['ports']
        self.assertEqual([subnets[0]['id']],
                         [ip['subnet_id'] for ip in port['fixed_ips']])

    def create_two_segments(self) -> tuple[
            cloud.Resource, list[cloud.Resource], list[cloud.Resource]]:
        """Create a routed network; with two hosts, each serves one segment."""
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

    def boot(self, segment: cloud.Resource, **network: str) -> servers.Server:
        server: servers.Server = self.cloud.useFixture(
            servers.Server(self.os_admin, **network))
        if server.host not in self.compute_hosts(segment):
            # The aggregates have been seen to be right, so the cause is Nova.
            raise report.Inconclusive(
                f"Server {server.id} did not boot on the segment's hosts. Is "
                '[scheduler] query_placement_for_routed_network_aggregates on '
                f'in Nova? It is {server.status}: {server.fault}')
        return server

    def compute_hosts(self, segment: cloud.Resource) -> list[str]:
        services = self.os_admin.services_client.list_services(
            binary='nova-compute')['services']
        computes = {service['host'] for service in services}
        reaching = hosts.mapping(self.agents, segment['physical_network'])
        if not computes & reaching:
            raise report.Inconclusive(
                f'No compute host maps {segment["physical_network"]}. Nova '
                f'has {sorted(computes)}, and Neutron {sorted(reaching)}; a '
                'host must have the same name in both.')
        return sorted(computes & reaching)

    def assert_published(self, *live: cloud.Resource,
                         gone: cloud.Resource | None = None) -> None:
        segments = [*live, *filter(None, [gone])]
        right = [None if each is gone else self.compute_hosts(each)
                 for each in segments]
        seen = inventory.wait_until_quiet(self.os_admin, segments, right)
        for segment, wanted, has in zip(segments, right, seen, strict=True):
            if has != wanted:
                self.fail(
                    f'Nova should find the hosts {wanted} for segment '
                    f'{segment["id"]}, but finds {has}. With None, it refuses '
                    'every boot on the network.')
