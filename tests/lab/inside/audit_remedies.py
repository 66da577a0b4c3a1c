"""Damage stock Neutron, paste what the audit prints, and see it mended."""

import os
import pathlib

from neutronclient.common import exceptions

from tests.lab.inside import audit
from tests.lab.inside import base
from tests.lab.matrix import arena as arenas
from tests.lab.matrix import invariants

NAME = 'a|b $(x)\n\x1b[2J\u00e9'
LOST = 'no DHCP port'


class RemedyTest(audit.AuditTest):
    # An agent is setting the network up, or has just been restarted.
    lease_seconds = 60

    def add_bystander(self, network=None):
        """A server, which must be left alone and get its lease at the end."""
        network = network or self.create_network('physnet0')
        self.create_subnet(network)
        self.bystander = self.add_server(network)
        self.assert_leased(self.bystander)
        self.addCleanup(self.assert_leased, self.bystander)
        self.untouched = self.bystanders_state()

    def bystanders_state(self):
        network = self.bystander['network_id']
        return ([each.pid for each in base.processes(f'dnsmasq .*{network}')],
                self.api.list_segments(network_id=network),
                self.api.show_port(self.bystander['id']))

    def add_server(self, network):
        port = self.create_port(network, 'lab', device_owner='compute:nova')
        self.plug_after_dhcp(port)
        self.addCleanup(base.unplug, port)
        return port

    def assert_clean(self, *flags):
        self.assertEqual(self.untouched, self.bystanders_state())
        self.assertEqual([], self.audit(*flags, status=0))
        for query in self.json()['sql'].values():
            self.assertEqual((), base.query(query), query)

    def live_routed_subnet(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment)
        self.assert_lease(network)
        return network, segment, subnet

    def take_off_its_agent(self, network):
        self.assert_lease(network)
        [agent] = self.api.list_dhcp_agent_hosting_networks(network)['agents']
        self.api.remove_network_from_dhcp_agent(agent['id'], network)


class Dhcp(RemedyTest):
    def lose_dhcp_port(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment)
        self.dhcp_port(network)
        self.assert_lease(network)
        self.assertRaises(exceptions.Conflict, self.api.delete_segment,
                          segment)
        return network, subnet

    def test_repair(self):
        network, subnet = self.lose_dhcp_port()
        # Older releases take any name.
        base.query('UPDATE subnets SET name = %s', NAME)
        lost = [(LOST, subnet, False)]

        self.assertEqual(lost, self.audit('--repair', answer='n\n', status=1))
        self.assertEqual([], self.api.list_ports()['ports'])
        self.assertIn(r'| a\|b $(x)\n\x1b[2J' '\u00e9 |', self.said.stdout)
        self.assertNotIn('\x1b', self.said.stdout)
        self.assertEqual(NAME, self.json()['findings'][0]['name'])

        self.assertEqual(lost, self.audit('--repair', '--yes', status=0))
        self.assertEqual([subnet], self.json()['repaired'])
        self.assert_lease(network)

    def test_each_cause_has_its_remedy(self):
        """In one audit, since each waits for the agents."""
        self.add_bystander()
        refused, lost = self.lose_dhcp_port()
        drained = self.create_network('physnet0')
        reserved_only = self.create_subnet(drained)
        routed = self.create_network()
        idle = self.create_subnet(routed, enable_dhcp=False,
                                  segment_id=self.create_segment(routed))
        reserved = self.create_port(
            routed, device_owner='network:dhcp',
            device_id='reserved_dhcp_port',
            fixed_ips=[{'subnet_id': idle}])['id']
        self.take_off_its_agent(drained)

        self.assertEqual(
            sorted([(LOST, lost, False), (LOST, reserved_only, False),
                    ('reserved routed port', reserved, False)]),
            self.audit(status=1))
        self.assertIn('only DHCP port is reserved', self.said.stdout)
        self.paste()

        for network in (refused, drained):
            # First, since a new port would also get the network an agent.
            self.dhcp_port(network)
            self.assert_lease(network)
        self.assert_clean()

    def test_second_subnet_on_a_segment(self):
        """The repair is for one network, although another needs it too."""
        self.add_bystander()
        other, _ = self.lose_dhcp_port()
        network, segment, old = self.live_routed_subnet()
        self.api.update_network(network, {'network': {'name': 'racks'}})
        new = self.create_subnet(network, segment_id=segment,
                                 cidr='10.0.5.0/24')

        self.assertEqual(
            sorted(('stuck DHCP port', each, each == old)
                   for each in (old, new)),
            self.audit('--network=racks', '--repair', '--yes', status=0))

        self.assertEqual(1, self.json()['read']['networks'])
        self.assertEqual([], self.api.list_ports(network_id=other)['ports'])
        self.assertEqual(self.untouched, self.bystanders_state())
        for subnet in (old, new):
            self.assert_lease(network, subnet)

    def test_agent_that_is_disabled(self):
        network, _, subnet = self.live_routed_subnet()
        [agent] = self.api.list_agents(binary='neutron-dhcp-agent')['agents']

        def enable(is_up):
            self.api.update_agent(agent['id'],
                                  {'agent': {'admin_state_up': is_up}})

        enable(False)
        self.addCleanup(enable, True)
        self.wait_for('end of its port',
                      lambda: not self.api.list_ports()['ports'])
        self.assertEqual([('no DHCP agent', subnet, False)],
                         self.audit(status=1))
        self.assertIn('the DHCP agent on lab is disabled', self.said.stdout)
        enable(True)
        self.assert_lease(network)

    def test_no_free_address(self):
        self.add_bystander()
        network = self.create_network('physnet0')
        subnet = self.create_subnet(network, enable_dhcp=False,
                                    allocation_pools=[{'start': '10.0.4.2',
                                                       'end': '10.0.4.2'}])
        server = self.add_server(network)
        self.api.update_subnet(subnet, {'subnet': {'enable_dhcp': True}})

        self.assertEqual([(LOST, subnet, False)],
                         self.audit('--repair', '--yes', status=1))
        self.assertIn('no address is free', self.said.stdout)
        self.assertIn('nothing to do', self.said.stdout)
        self.assertNotIn('refused', self.said.stdout)
        self.paste(FIRST_IP='10.0.4.8', LAST_IP='10.0.4.9')

        self.assert_leased(server)
        self.assert_clean()


