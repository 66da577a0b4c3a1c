"""With Nova: each order that Placement has got wrong, forced by two servers.

The lab is patched. Stock is a server beside it, and shows each fault.
"""

import pathlib
import time

from neutronclient.v2_0 import client
from oslo_concurrency import lockutils

from tests.lab.inside import audit
from tests.lab.inside import base
from tests.lab.inside import side_server

NAME = 'Neutron segment id {}'
IN_TURNS = pathlib.Path(__file__).with_name('batch_turns.py')
# Neutron sends a batch every two seconds, and later on a busy machine.
QUIET_SECONDS = 8


class Scenarios(base.TestCase):
    def test_rule_holds(self):
        self.assertRegex(self.run_scenario('inventory', '', status=0),
                         r'Ran 3 tests in .*\n\nOK\n')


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
        self.api = self.side = client.Client(
            session=self.admin, endpoint_override=self.server.url)

    def request(self, service, method, path, **options):
        return self.admin.request(path, method, **options,
                                  endpoint_filter={'service_type': service})

    def look(self, segment):
        """Its total and reserve, and the hosts of its aggregate."""
        found = self.request(
            'placement', 'GET', f'/resource_providers/{segment}/inventories/'
            'IPV4_ADDRESS', raise_exc=False).json()
        return found.get('total'), found.get('reserved'), next((
            each['hosts'] for each in self.request(
                'compute', 'GET', '/os-aggregates').json()['aggregates']
            if each['name'] == NAME.format(segment)), None)

    def once_quiet(self, segment):
        last, since = None, 0

        def is_quiet():
            nonlocal last, since
            if (seen := self.look(segment)) != last:
                last, since = seen, time.monotonic()
            return time.monotonic() - since > QUIET_SECONDS

        self.wait_for('quiet inventory', is_quiet)
        return last

    def wait_until_published(self, segment, reserved):
        self.wait_for('inventory of one /24',
                      lambda: self.look(segment) == (254, reserved, ['lab']))

    def batches_held(self):
        return lockutils.lock('turn', external=True,
                              lock_path=self.server.folder)

    def new_segment(self):
        self.network = self.create_network('physnet0')
        return self.api.list_segments(
            network_id=self.network)['segments'][0]['id']

    def add_subnet(self, segment, number):
        return self.create_subnet(self.network, segment_id=segment,
                                  cidr=f'10.0.{number}.0/24',
                                  enable_dhcp=False)

    def add_port(self, subnet):
        return self.create_port(self.network,
                                fixed_ips=[{'subnet_id': subnet}])['id']

    def after_a_network_was_deleted(self):
        self.api.delete_network(
            self.api.create_network({'network': {}})['network']['id'])
        segment = self.new_segment()
        first = self.add_subnet(segment, 1)
        for _ in range(3):
            self.add_port(first)
        self.add_subnet(segment, 2)
        return segment

    def with_its_subnet_replaced(self):
        """The new subnet is reported before the old one's delete."""
        segment = self.new_segment()
        old = self.add_subnet(segment, 1)
        port = self.add_port(old)
        self.wait_until_published(segment, reserved=2)
        with self.batches_held():
            self.side.delete_port(port)
            self.side.delete_subnet(old)
            self.api = self.lab
            self.add_subnet(segment, 2)
            self.once_quiet(segment)
        return segment

    def on_a_host_without_compute(self):
        columns = ('agent_type, `binary`, topic, created_at, started_at, '
                   'heartbeat_timestamp, configurations, resource_versions')
        base.query(f'INSERT INTO agents (id, host, {columns}) '
                   f"SELECT UUID(), 'gateway', {columns} FROM agents "
                   "WHERE agent_type = 'Open vSwitch agent'")
        try:
            segment = self.new_segment()
        finally:
            base.query("DELETE FROM agents WHERE host = 'gateway'")
        self.add_subnet(segment, 1)
        return segment

    def boot(self):
        """Return the status of a new server on the network."""
        [image] = self.request('image', 'GET', '/v2/images').json()['images']
        path = '/servers/' + self.request('compute', 'POST', '/servers', json={
            'server': {'name': 'one', 'imageRef': image['id'], 'flavorRef': 1,
                       'networks': [{'uuid': self.network}]}}
        ).json()['server']['id']

        def status():
            return self.request('compute', 'GET', path, raise_exc=False).json(
            ).get('server', {}).get('status')

        self.addCleanup(self.wait_for, 'delete', lambda: not status())
        self.addCleanup(self.request, 'compute', 'DELETE', path)
        self.wait_for('end of the build', lambda: status() != 'BUILD')
        return status()


class Patched(InventoryTest):
    def test_network_delete_doubles_nothing(self):
        self.assertEqual((508, 5, ['lab']),
                         self.once_quiet(self.after_a_network_was_deleted()))
        self.assertEqual([], self.audit(status=0))
        self.assertEqual([], self.json()['not_read'])

    def test_replaced_subnet(self):
        self.assertEqual((254, 1, ['lab']),
                         self.once_quiet(self.with_its_subnet_replaced()))
        self.assertEqual('ACTIVE', self.boot())

    def test_host_without_compute(self):
        self.assertEqual((254, 1, ['lab']),
                         self.once_quiet(self.on_a_host_without_compute()))


class HalfUpgraded(InventoryTest):
    text, application = 'stock', None

    def test_stock_and_patched_take_turns(self):
        """A count must not include a difference that stock has yet to send."""
        segment = self.new_segment()
        subnet = self.add_subnet(segment, 1)
        self.wait_until_published(segment, reserved=1)
        for number, api in enumerate([self.side, self.lab] * 2, 2):
            self.api = api
            self.add_port(subnet)
            self.add_subnet(segment, number)
        self.assertEqual((5 * 254, 5 + 4, ['lab']), self.once_quiet(segment))


class Stock(InventoryTest):
    text = 'stock'

    def test_each_fault_and_its_remedy(self):
        """In this order, as a server counts twice after its first delete."""
        half_made = self.on_a_host_without_compute()
        self.assertEqual((None, None), self.once_quiet(half_made)[:2])

        lost = self.with_its_subnet_replaced()
        self.assertEqual((None, None, None), self.once_quiet(lost))
        self.assertEqual('ERROR', self.boot())
        unserved, self.api = self.network, self.side

        doubled = self.after_a_network_was_deleted()
        self.assertEqual((2 * 508, 2 * 5, ['lab']), self.once_quiet(doubled))

        orphan = self.new_segment()
        self.add_subnet(orphan, 1)
        self.once_quiet(orphan)
        # As when a worker dies with its last batch unsent.
        base.query('DELETE FROM subnets WHERE segment_id = %s', orphan)
        base.query('DELETE FROM networksegments WHERE id = %s', orphan)

        self.assertEqual(
            [('orphan in Nova', orphan, False),
             *(('wrong inventory', segment, False)
               for segment in sorted([half_made, lost, doubled]))],
            self.audit(status=1))
        self.paste()

        self.assertEqual(
            [(254, 1, ['lab']), (254, 1, ['lab']), (508, 5, ['lab']),
             (None, None, None)],
            list(map(self.look, (half_made, lost, doubled, orphan))))
        self.assertEqual([], self.audit(status=0))
        self.network = unserved
        self.assertEqual('ACTIVE', self.boot())
