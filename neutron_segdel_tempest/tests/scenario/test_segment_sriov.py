"""A direct port on the network's first segment, beside the DHCP segment."""

from tempest import config
from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.common import hosts
from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.tests.scenario import base

CONF = config.CONF


class SriovTest(base.SegmentTest):

    def create_direct_port(self, network: cloud.Resource) -> cloud.Resource:
        # With no address, it does not hold on to the subnet.
        port = self.cloud.create_bound_port(
            network, hosts.sriov_host(self.agents, CONF.segdel), 'direct',
            fixed_ips=[])
        vlan = port['binding:vif_details'].get('vlan')
        if str(vlan) != str(network['provider:segmentation_id']):
            raise report.Inconclusive(
                f'The direct port is bound to VLAN {vlan}, and not to the '
                "network's first segment; check the SR-IOV agent's mappings.")
        return port

    @decorators.idempotent_id('a01ea12d-c732-44b6-811e-526da42029d4')
    @base.repeated
    def test_direct_port_outlives_other_segment(self) -> None:
        """The DHCP segment deletes, and the direct port stays bound."""
        network, segment = self.cloud.create_segmented_network()
        direct_port = self.create_direct_port(network)
        subnet = self.cloud.create_subnet(network)
        dhcp_ports = self.wait_for_dhcp(subnet)

        subnet_delete = self.cloud.delete_subnet(subnet)
        segment_delete = self.cloud.delete_segment(segment)

        self.assert_deleted(segment, dhcp_ports, subnet_delete, segment_delete)
        self.assert_unchanged(segment, [direct_port], segment_delete)

    @decorators.idempotent_id('26032ad7-e671-4c4f-8654-28189de022e7')
    def test_direct_port_blocks(self) -> None:
        """The segment that a direct port is bound to: 409 SegmentInUse."""
        network, _ = self.cloud.create_segmented_network()
        direct_port = self.create_direct_port(network)
        segment = self.cloud.first_segment(network)

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_refused(segment, segment_delete, direct_port)
