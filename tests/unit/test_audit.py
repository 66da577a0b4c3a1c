"""Clouds that no lab can be, through a stand-in for Neutron's lists."""

import shlex

import ddt

from neutron_segdel.audit import report
from neutron_segdel.audit import snapshot
from tests import base
from tests.unit import listed_cloud
from tests.unit.listed_cloud import key
from tests.unit.test_tempest_plugin import agent
from tests.unit.test_tempest_plugin import ovs

NETWORK, SUBNET, PORT = key(1), key(2), key(3)
DHCP = {**agent('DHCP agent'), 'id': 'dhcp'}
VXLAN = agent('Open vSwitch agent', bridge_mappings={}, tunnel_types=['vxlan'])
CHASSIS = agent('OVN Controller agent', **{'bridge-mappings': 'p:br, q:br2'})
SRIOV = agent('NIC Switch agent', device_mappings={'p': []})


def segment(physnet, kind='vlan', number=0, network=NETWORK, **fields):
    return {'id': key(number or ord(physnet or 'z')), 'network_id': network,
            'physical_network': physnet, 'network_type': kind,
            'segmentation_id': 1, **fields}


def subnet(number=2, last='10.0.0.9', **fields):
    return {'id': key(number), 'network_id': NETWORK, 'enable_dhcp': True,
            'allocation_pools': [{'start': '10.0.0.2', 'end': last}], **fields}


def port(*drivers, host='a', vif='ovs', vnic='normal', address='', **fields):
    return {'id': PORT, 'network_id': NETWORK, 'binding:host_id': host,
            'status': 'ACTIVE', 'binding:vif_type': vif,
            'binding:vnic_type': vnic,
            'binding:vif_details': {'bound_drivers': dict(enumerate(drivers))},
            'fixed_ips': [{'subnet_id': SUBNET, 'ip_address': address}
                          ] * bool(address), **fields}


def listed(agents, segments, *ports, **lists):
    networks = {NETWORK, *(each['network_id'] for each in segments)}
    return listed_cloud.Api(
        networks=[{'id': each, 'admin_state_up': True} for each in networks],
        agents=agents, segments=segments, ports=ports,
        **{'dhcp-agents': [DHCP], **lists})


def find(*cloud, **lists):
    return listed(*cloud, **lists).find()


def text(outcome):
    return report.text(outcome.found, outcome.view, {})


def verbs(finding):
    return [' '.join(command.split()[:3]) for command in finding.commands]


P, Q = segment('p'), segment('q')
SEGMENTS_PORT = {'device_owner': 'network:dhcp',
                 'device_id': f'dhcpa-{NETWORK}-1'}


