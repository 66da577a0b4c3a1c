"""What must block a segment delete, and what a refusal may do."""

import re

from tempest.lib import decorators

from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.tests.scenario import base

UUID = re.compile(r'[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}')


class BlockersTest(base.SegmentTest):

    @decorators.idempotent_id('8c53ec2a-54c0-4d17-84f5-729e39405fa1')
    def test_user_port_blocks(self) -> None:
        """With a user's port bound to the segment: 409 SegmentInUse."""
        network, segment = self.cloud.create_segmented_network()
        port = self.cloud.create_bound_port(network, self.dhcp_hosts[0])

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_refused(segment, segment_delete, port)

    @decorators.idempotent_id('96cb8a7b-638b-4a0b-8fe1-d74fcefdce80')
    def test_subnet_blocks(self) -> None:
        """With a subnet associated to the segment: 409 SegmentInUse."""
        _, segment = self.cloud.create_segmented_network()
        # No DHCP port, so that only the subnet can be the blocker.
        self.cloud.create_routed_subnet(segment, enable_dhcp=False)

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_refused(segment, segment_delete)

    @decorators.idempotent_id('59b2d932-e8c0-4b2d-b781-afd310effd0d')
    def test_refusal_keeps_dhcp_port(self) -> None:
        """A refusal leaves the DHCP port and OVN's metadata port alone."""
        network, segment = self.cloud.create_segmented_network()
        subnet = self.cloud.create_routed_subnet(segment)
        ports = [*self.wait_for_dhcp(subnet),
                 *self.cloud.metadata_ports(network)]
        if not ports:
            self.skip_as_not_applicable('this OVN makes no metadata port')

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_refused(segment, segment_delete, *ports)

    @decorators.idempotent_id('a90e3dec-6bb2-4a87-81d3-dd5533b42062')
    def test_refusal_names_blockers(self) -> None:
        """The 409 counts the blocking ports and gives the ids of ten."""
        network, segment = self.cloud.create_segmented_network()
        host = self.dhcp_hosts[0]
        self.cloud.create_bound_port(network, host, device_owner=cloud.DHCP)
        blockers = {self.cloud.create_bound_port(network, host)['id']
                    for _ in range(11)}

        segment_delete = self.cloud.delete_segment(segment)

        self.assert_refused(segment, segment_delete)
        message = segment_delete.message
        named = set(UUID.findall(message)) - {segment['id']}
        numbers = re.findall(r'\d+', UUID.sub('', message))
        if numbers != ['11'] or len(named) != 10 or not named < blockers:
            self.fail('The refusal should count 11 ports and name 10 of them.'
                      f'{self.explain(segment, segment_delete)}')
