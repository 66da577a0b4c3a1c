"""What a segment's delete leaves in OVN, on a patched and a stock server."""

from concurrent import futures

from neutronclient.common import exceptions
from neutronclient.v2_0 import client

from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import side_server
from tests.lab.matrix import gate as gates

PER_SEGMENT = '[ovn]\nlogical_switch_per_vlan_segment = true\n'


class SegmentGate(gates.Gate):
    """Counts only new segments' commits, as OVN's driver makes others too."""

    def follow(self, statements, committing):
        has_inserted = False
        for statement, packet in statements:
            has_inserted |= b'INSERT INTO networksegments' in statement
            if has_inserted and statement == b'COMMIT':
                has_inserted = False
                committing.set()
            yield packet


class TeardownTest(base.TestCase):
    text = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.gate = cls.enterClassContext(SegmentGate())
        cls.server = cls.enterClassContext(side_server.Server(
            f'{PER_SEGMENT}[database]\n'
            f'connection = {cls.gate.url}\n',
            text=cls.text))

    def setUp(self):
        super().setUp()
        self.lab = self.api
        self.api = client.Client(session=base.login(),
                                 endpoint_override=self.server.url)

    def left_of(self, segment):
        found = [kind for kind, table, name in (
            ('switch', 'Logical_Switch', f'neutron-{segment}'),
            ('localnet', 'Logical_Switch_Port', f'provnet-{segment}'))
            if self.call('ovn-nbctl', 'find', table, f'name={name}').stdout]
        self.addCleanup(self.call, 'ovn-nbctl', '--if-exists', 'ls-del',
                        f'neutron-{segment}')
        return found + ['metadata'] * len(self.api.list_ports(
            device_id=f'ovnmeta-{segment}')['ports'])

    def last_segment_deleted(self):
        """Return what is left of it, and the status of a rename."""
        network = self.create_network('physnet0')
        [segment] = self.api.list_segments(network_id=network)['segments']
        self.assertEqual(['switch', 'localnet', 'metadata'],
                         self.left_of(segment['id']))
        self.api.delete_segment(segment['id'])
        try:
            self.api.update_network(network, {'network': {'name': 'new'}})
        except exceptions.NeutronClientException as error:
            return self.left_of(segment['id']), error.status_code
        return self.left_of(segment['id']), 200

    def create_overtaken(self):
        """The delete comes between the create's commit and its OVN port."""
        network = self.lab.create_network({'network': {}})['network']['id']
        self.addCleanup(self.lab.delete_network, network)
        self.gate.close_at(('committed', 1))
        with futures.ThreadPoolExecutor() as pool:
            try:
                create = pool.submit(self.create_segment, network)
                self.assertTrue(self.gate.reached.wait(60))
                [segment] = self.lab.list_segments(
                    network_id=network, network_type='vlan')['segments']
                self.lab.delete_segment(segment['id'])
            finally:
                self.gate.open()
        create.exception()
        return self.left_of(segment['id'])

    def logs_a_duplicate_mapping(self):
        with (self.server.folder / 'log').open() as log:
            log.seek(0, 2)
            segment = self.create_segment(self.create_network())
            self.assertEqual((('lab',),), base.query(
                'SELECT host FROM segmenthostmappings WHERE segment_id = %s',
                segment))
            return 'duplicate SegmentHostMapping' in log.read()


class Patched(TeardownTest):
    def test_last_segment(self):
        self.assertEqual(([], 200), self.last_segment_deleted())

    def test_emptied_network_is_served_again(self):
        network = self.create_network('physnet0')
        [old] = self.api.list_segments(network_id=network)['segments']
        self.api.delete_segment(old['id'])
        self.create_subnet(network, segment_id=self.create_segment(network))
        self.assert_lease(network)

    def test_overtaken_create(self):
        self.assertEqual([], self.create_overtaken())

    def test_mapping(self):
        self.assertFalse(self.logs_a_duplicate_mapping())


@outer.long_only
class Stock(TeardownTest):
    text = 'stock'

    def test_last_segment(self):
        self.assertEqual((['switch', 'localnet', 'metadata'], 500),
                         self.last_segment_deleted())

    def test_overtaken_create(self):
        self.assertEqual(['localnet'], self.create_overtaken())

    def test_mapping(self):
        self.assertTrue(self.logs_a_duplicate_mapping())