class Races(RemedyTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.arena = arenas.Arena()
        # It is on from MariaDB 11.6.2, and these orders then do no damage.
        cls.arena.session_setting = 'SET innodb_snapshot_isolation = OFF'
        cls.arena.setUp()
        cls.addClassCleanup(cls.arena.cleanUp)

    def play(self, *order):
        """The damage stays, for the audit to find."""
        remove = arenas.Case.remove
        self.patch(arenas.Case, 'remove',
                   lambda case: self.addCleanup(remove, case))
        return self.arena.play_order(*order).faults

    def retags(self):
        return pathlib.Path(
            os.environ['SEGDEL_LAB_LOGS'], 'neutron-openvswitch-agent.log'
        ).read_text().count('has lost its vlan tag')

    def test_port_on_a_network_with_no_segment(self):
        self.play('bind port', 'delete', ('write', 2))
        [port] = self.api.list_ports()['ports']
        self.plug_after_dhcp(port)
        self.addCleanup(base.unplug, port)
        self.add_bystander()

        self.assertEqual([('dangling binding', port['id'], False)],
                         self.audit('--repair', status=1))
        self.assertEqual(((port['id'], 'lab'),), self.sql('is gone'))
        advice = self.said.stdout
        # As it is printed, the chain must stop before it unbinds.
        self.paste(status=2)
        self.assertEqual('ovs', self.api.show_port(
            port['id'])['port']['binding:vif_type'])
        self.paste(PHYSNET='physnet0', VLAN_ID='150')

        self.api.update_port(port['id'], {'port': {'fixed_ips': [
            {'subnet_id': self.create_subnet(port['network_id'])}]}})
        self.dhcp_port(port['network_id'])
        self.assert_clean()
        self.assertIn('restart any Open vSwitch agent', advice)
        self.segdel('restart')
        retags = self.retags()
        self.assert_leased(port)
        self.assert_leased(self.bystander)
        self.assertEqual(retags, self.retags())

    def test_guess_is_settled_by_a_query(self):
        self.play('bind port', 'delete', ('write', 2))
        [port] = self.api.list_ports()['ports']
        self.create_segment(port['network_id'], 'physnet1')

        self.assertEqual([('dangling binding', port['id'], True)],
                         self.audit(status=1))

        self.assertIn(port['id'], self.paste().stdout)
        self.assertEqual([port], self.api.list_ports()['ports'])

    def test_shared_vlan(self):
        self.assertEqual(['id lost', 'id freed in use'],
                         self.play('change vlan', 'delete', ('write', 1)))
        [owner] = self.api.list_segments()['segments']
        self.add_bystander(owner['network_id'])
        newcomer = self.api.create_network(
            {'network': arenas.provider(arenas.VLAN)})['network']['id']
        self.create_subnet(newcomer, cidr='10.0.5.0/24')
        server = self.add_server(newcomer)
        self.dhcp_port(newcomer)

        self.assertEqual(['shared VLAN id'] * 2, [
            kind for kind, *_ in self.audit(status=1)])
        self.assertIn('moves; bound ports that a move would interrupt: 2',
                      self.said.stdout)
        self.assertEqual((('physnet0', arenas.VLAN + 1),),
                         self.sql('held with no'))
        invariants.free_lost_ids()
        self.paste(FREE_ID='150')

        self.assert_leased(server)
        self.assert_clean()
        self.assertRaises(exceptions.Conflict, self.api.create_network,
                          {'network': arenas.provider(arenas.VLAN)})


class Leaks(RemedyTest):
    def test_dynamic_segment(self):
        self.add_bystander()
        network = self.bystander['network_id']
        segment = self.create_segment(network, 'physnet1')
        base.query('UPDATE networksegments s JOIN standardattributes a ON '
                   'a.id = s.standard_attr_id SET is_dynamic = 1, updated_at '
                   "= '2020-01-01' WHERE s.id = %s", segment)

        self.assertEqual([('leaked dynamic segment', segment, False)],
                         self.audit(status=1))
        self.paste()

        self.assert_clean()


class Blockers(RemedyTest):
    def test_the_segment_can_go_afterwards(self):
        self.add_bystander()
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment)
        slaac = self.create_subnet(
            network, segment_id=segment, ip_version=6, cidr='2001:db8::/64',
            ipv6_address_mode='slaac')
        self.dhcp_port(network)
        address = {'fixed_ips': [{'subnet_id': subnet}]}
        self.create_port(network, **address)
        deferred = self.create_port(network)
        balancer = self.create_port(network, device_owner='Octavia', **address)

        self.audit(f'--segment={segment}', status=1)
        self.assertNotIn('subnet delete', self.said.stdout)
        self.assertIn(balancer['id'], self.said.stdout)
        self.api.delete_port(balancer['id'])
        self.audit(f'--segment={segment}', status=1)
        self.paste()
        self.audit(f'--segment={segment}', status=1)
        self.assertRegex(self.said.stdout, r'no-go: .* destroy its DHCP port')
        self.assertIn(f'subnet delete {slaac}', self.said.stdout)
        self.paste()

        self.assert_clean(f'--segment={segment}')
        self.assertRegex(self.said.stdout, r'\ngo: .*\n$')
        self.api.delete_segment(segment)
        self.assertEqual([deferred['id']], [
            each['id']
            for each in self.api.list_ports(network_id=network)['ports']])

    def test_port_that_may_be_on_either_segment_is_not_touched(self):
        network = self.create_network('physnet0')
        port = self.create_port(network, 'lab', device_owner='compute:nova')
        other = self.create_segment(network, 'physnet0')

        self.assertEqual([], self.audit(f'--segment={other}', status=0))

        self.assertIn(f'bound to the segment: {port["id"]}', self.said.stdout)
        self.api.delete_segment(other)
        self.assertEqual('ovs', self.api.show_port(
            port['id'])['port']['binding:vif_type'])


class SharedHost(RemedyTest):
    """Last by name, as it leaves Open vSwitch spinning on a lost port."""

    def test_two_segments_on_one_host(self):
        network, _, first = self.live_routed_subnet()
        second = self.create_subnet(network, cidr='10.0.5.0/24',
                                    segment_id=self.create_segment(network))
        self.wait_for('second port', lambda: len(self.api.list_ports(
            network_id=network)['ports']) == 2)
        other = self.create_network('physnet0')
        starved = self.create_subnet(other)

        self.assertEqual([(LOST, starved, True),
                          ('segments share a DHCP host', network, True)],
                         self.audit(status=1))
        self.assertEqual(1, len(set(self.paste().stdout.splitlines())))

        self.api.update_subnet(second, {'subnet': {'enable_dhcp': False}})
        self.segdel('restart')
        self.assert_lease(other)
        self.assert_lease(network, first)