@ddt.ddt
class DhcpTest(base.TestCase):
    @ddt.data(
        (1, [DHCP, ovs('p')], P),
        (1, [DHCP, ovs('p', alive=False), {**CHASSIS, 'alive': False}], P),
        (1, [DHCP, VXLAN], segment(None, 'vxlan')),
        (0, [DHCP, VXLAN], segment(None, 'gre')),
        (1, [ovs('p')], P),
        (0, [{**DHCP, 'alive': False}, agent(
            'Open vSwitch agent', bridge_mappings={'p': 'br'},
            extensions=['dhcp'])], P),
        (0, [{**DHCP, 'alive': False}, ovs('p', alive=False), CHASSIS], P),
        (0, [DHCP, agent('Baremetal Node', bridge_mappings={'p': 'yes'})], P),
        (0, [DHCP, SRIOV], P), (0, [DHCP, CHASSIS], P))
    @ddt.unpack
    def test_who_is_owed_a_dhcp_port(self, count, agents, only):
        self.assertEqual(count,
                         len(find(agents, [only], subnets=[subnet()]).found))

    @ddt.data(
        (True, '10.0.0.2', {}), (False, '10.0.0.1', {}),
        (True, '10.0.0.1', {'allocation_pools': []}),
        (False, '10.0.0.2', {'ipv6_address_mode': 'slaac'}))
    @ddt.unpack
    def test_full_subnet_is_the_cause_for_its_sibling_too(self, is_full,
                                                          address, fields):
        found = find([DHCP, ovs('p')], [P], port(address=address), subnets=[
            subnet(last='10.0.0.2', **fields), subnet(4)]).found
        self.assertEqual([is_full] * 2, [
            f'no address is free on {SUBNET}' in each.detail
            for each in found])
        self.assertEqual([is_full] * 2, [
            each.commands == ['openstack subnet set --allocation-pool '
                              f'start=FIRST_IP,end=LAST_IP {SUBNET}']
            for each in found])

    @ddt.data(
        ('no DHCP agent reaches', [DHCP, ovs('p', host='compute')]),
        ('on a is dead', [{**DHCP, 'alive': False}, ovs('p')]),
        ('on a is disabled', [{**DHCP, 'admin_state_up': False}, ovs('p')]),
        ('without a live L2 agent', [DHCP, ovs('p', alive=False)]))
    @ddt.unpack
    def test_nobody_serves_it(self, why, agents):
        [found] = find(agents, [P], subnets=[subnet()]).found
        self.assertEqual('no DHCP agent', found.cure.kind)
        self.assertIn(why, found.detail)

    @ddt.data(({'admin_state_up': False, 'status': 'DOWN'}, False, 'show'),
              ({'vif': 'binding_failed'}, False, '--repair'),
              ({'status': 'DOWN'}, True, 'show'))
    @ddt.unpack
    def test_port_that_is_not_up_serves_nobody(self, fields, guess, word):
        [found] = find([DHCP, ovs('p')], [P], port(
            address='10.0.0.2', device_owner='network:dhcp', **fields),
            subnets=[subnet()]).found
        self.assertEqual(guess, found.cure.guess)
        self.assertIn(word, *found.commands)

    def test_port_of_an_agent_that_has_lost_the_network_serves_nobody(self):
        [found] = find([DHCP, ovs('p')], [P],
                       port(address='10.0.0.2', **SEGMENTS_PORT),
                       subnets=[subnet(segment_id=P['id'])],
                       **{'dhcp-agents': []}).found
        self.assertIn('agent add network', found.commands[0])

    def test_dhcp_host_with_an_unknown_driver_is_a_guess(self):
        [found] = find([DHCP, ovs('p', host='compute')], [P],
                       port(address='10.0.0.2', device_owner='network:dhcp'),
                       subnets=[subnet()]).found
        self.assertTrue(found.cure.guess)

    def test_port_of_a_deleted_agent_serves_nobody(self):
        [found] = find([ovs('p')], [P],
                       port(address='10.0.0.2', device_owner='network:dhcp'),
                       subnets=[subnet()]).found
        self.assertEqual(('no DHCP agent', False),
                         (found.cure.kind, found.cure.guess))

    def test_dead_agents_dnsmasq_may_still_serve_a_stateless_subnet(self):
        [found] = find(
            [{**DHCP, 'alive': False}, ovs('p')], [P],
            port(address='10.0.0.2', device_owner='network:dhcp'),
            subnets=[subnet(ipv6_address_mode='dhcpv6-stateless')]).found
        self.assertTrue(found.cure.guess)

    def test_segment_that_a_relay_may_serve_is_a_guess(self):
        [found] = find(
            [DHCP, ovs('p'), ovs('q', host='compute')], [P, Q],
            port(address='10.0.0.2', **SEGMENTS_PORT),
            subnets=[subnet(segment_id=P['id']),
                     subnet(4, segment_id=Q['id'])]).found
        self.assertTrue(found.cure.guess)
        self.assertIn('up to 2026.1', found.cure.text)

    def test_stuck_port_that_could_not_be_made_again_stays(self):
        both = [{'subnet_id': each, 'ip_address': '10.0.0.2'}
                for each in (SUBNET, key(4))]
        outcome = find(
            [DHCP, {**DHCP, 'host': 'b'}, ovs('p'), ovs('p', host='b')], [P],
            port(address='10.0.0.3', **SEGMENTS_PORT),
            port(id=key(5), host='b', fixed_ips=both, **SEGMENTS_PORT),
            subnets=[subnet(segment_id=P['id']),
                     subnet(4, segment_id=P['id'], last='10.0.0.2')])
        self.assertEqual([], outcome.found)

    def test_subnet_without_dhcp_is_owed_no_port(self):
        self.assertEqual([], find([DHCP, ovs('p')], [P],
                                  subnets=[subnet(enable_dhcp=False)]).found)

    def test_port_on_a_dead_agents_host_serves_nobody(self):
        [found] = find([{**DHCP, 'alive': False}, ovs('p')], [P],
                       port(address='10.0.0.2', device_owner='network:dhcp'),
                       subnets=[subnet()]).found
        self.assertEqual('no DHCP agent', found.cure.kind)

    def test_port_whose_subnet_was_replaced_is_stuck(self):
        [found] = find([DHCP, ovs('p')], [P], port(**SEGMENTS_PORT),
                       subnets=[subnet(segment_id=P['id'])]).found
        self.assertEqual('stuck DHCP port', found.cure.kind)

    def test_stuck_port_stops_the_subnet_that_it_has_too(self):
        found = find([DHCP, ovs('p')], [P],
                     port(address='10.0.0.2', **SEGMENTS_PORT),
                     subnets=[subnet(segment_id=P['id'], last='10.0.0.2'),
                              subnet(4, segment_id=P['id'])]).found
        self.assertEqual(
            [('stuck DHCP port', True), ('stuck DHCP port', False)],
            [(each.cure.kind, each.cure.guess) for each in found])

    @ddt.data(({'device_id': f'dhcpa-{NETWORK}-2'}, P['id']),
              ({'host': 'elsewhere'}, P['id']),
              ({'device_id': f'dhcpa-{NETWORK}'}, ''))
    @ddt.unpack
    def test_no_other_port_is_deleted_as_stuck(self, fields, home):
        [service] = find(
            [DHCP, ovs('p')], [P], port(**{**SEGMENTS_PORT, **fields}),
            subnets=[subnet(segment_id=home)]).view.services
        self.assertEqual([], service.stuck)

    @ddt.data((['p'], True), (['p', 'q'], False))
    @ddt.unpack
    def test_host_that_serves_one_segment_is_not_shared(self, physnets, dhcp):
        self.assertEqual([], find(
            [DHCP, ovs(*physnets)], [P, Q],
            port(address='10.0.0.2', **SEGMENTS_PORT),
            subnets=[subnet(segment_id=P['id']),
                     subnet(4, segment_id=Q['id'], enable_dhcp=dhcp)]).found)

    @ddt.data(({}, ['segments share a DHCP host', 'no DHCP port'], True),
              ({'multiple_segments': True}, ['no DHCP port'], False))
    @ddt.unpack
    def test_no_repair_onto_a_stock_agents_second_segment(self, reported,
                                                          names, guess):
        found = find([{**DHCP, 'configurations': reported}, ovs('p', 'q')],
                     [P, {**Q, 'segmentation_id': 2}],
                     port(address='10.0.0.2', **SEGMENTS_PORT),
                     subnets=[subnet(segment_id=P['id']),
                              subnet(4, segment_id=Q['id'])]).found
        self.assertEqual([(kind, guess) for kind in names],
                         [(each.cure.kind, each.cure.guess) for each in found])

    def test_reserved_port_holds_the_last_address_for_the_agent(self):
        [found] = find(
            [DHCP, ovs('p')], [P],
            port(address='10.0.0.2', device_owner='network:dhcp',
                 device_id='reserved_dhcp_port'),
            subnets=[subnet(last='10.0.0.2')]).found
        self.assertEqual(['segdel audit --repair'], verbs(found))
        self.assertEqual('its only DHCP port is reserved', found.detail)

    def test_each_pool_counts(self):
        [found] = find(
            [DHCP, ovs('p')], [Q, P], port(address='10.0.0.2'),
            port(address='10.0.0.4', id=key(4)), subnets=[subnet(
                allocation_pools=[{'start': address, 'end': address}
                                  for address in ('10.0.0.2', '10.0.0.4')])]
        ).found
        self.assertIn('no address is free', found.detail)

    def test_every_address_of_a_pool_counts(self):
        [found] = find(
            [DHCP, ovs('p')], [P], port(address='10.0.0.2'),
            port(address='10.0.0.3', id=key(4)),
            port(id=key(5), fixed_ips=[{'subnet_id': 'made meanwhile',
                                        'ip_address': '10.0.1.2'}]),
            subnets=[subnet(last='10.0.0.3')]).found
        self.assertIn('no address is free', found.detail)

    def test_reserved_routed_port_goes_before_the_repair(self):
        found = find(
            [DHCP, ovs('p')], [P],
            port(address='10.0.0.2', device_owner='network:dhcp',
                 device_id='reserved_dhcp_port'),
            subnets=[subnet(segment_id=P['id'])]).found
        self.assertEqual(
            [('port', [f'openstack port delete {PORT}']),
             ('subnet', [f'segdel audit --repair --network={NETWORK}'])],
            [(each.resource, each.commands) for each in found])

    def test_repair_comes_last_as_it_audits_again(self):
        full = subnet(4, network_id=key(9), allocation_pools=[])
        self.assertRegex(
            text(find([DHCP, ovs('p', 'q')], [P, segment('q', network=key(9))],
                      subnets=[subnet(), full])),
            '(?s)openstack subnet set.*segdel audit --repair')

    def test_agent_that_cannot_reach_the_segment_is_no_host(self):
        [found] = find([DHCP, ovs('p')], [P], subnets=[subnet()],
                       **{'dhcp-agents': [{'id': 'elsewhere'}]}).found
        self.assertEqual(
            [f'openstack network agent add network --dhcp dhcp {NETWORK}',
             f'openstack network agent list --network={NETWORK} | grep dhcp'],
            found.commands)

    def test_first_host_by_name_is_offered(self):
        [found] = find(
            [{**DHCP, 'host': 'b', 'id': 'a'}, DHCP, ovs('p', host='b'),
             ovs('p')], [P], subnets=[subnet()], **{'dhcp-agents': []}).found
        self.assertEqual('DHCP is on; no working agent hosts it, but a can',
                         found.detail)


