"""With Nova and a second host: where servers boot.

The lab is patched. Stock is a server beside it, which shows each fault, and
makes the damage that the patch leaves to the audit.
"""

import contextlib
import pathlib
import uuid

from neutronclient.v2_0 import client
from oslo_concurrency import lockutils

from tests.lab.inside import audit
from tests.lab.inside import base
from tests.lab.inside import nova
from tests.lab.inside import proxy
from tests.lab.inside import side_server

NAME = 'Neutron segment id {}'
IN_TURNS = pathlib.Path(__file__).with_name('batch_turns.py')
KINDS = {
    'network': [f'v2.0/{kind}' for kind in (
        'networks', 'segments', 'subnets', 'ports', 'security-groups')],
    'compute': ['os-aggregates', 'servers?all_tenants=1'],
    'placement': ['resource_providers']}


class Scenarios(base.TestCase):
    def setUp(self):
        super().setUp()
        before = self.everything()
        self.addCleanup(lambda: self.assertEqual(before, self.everything()))

    def everything(self):
        admin = base.login()
        return {kind: len(*admin.get(
            f'/{kind}', headers={'Accept': 'application/json'},
            endpoint_filter={'service_type': service}).json().values())
            for service, kinds in KINDS.items() for kind in kinds}

    def test_rule_holds(self):
        self.assertRegex(self.run_scenario('inventory', '', status=0),
                         r'Ran 2 tests in .*\n\nOK\n')

    def test_races_leave_nothing(self):
        self.run_scenario('overlap.OverlapTest.test_subnet_race',
                          '[network-feature-enabled]\nipv6 = false\n', 0)

    def test_failure_leaves_nothing(self):
        self.assertIn('no-such-flavor', self.run_scenario(
            'inventory.InventoryTest.'
            'test_server_goes_to_the_segment_that_is_left',
            '[compute]\nflavor_ref = no-such-flavor\n', status=1))


class InventoryTest(audit.AuditTest):
    text, application = None, IN_TURNS

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.server = cls.enterClassContext(side_server.Server(
            text=cls.text, application=cls.application))

    def setUp(self):
        super().setUp()
        self.admin, self.lab = base.login(), self.api
        self.nova = nova.Nova(self.admin)
        self.api = self.side = client.Client(
            session=self.admin, endpoint_override=self.server.url)

    def look(self, segment):
        """The hosts that Nova would take for it, or None for no aggregate."""
        return self.nova.hosts_for(segment)

    def wait_until_published(self, segment):
        self.wait_for('aggregate and inventory', lambda: self.look(segment) and
                      self.nova.inventory(segment))

    def flush(self):
        """Wait until this server has sent all that it had, and one more."""
        network = self.network
        for _ in range(2):
            marker = self.new_segment()
            self.add_subnet(marker, 9)
            self.wait_until_published(marker)
        self.network = network

    def batches_held(self):
        return lockutils.lock('turn', external=True,
                              lock_path=self.server.folder)

    def new_segment(self):
        self.network = self.create_network('physnet2')
        return self.api.list_segments(
            network_id=self.network)['segments'][0]['id']

    def add_subnet(self, segment, number, **fields):
        return self.create_subnet(self.network, **{
            'segment_id': segment, 'cidr': f'10.0.{number}.0/24',
            'enable_dhcp': False, **fields})

    def add_port(self, subnet, number):
        return self.create_port(self.network, fixed_ips=[
            {'subnet_id': subnet, 'ip_address': f'10.0.{number}.99'}])['id']

    def drop_pool(self, subnet):
        self.api.update_subnet(subnet, {'subnet': {'allocation_pools': []}})
        return subnet

    def published_segment(self):
        segment = self.new_segment()
        self.subnet = self.add_subnet(segment, 1)
        self.wait_until_published(segment)
        return segment

    def with_its_subnet_replaced(self):
        """The new subnet is reported before the old one's delete."""
        segment = self.published_segment()
        with self.batches_held():
            self.side.delete_subnet(self.subnet)
            self.api = self.lab
            self.add_subnet(segment, 2)
            self.wait_for('second subnet', lambda: self.nova.inventory(
                segment)['total'] > 254)
        self.api = self.side
        self.flush()
        return segment

    def deleted_before_its_subnet_is_reported(self):
        segment = self.new_segment()
        with self.batches_held():
            self.lab.delete_subnet(self.add_subnet(segment, 1))
            self.lab.delete_segment(segment)
            self.api = self.lab
            self.flush()
        self.api = self.side
        self.flush()
        return segment

    @contextlib.contextmanager
    def host_without_compute(self):
        columns = ('agent_type, `binary`, topic, created_at, started_at, '
                   'heartbeat_timestamp, configurations, resource_versions')
        base.query(f'INSERT INTO agents (id, host, {columns}) '
                   f"SELECT UUID(), 'gateway', {columns} FROM agents "
                   "WHERE agent_type = 'Open vSwitch agent' AND host = 'lab'")
        try:
            yield
        finally:
            base.query("DELETE FROM agents WHERE host = 'gateway'")

    def by_hand_in_a_rack(self):
        """Its only subnet has no pool, so Neutron publishes nothing."""
        segment = self.published_segment()
        self.drop_pool(self.subnet)
        self.wait_for('end of its provider',
                      lambda: self.nova.aggregates_of(segment) is None)
        self.nova.put_in_a_rack(segment, f'rack-{segment}', ['lab'])
        return segment


