"""The audit command, on damage that stock Neutron is made to do."""

import contextlib

from neutronclient.common import exceptions

from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import check
from tests.lab.inside import proxy
from tests.lab.inside import side_server
from tests.lab.matrix import arena as arenas

NAME = 'a|b $(x)\n\x1b[2J\u00e9'


class AuditTest(check.CheckTest):
    def audit(self, *flags, status, answer=''):
        # Spares the minute that an audit gives to a new subnet.
        base.query("UPDATE standardattributes SET updated_at = '2020-01-01'")
        self.said = self.call(
            outer.SEGDEL, 'audit', '--json=out.json', *flags, status=status,
            input=answer, env=self.environ(), cwd=self.tmp)
        self.assert_no_secret(self.said.stdout + self.said.stderr)
        with contextlib.suppress(FileNotFoundError):
            return sorted((each['kind'], each['id'], each['guess'])
                          for each in self.json()['findings'])

    def sql(self, words):
        [query] = [query for what, query in self.json()['sql'].items()
                   if words in what]
        self.assertIn(query, self.said.stdout)
        return base.query(query)


class Healthy(AuditTest):
    """On any backend."""

    def test_no_false_alarm(self):
        live, down, unreached = (self.create_network(physnet) for physnet in (
            'physnet0', 'physnet0', 'physnet1'))
        self.api.update_network(down, {'network': {'admin_state_up': False}})
        self.create_port(live, 'lab')
        self.create_port(unreached, 'lab')
        for network in (down, unreached, live):
            self.create_subnet(network)

        self.assertEqual([], self.audit(status=0))

        self.assertEqual(3, self.json()['read']['networks'])
        for query in self.json()['sql'].values():
            self.assertEqual((), base.query(query))

    def test_blockers(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment,
                                    enable_dhcp=False)
        port = self.create_port(network, 'lab')['id']
        self.create_port(network)

        self.assertEqual(
            sorted(('blocks the segment', each, False)
                   for each in (subnet, port)),
            self.audit(f'--segment= {segment.upper()}', status=1))

        self.assertEqual(((port, 'lab'),), self.sql('that segment'))
        self.audit(f'--segment={network}', status=2)
        self.assertIn('there is no segment', self.said.stderr)


class Stock(Healthy):
    def test_lost_dhcp_port_is_found_and_restored(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment)
        # Older releases take any name.
        base.query('UPDATE subnets SET name = %s', NAME)
        self.dhcp_port(network)
        self.assert_lease(network)
        self.assertRaises(exceptions.Conflict, self.api.delete_segment,
                          segment)
        lost = [('no DHCP port', subnet, False)]

        self.assertEqual(lost, self.audit('--repair', answer='n\n', status=1))
        self.assertEqual([], self.api.list_ports()['ports'])
        self.assertIn(r'| a\|b $(x)\n\x1b[2J' '\u00e9 |', self.said.stdout)
        self.assertNotIn('\x1b', self.said.stdout)
        self.assertEqual(NAME, self.json()['findings'][0]['name'])

        self.assertEqual(lost, self.audit('--repair', '--yes', status=0))
        self.assertEqual([subnet], self.json()['repaired'])
        self.assert_lease(network)

    def test_reserved_port_of_a_routed_network(self):
        routed, plain = (self.create_network('physnet0') for _ in range(2))
        [segment] = self.api.list_segments(network_id=routed)['segments']
        self.create_subnet(routed, segment_id=segment['id'], enable_dhcp=False)
        reserved, _ = (
            self.create_port(network, device_owner='network:dhcp',
                             device_id='reserved_dhcp_port')['id']
            for network in (routed, plain))

        self.assertEqual([('reserved routed port', reserved, False)],
                         self.audit(status=1))

        self.assertIn(f'openstack port delete {reserved}\n', self.said.stdout)
        self.api.delete_port(reserved)
        self.assertEqual([], self.audit(status=0))

    def test_damage_of_races(self):
        arena = self.useFixture(arenas.Arena())
        # The damage stays, for the audit to find.
        remove = arenas.Case.remove
        self.patch(arenas.Case, 'remove', lambda case: self.addCleanup(
            remove, case))
        arena.play_order('bind port', 'delete', ('write', 2))
        [port] = self.api.list_ports()['ports']
        self.patch(arenas.Case, 'vlan', 390)
        arena.play_order('change vlan', 'delete', ('write', 1))
        self.api.create_network({'network': arenas.provider(390)})
        sharing = [each['id'] for each in self.api.list_segments()['segments']]

        self.assertEqual(
            [('dangling binding', port['id'], False),
             *(('shared VLAN id', key, False) for key in sorted(sharing))],
            self.audit('--repair', status=1))

        self.assertEqual(2, len(sharing))
        self.assertEqual(port['revision_number'], self.api.show_port(
            port['id'])['port']['revision_number'])
        self.assertEqual(((port['id'], 'lab'),), self.sql('is gone'))
        self.assertEqual((('physnet0', 391),), self.sql('held with no'))
        self.assertIn(f'openstack port set --host=lab {port["id"]}\n',
                      self.said.stdout)

        self.create_segment(port['network_id'], 'physnet1')
        self.assertIn(('dangling binding', port['id'], True),
                      self.audit(status=1))

    def test_a_few_reads_and_no_write(self):
        for _ in range(3):
            self.create_port(self.create_network('physnet0'), 'lab')
        front = self.useFixture(proxy.Proxy(lambda *_: None))
        self.audit(f'--os-network-endpoint-override={front.url}', status=0)
        self.assertEqual([6, 6, 4], [
            len(front.seen), front.count('GET '),
            sum('fields=' in request for request in front.seen)])

    def test_failed_request_is_no_clean_bill(self):
        front = self.useFixture(proxy.Proxy(
            lambda path, _: (503, {}, b'') if '/ports' in path else None))
        self.audit(f'--os-network-endpoint-override={front.url}', status=2)
        self.assertIn('503', self.said.stderr)
        self.assertEqual('', self.said.stdout)

    def test_reads_every_page(self):
        server = self.useFixture(side_server.Server(
            '[DEFAULT]\npagination_max_limit = 2\n'))
        for _ in range(3):
            self.create_port(self.create_network())
        self.audit(f'--os-network-endpoint-override={server.url}', status=0)
        self.assertEqual({'networks': 3, 'subnets': 0, 'segments': 3,
                          'ports': 3}, self.json()['read'])