@ddt.ddt
class BindingTest(base.TestCase):
    @ddt.data(
        (1, [ovs('other')], port()), (1, [ovs('other')], port('openvswitch')),
        (0, [ovs('p', alive=False)], port()), (0, [CHASSIS], port('ovn')),
        (1, [ovs('other'), SRIOV], port('openvswitch')),
        (0, [ovs('other'), SRIOV], port(vif='hw_veb', vnic='direct')))
    @ddt.unpack
    def test_which_binding_is_suspect(self, count, agents, bound):
        outcome = find(agents, [P], bound)
        self.assertEqual(([True] * count, {}), (
            [each.cure.guess for each in outcome.found], outcome.not_judged))
        for each in outcome.found:
            [query] = each.commands
            self.assertIn('-e "SELECT port_id, host FROM', query)

    @ddt.data(
        ('no one agent', port(host='bare metal')),
        ('no one agent', port(vif='other')),
        ('no one agent', port('ovn')),
        ('no active binding', port(vif='')),
        ('on hosts that REST', port(vif='distributed')),
        ('several levels', port('tor', 'openvswitch')),
        ('by opendaylight', port('opendaylight')),
        ('direct-physical', port('sriovnicswitch', vnic='direct-physical')))
    @ddt.unpack
    def test_which_is_not_judged(self, why, bound):
        outcome = find([ovs('other')], [P], bound, {**bound, 'id': key(4)})
        self.assertEqual([], outcome.found)
        self.assertRegex(text(outcome),
                         rf'Not judged: the segment of 2 ports: .*{why}')

    @ddt.data(('agent on a is dead', [ovs('p', alive=False)], port()),
              ('host a reaches no physnet', [VXLAN], port()),
              ('by tor', [ovs('p')], port('tor', vif='other')))
    @ddt.unpack
    def test_no_unbinding_where_binding_again_may_fail(self, why, agents,
                                                       bound):
        [found] = find(agents, [], bound).found
        self.assertEqual((False, [f'openstack port show {PORT}']),
                         (found.cure.guess, found.commands))
        self.assertIn(why, found.detail)

    @ddt.data(('its host a reaches p, q', port()),
              ('it failed to bind on a', port(vif='binding_failed')))
    @ddt.unpack
    def test_segment_is_made_before_the_port_is_unplugged(self, why, bound):
        [found] = find([ovs('q', 'p')], [], bound).found
        self.assertIn(why, found.detail)
        self.assertEqual([
            f'openstack network segment create --network {NETWORK} '
            '--network-type vlan --physical-network PHYSNET --segment VLAN_ID '
            'restored', f'openstack port unset --host {PORT}',
            f'openstack port set --host=a {PORT}'], found.commands)

    @ddt.data(([P], port(vif='binding_failed')),
              ([], port(vif='binding_failed', host='')),
              ([], port(vif='distributed', host='')), ([], port(vif='')))
    @ddt.unpack
    def test_no_claim_of_a_dangling_binding(self, segments, unclear):
        self.assertEqual([], find([ovs('p')], segments, unclear).found)

    def test_hosts_name_stays_text(self):
        host = "a'; reboot; $(b)"
        said = text(find([ovs('p', host=host)], [], port(host=host)))
        [line] = [line for line in said.splitlines() if 'port set' in line]
        self.assertEqual([f'--host={host}', PORT], shlex.split(line)[3:])

    @ddt.data(([], 'yes', True), ([P], 'guess', False))
    @ddt.unpack
    def test_text_says_what_is_certain_and_what_interrupts(self, segments,
                                                           word, interrupts):
        said = text(find([ovs('q')], segments, port(name='\xe9\x1b')))
        self.assertRegex(said, rf'\| \xe9\\x1b .*\| {word} (?s:.*)\n1 finding')
        self.assertEqual(interrupts, 'Interrupts traffic' in said)