class Patched(InventoryTest):
    def test_host_without_compute(self):
        with self.host_without_compute():
            segment = self.new_segment()
        self.add_subnet(segment, 1)
        self.wait_until_published(segment)
        self.assertEqual('lab', self.nova.boot(uuid=self.network))

    def test_subnet_with_no_pool_keeps_the_provider(self):
        segment = self.published_segment()
        self.add_port(self.drop_pool(self.add_subnet(segment, 2)), 2)
        self.api.delete_subnet(self.subnet)
        self.flush()
        self.assertEqual({'lab'}, self.look(segment))

    def test_what_the_operator_made_stays(self):
        reserved = self.published_segment()
        self.nova.reserve(reserved, 10)
        self.add_port(self.subnet, 1)
        by_hand = self.by_hand_in_a_rack()
        self.add_port(self.subnet, 1)
        self.flush()
        self.assertEqual((1 + 10 + 1, {'lab'}), (
            self.nova.inventory(reserved)['reserved'], self.look(by_hand)))


class Stock(InventoryTest):
    text = 'stock'

    def test_scenario_sees_a_host_without_compute(self):
        front = self.useFixture(proxy.Proxy(lambda *_: None, self.server.port))
        self.add_endpoints('Stock', 'network', public=front.url)
        with self.host_without_compute():
            said = self.run_scenario(
                'inventory.InventoryTest.'
                'test_inventory_follows_the_last_subnet',
                '[network]\nregion = Stock\n', status=1)
        self.assertIn('but finds []', said)

    def test_each_outage_and_its_remedy(self):
        lost = self.with_its_subnet_replaced()
        self.assertIsNone(self.nova.boot(uuid=self.network))
        networks = [self.network]
        orphan = self.deleted_before_its_subnet_is_reported()

        only_ipv6 = self.new_segment()
        self.add_subnet(only_ipv6, 0, ip_version=6, cidr='2001:db8::/64')
        networks.append(self.network)

        lacks_host = self.published_segment()
        self.nova.empty(NAME.format(lacks_host))
        self.assertIsNone(self.nova.boot(uuid=self.network))
        networks.append(self.network)

        # Its aggregate is lost, and it is in one that Nova does not know.
        no_aggregate, theirs = self.published_segment(), str(uuid.uuid4())
        self.nova.delete_aggregate(NAME.format(no_aggregate))
        self.nova.set_aggregates(no_aggregate, [theirs])
        networks.append(self.network)

        self.by_hand_in_a_rack()
        self.nova.reserve(self.published_segment(), 10)
        # As another region's would be, in a shared Placement.
        elsewhere = str(uuid.uuid4())
        self.nova.make_provider(elsewhere, NAME.format(elsewhere))
        self.nova.set_aggregates(in_placement := self.published_segment(),
                                 [self.nova.placement_only_aggregate()])
        self.nova.delete_aggregate(NAME.format(in_placement))

        self.assertEqual(
            [('orphan in Nova', orphan, False),
             *(('wrong inventory', segment, False) for segment in sorted(
                 [lost, only_ipv6, lacks_host, no_aggregate]))],
            self.audit(status=1))
        self.assertNotRegex(self.said.stdout,
                            r'openstack (?!--os-region-name=RegionOne)')
        self.paste()

        self.assertEqual([], self.audit(status=0))
        self.assertIn(theirs, self.nova.aggregates_of(no_aggregate))
        self.assertIsNone(self.look(orphan))
        self.assertEqual(['lab'] * 4, [self.nova.boot(uuid=network)
                                       for network in networks])

    def test_placement_that_fails(self):
        front = self.useFixture(proxy.Proxy(lambda *_: (500, {}, b'')))
        network = self.create_network('physnet2')
        port = self.create_port(network, 'lab')['id']
        base.query('DELETE FROM networksegments WHERE network_id = %s',
                   network)
        self.assertEqual([('dangling binding', port, False)], self.audit(
            status=2, OS_PLACEMENT_ENDPOINT_OVERRIDE=front.url))
        self.assertIn('500', self.json()['error'])

    def test_two_regions(self):
        self.add_endpoints('Two', 'compute', public='http://127.0.0.1:9')
        self.audit(status=2, OS_REGION_NAME=None)
        self.assertIn('RegionOne, Two; name one', self.said.stderr)
