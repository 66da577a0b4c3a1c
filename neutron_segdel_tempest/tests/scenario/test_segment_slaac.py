"""Taking a routed SLAAC network apart."""

from tempest.lib import decorators

from neutron_segdel_tempest.tests.scenario import base


class SlaacTest(base.SegmentTest):

    @decorators.idempotent_id('38b7a606-9d7a-41af-914e-1ce4319968e4')
    def test_slaac_subnet_then_segment(self) -> None:
        """A routed SLAAC subnet that only the DHCP port uses: 204, 204."""
        network, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_subnet(
            network, ip_version=6, ipv6_mode='slaac', segment_id=segment['id'])
        dhcp_ports = self.wait_for_dhcp(subnet)

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)