class SharedVlanTest(base.TestCase):
    def choices(self, *others):
        holders = [segment('p', number=year, network=key(year),
                           updated_at=f'{year}-01-01T00:00:00Z')
                   for year in (2022, 2020, 2021)]
        return {int(each.id[-4:], 16): (each.detail.split('; ')[1],
                                        len(each.commands))
                for each in find([ovs('p')], [*holders, *others]).found}

    def test_the_one_that_was_there_first_stays(self):
        self.assertEqual(
            {2020: ('stays', 0), 2021: ('moves', 2), 2022: ('moves', 2)},
            self.choices())

    def test_move_is_followed_by_taking_the_id_again(self):
        other = segment('p', number=200, network=key(9))
        _, moved = find([], [P, other]).found
        move, take = moved.commands
        self.assertEqual(
            f'openstack network set --provider-segment FREE_ID {key(9)}', move)
        self.assertIn(f"WHERE id IN ('{P['id']}', '{key(200)}')", take)

    def test_tells_each_holder_with_its_bound_ports(self):
        found = find(
            [ovs('p')], [segment('p', number=7, segmentation_id=2,
                                 network=key(7)),
                         {**P, 'name': 'mine'},
                         segment('p', number=200, network=key(9))],
            port(), port(id=key(4)), port(id=key(5), vif='unbound')).found
        self.assertEqual(
            [('mine', 'interrupt: 2'), ('', 'interrupt: 0')],
            [(each.name, each.detail[-12:]) for each in found])

    def test_only_a_vlan_id_can_be_shared(self):
        for fields in ({'kind': 'vxlan'}, {'segmentation_id': None}):
            self.assertEqual([], find([], [
                segment('p', number=number, network=key(number), **fields)
                for number in (7, 8)]).found)

    def test_no_move_that_neutron_refuses(self):
        segments = [P, segment('p', number=200, network=key(9))]
        bridged = [port(vif='bridge', network_id=each, id=each)
                   for each in (NETWORK, key(9))]
        for outcome in (find([], segments, *bridged),
                        find([], segments, extensions=[{'alias': 'segment'}])):
            self.assertEqual([[], []],
                             [each.commands for each in outcome.found])

    def test_one_that_cannot_move_stays(self):
        self.assertEqual(
            {2020: ('moves', 2), 2021: ('stays', 0),
             2022: ('to be replaced', 0)},
            self.choices(segment('q', network=key(2021)),
                         segment('r', network=key(2022))))


@ddt.ddt
class DynamicSegmentTest(base.TestCase):
    @ddt.data((1, port(vif='unbound')), (1, port('openvswitch')),
              (1, port('tor', 'openvswitch')), (0, port()),
              (0, port('tor', 'openvswitch', host='b')), (0, port('tor')))
    @ddt.unpack
    def test_is_leaked_if_no_port_can_use_it(self, count, bound):
        api = listed([ovs('p'), ovs('q', host='b')], [P], bound)
        api.lists['segments'] = [P, Q]
        self.assertEqual(
            [[f'openstack network segment delete {Q["id"]}']] * count,
            [each.commands for each in api.find().found])


class TimeTest(base.TestCase):
    def test_any_iso_8601_time(self):
        self.assertEqual(1, len({
            snapshot.changed_at({'updated_at': time}).replace(microsecond=0)
            for time in ('2026-01-02T03:04:05Z', '2026-01-02T03:04:05.678',
                         '2026-01-02 04:04:05+01:00', '20260102T030405')}))
