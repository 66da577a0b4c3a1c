"""Each writer that refers to a segment, against its delete, in both orders."""

import ddt
from neutronclient.common import exceptions

from tests.lab.inside import base


@ddt.ddt
class LockingTest(base.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        base.grant_service_role()

    def setUp(self):
        super().setUp()
        self.network = self.create_network()
        self.segment = self.create_segment(self.network)

    def delete(self):
        base.neutron_client().delete_segment(self.segment)

    def bind(self):
        port = self.create_port(self.network)['id']
        return lambda: self.api.update_port(
            port, {'port': {'binding:host_id': 'lab'}})

    def migrate(self):
        port = self.create_port(self.network, 'source',
                                device_owner='compute:nova')['id']
        return lambda: self.api.create_port_binding(
            port, {'binding': {'host': 'lab'}})

    def subnet(self):
        return lambda: self.create_subnet(
            self.network, segment_id=self.segment, enable_dhcp=False)

    @ddt.data('bind', 'migrate', 'subnet')
    def test_writer_first(self, writer):
        request = getattr(self, writer)()
        write, delete = self.queued_behind_row(
            'networksegments', self.segment, request, self.delete)
        write.result()
        self.assertRaises(exceptions.Conflict, delete.result)

    def lose(self, request):
        delete, write = self.queued_behind_row(
            'networksegments', self.segment, self.delete, request)
        delete.result()
        self.assertEqual((), base.query(
            'SELECT * FROM ml2_port_binding_levels WHERE segment_id IS NULL'))
        return write

    def test_delete_before_binding(self):
        port = self.lose(self.bind()).result()['port']
        self.assertEqual('binding_failed', port['binding:vif_type'])

    def test_delete_before_migration(self):
        # Neutron's answer to any inactive binding that cannot be made.
        self.assertRegex(str(self.lose(self.migrate()).exception()),
                         'Binding for port .* could not be created')

    def test_delete_before_subnet(self):
        self.assertRaises(exceptions.NotFound, self.lose(self.subnet()).result)

    def test_dhcp_port_remade_during_the_delete(self):
        def dhcp_port():
            return self.create_port(self.network, 'lab',
                                    device_owner='network:dhcp')['id']

        [delete] = self.queued_behind_row('ports', dhcp_port(), self.delete,
                                          meanwhile=dhcp_port)
        delete.result()
        self.assertEqual(
            [], self.api.list_ports(network_id=self.network)['ports'])

    def test_live_dhcp_port_of_a_plain_subnet_does_not_block(self):
        self.create_subnet(self.network)
        port = self.dhcp_port(self.network)
        self.delete()
        self.assertRaises(exceptions.NotFound, self.api.show_port, port)

    def test_users_only_slaac_address_still_blocks_its_subnet(self):
        subnet = self.create_subnet(
            self.network, segment_id=self.segment, ip_version=6,
            cidr='2001:db8::/64', ipv6_ra_mode='slaac',
            ipv6_address_mode='slaac')
        self.dhcp_port(self.network)
        self.create_port(self.network, 'lab')
        self.assertRaises(exceptions.Conflict, self.api.delete_subnet, subnet)
