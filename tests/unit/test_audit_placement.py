"""What the audit makes of Placement, through stand-ins for it and for Nova."""

import types
from unittest import mock

import ddt
from keystoneauth1 import exceptions

from neutron_segdel.audit import addresses
from neutron_segdel.audit import drivers
from neutron_segdel.audit import inventory
from neutron_segdel.audit import placement
from tests import base
from tests.unit import listed_cloud
from tests.unit.listed_cloud import key
from tests.unit.test_audit import NETWORK
from tests.unit.test_audit import P
from tests.unit.test_audit import port
from tests.unit.test_audit import subnet
from tests.unit.test_tempest_plugin import ovs

NAME = f'Neutron segment id {P["id"]}'
AGGREGATE = {'id': 4, 'uuid': key(9), 'name': NAME, 'hosts': ['a']}
# Eight addresses and a gateway, with DHCP.
ROUTED = subnet(segment_id=P['id'], ip_version=4, gateway_ip='10.0.0.1')


class Service:
    endpoint_override = None

    def __init__(self, **bodies):
        self.bodies = bodies

    def get(self, path, **options):
        return mock.Mock(json=lambda: self.bodies if 'os-' in path else
                         {**self.bodies, 'aggregates': [key(9)]})


@ddt.ddt
class PlacementTest(base.TestCase):
    def audit(self, counts, aggregates=(AGGREGATE,), subnets=(ROUTED,),
              ports=(), provider=NAME, failure=None):
        self.patch(placement.time, 'sleep', mock.Mock())
        self.api = listed_cloud.Api(networks=[{'id': NETWORK}], segments=[P],
                                    subnets=subnets, ports=ports)
        self.api.list_segments = lambda **filters: {'segments': [P]}
        login = types.SimpleNamespace(
            api=self.api, access=True,
            placement=failure or Service(
                resource_providers=[{'uuid': P['id'], 'name': provider}],
                inventories={'IPV4_ADDRESS': {
                    'total': counts[0], 'reserved': counts[1]}} if counts
                else {}),
            compute=Service(aggregates=aggregates,
                            services=[{'host': 'a'}, {'host': 'far'}]))
        tally = addresses.Tally(cloud := inventory.Inventory(self.api))
        for each in cloud.read('ports'):
            tally.look_at(each)
        self.auditor = placement.Audit(
            login, drivers.Hosts([ovs('p'), ovs('p', host='gateway')]))
        return self.auditor.find(tally)

    @ddt.data(('', 3), ('network:router_interface', 3), ('compute:nova', 2),
              ('network:dhcp', 2), ('network:distributed', 2))
    @ddt.unpack
    def test_which_ports_are_reserved(self, owner, reserved):
        ports = [port(address='10.0.0.5', device_owner=owner)]
        self.assertEqual([], self.audit((9, reserved), ports=ports))
        [wrong] = self.audit((9, reserved + 1), ports=ports)
        self.assertEqual(f'total 9, reserved {reserved + 1}; should have '
                         f'total 9, reserved {reserved}', wrong.detail)
        [command] = wrong.commands
        self.assertIn(f':total=9 --resource=IPV4_ADDRESS:reserved={reserved} ',
                      command)

    def test_subnets_of_a_segment_add_up(self):
        self.assertEqual([], self.audit(
            (18, 4), subnets=[ROUTED, {**ROUTED, 'id': key(4)}]))

    def test_provider_with_no_inventory_gets_its_hosts_too(self):
        [found] = self.audit(None, [{**AGGREGATE, 'hosts': []}])
        add_host, recount = found.commands
        self.assertEqual(f"openstack aggregate add host -- '{NAME}' a",
                         add_host)
        self.assertIn(f'inventory set --amend {P["id"]} ', recount)

    def test_segment_of_which_nothing_is_published(self):
        [found] = self.audit(None, [], provider='another')
        self.assertEqual(
            'no resource provider; should have total 9, reserved 2',
            found.detail)
        self.assertIn(f'provider create --uuid {P["id"]} ', found.commands[0])

    def test_orphans_do_not_hide_each_other(self):
        orphans = [{**AGGREGATE, 'name': f'Neutron segment id {key(number)}'}
                   for number in (7, 8)]
        self.assertEqual(
            [(key(7), 'its aggregate'), (key(8), 'its aggregate')],
            [(each.id, each.detail)
             for each in self.audit((9, 2), [AGGREGATE, *orphans])])

    def test_full_segment_keeps_one_address_unreserved(self):
        self.assertEqual([], self.audit((9, 8), ports=[
            port(address='10.0.0.5', id=key(20 + each)) for each in range(8)]))

    def test_renamed_aggregate_is_left_alone(self):
        self.assertEqual([], self.audit((9, 2), [{**AGGREGATE, 'name': 'x'}]))

    def test_only_compute_hosts_that_reach_it_join_a_new_aggregate(self):
        [found] = self.audit((9, 2), aggregates=[])
        self.assertEqual('in no aggregate', found.detail)
        self.assertEqual(
            [f"openstack aggregate add host -- '{NAME}' a"],
            [each for each in found.commands if ' add host' in each])

    @ddt.data([], [{**ROUTED, 'ip_version': 6}],
              [{**ROUTED, 'allocation_pools': []}])
    def test_orphan(self, subnets):
        [found] = self.audit((9, 2), subnets=subnets)
        self.assertEqual(
            ['openstack aggregate remove host -- 4 a',
             'openstack aggregate delete 4',
             f'openstack resource provider delete {P["id"]}'], found.commands)

    def test_what_neutron_did_not_name_is_no_orphan(self):
        self.assertEqual([], self.audit(
            (9, 2), [{**AGGREGATE, 'name': 'Neutron segment id of mine'}], [],
            provider='compute-1'))

    def test_segment_that_changes_is_not_judged(self):
        read = placement.nova.read

        def change_and_read(*args):
            if len(args) > 2:
                self.api.lists['ports'] = [port(address='10.0.0.5')]
            return read(*args)

        self.patch(placement.nova, 'read', change_and_read)
        self.assertEqual([], self.audit((9, 7)))
        self.assertIn('it is changing', self.auditor.not_read[0])

    @ddt.data((exceptions.EndpointNotFound, 'catalog lacks'),
              (exceptions.Forbidden, 'may not read'),
              (exceptions.ConnectFailure, 'a request failed'))
    @ddt.unpack
    def test_says_that_it_did_not_look(self, error, why):
        self.assertEqual([], self.audit(
            None, failure=mock.Mock(get=mock.Mock(side_effect=error))))
        [said] = self.auditor.not_read
        self.assertIn(why, said)
