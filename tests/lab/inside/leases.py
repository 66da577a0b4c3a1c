"""After a refused delete, a real DHCP client still gets a lease."""

from neutronclient.common import exceptions

from tests.lab.inside import base


class LeaseTest(base.TestCase):
    def test_refusal_for_a_subnet(self):
        network = self.create_network()
        segment = self.create_segment(network)
        self.create_subnet(network, segment_id=segment)
        port = self.dhcp_port(network)
        self.assert_lease(network)

        self.assertRaises(exceptions.Conflict, self.api.delete_segment,
                          segment)

        self.assert_lease(network)
        self.assertEqual(port, self.dhcp_port(network))

    def assert_survives(self, network, segment, port, add_blocker):
        [delete] = self.queued_behind_row(
            'ports', port,
            lambda: base.neutron_client().delete_segment(segment),
            meanwhile=add_blocker)
        self.assertRaises(exceptions.Conflict, delete.result)
        self.assertNotEqual(port, self.dhcp_port(network))
        self.assert_lease(network)

    def test_port_arrives_during_the_delete(self):
        network = self.create_network()
        segment = self.create_segment(network)
        self.create_subnet(network)
        self.assert_survives(
            network, segment, self.dhcp_port(network),
            lambda: self.create_port(network, 'lab', fixed_ips=[]))

    def test_subnet_arrives_during_the_delete(self):
        network = self.create_network()
        segment = self.create_segment(network)
        leftover = self.create_port(network, 'lab',
                                    device_owner='network:dhcp')
        self.assert_survives(
            network, segment, leftover['id'],
            lambda: self.create_subnet(network, segment_id=segment))
