"""Racks that no lab can be. tests/lab/racks has those that one can."""

import types
from unittest import mock

import ddt

from neutron_segdel.audit.retire import blockers
from neutron_segdel.audit.retire import moves
from tests import base
from tests.unit import test_audit as cloud
from tests.unit.listed_cloud import Api
from tests.unit.listed_cloud import key
from tests.unit.test_audit import P
from tests.unit.test_audit import Q
from tests.unit.test_audit import port
from tests.unit.test_tempest_plugin import agent
from tests.unit.test_tempest_plugin import ovs

SERVER, FLOATING = key(7), key(8)
OLD = cloud.subnet(segment_id=P['id'], cidr='10.0.0.0/24', ip_version=4)
NEW = {**OLD, 'id': key(4), 'segment_id': Q['id']}
AGENTS = [ovs('p'), ovs('q', host='b')]


def servers_port(**fields):
    return port(**{'address': '10.0.0.2', 'device_owner': 'compute:nova',
                   'device_id': SERVER, 'project_id': 'theirs', **fields})


@ddt.ddt
class RetireTest(base.TestCase):
    def look(self, *ports, agents=AGENTS, subnets=(OLD, NEW), server=(),
             segments=(P, Q), **lists):
        self.rack = cloud.listed(agents, segments, *ports, subnets=subnets,
                                 **lists).rack(P)
        found = blockers.find(self.rack, types.SimpleNamespace(
            operators_aggregates=lambda _: [], working_hosts={'b': 'two'},
            server=lambda _: {
                'id': SERVER, 'status': 'ACTIVE', 'OS-EXT-STS:task_state': '',
                'OS-EXT-STS:power_state': 1,
                'OS-EXT-AZ:availability_zone': 'two', **dict(server)}))
        self.verdict = blockers.verdict(self.rack, found)
        return found

    @ddt.data(
        ('availability zone one', {'server': {
            'OS-EXT-AZ:availability_zone': 'one'}}),
        ('it is pausing', {'server': {'OS-EXT-STS:task_state': 'pausing'}}),
        ('just one other', {'agents': [ovs('p'), ovs('p', 'q', host='b')]}),
        ('just one other', {'agents': [ovs('q', host='b', alive=False)]}),
        ('free address', {'subnets': [OLD, {**NEW, 'allocation_pools': []}]}),
        ('matching', {'subnets': [OLD, {**NEW, 'enable_dhcp': False}]}),
        ('matching', {'subnets': [OLD, {**NEW, 'service_types': ['x']}]}),
        ('by hand', {'subnets': [{**OLD, 'allocation_pools': []}, NEW]}))
    @ddt.unpack
    def test_server_that_stays_gets_no_command(self, reason, rack):
        found = self.look(servers_port(), **rack)
        self.assertIn(reason, found[0].detail)
        self.assertEqual([], sum((each.commands for each in found), []))

    def test_last_free_address_is_promised_once(self):
        found = self.look(
            servers_port(device_id=key(6)),
            servers_port(id=key(5), address='10.0.0.3'), subnets=[OLD, {
                **NEW, 'allocation_pools': [{'start': '10.0.1.2',
                                             'end': '10.0.1.2'}]}])
        self.assertEqual([moves.MOVE, moves.STAYS],
                         [each.cure for each in found[:2]])

    def test_a_network_is_not_read_again_for_each_server(self):
        with mock.patch.object(Api, 'page', autospec=True,
                               side_effect=Api.page) as page:
            found = self.look(*(
                servers_port(id=key(50 + each), address=f'10.0.0.{each}')
                for each in (2, 3, 4)),
                subnets=[{**each, 'allocation_pools': [
                    {'start': '10.0.0.2', 'end': '10.0.0.9'}]}
                    for each in (OLD, NEW)])
        self.assertEqual(3, sum('not bind' in each.detail for each in found))
        self.assertEqual(2, [call.args[1] for call in page.call_args_list
                             ].count('/segments'))

    def test_tags_give_a_ports_owner_nothing(self):
        found = self.look(servers_port(address='', tags=[
            'segdel-ip=10.0.0.1', 'segdel-ip=$(x)', 'segdel-ip=10.0.0.3',
            f'segdel-floating-ip={FLOATING}']),
            floatingips=[{'id': FLOATING, 'project_id': 'ours'}])
        self.assertEqual(['openstack port set --fixed-ip=ip-address=10.0.0.3 '
                          + cloud.PORT], found[0].commands)

    @ddt.data(
        ('network:floatingip', f'floating ip delete {SERVER}'),
        ('network:router_gateway', f'unset --external-gateway {SERVER}'),
        ('someone', 'its owner is someone'))
    @ddt.unpack
    def test_owner_is_named_with_its_command(self, owner, words):
        found = self.look(servers_port(device_owner=owner))
        self.assertIn(words, found[0].detail)
        self.assertEqual([], found[0].commands)

    @ddt.data(port(host='', vif='distributed'), port(vif=''), port(),
              port('tor', host='b', vnic='baremetal'))
    def test_port_that_may_be_bound_is_only_named(self, bound):
        self.assertEqual([], self.look(bound, subnets=[]))
        self.assertRegex(self.verdict, '^go: ')
        self.assertEqual([cloud.PORT], blockers.may_be_bound(self.rack))

    @ddt.data(('network:dhcp', 'a', 1), ('network:dhcp', 'b', 0),
              ('network:router_interface', '', 1),
              ('network:floatingip_agent_gateway', 'a', 1))
    @ddt.unpack
    def test_only_way_to_a_subnet_with_no_segment(self, owner, host, count):
        found = self.look(
            port(address='10.0.0.2', device_owner=owner, host=host),
            agents=[*AGENTS, agent('L3 agent')], subnets=[cloud.subnet()])
        self.assertEqual([blockers.NEEDED] * count,
                         [each.cure for each in found])

    def test_ipv4_with_a_pool_goes_last(self):
        subnets = [{**OLD, 'id': key(1)},
                   {**OLD, 'id': key(2), 'allocation_pools': []},
                   {**OLD, 'id': key(3), 'ip_version': 6}]
        self.assertEqual([key(3), key(2), key(1)],
                         [each.id for each in self.look(subnets=subnets)])
