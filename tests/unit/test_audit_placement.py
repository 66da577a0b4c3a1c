"""Answers of Nova and Placement that no lab gives, through stand-ins."""

import types
from unittest import mock

import ddt
from keystoneauth1 import exceptions

from neutron_segdel.audit import kinds
from neutron_segdel.audit import search
from tests import base
from tests.unit import listed_cloud
from tests.unit.listed_cloud import key
from tests.unit.test_audit import NETWORK
from tests.unit.test_audit import P
from tests.unit.test_audit import subnet
from tests.unit.test_tempest_plugin import ovs

NAME = f'Neutron segment id {P["id"]}'
OURS = {'uuid': key(9), 'name': NAME, 'hosts': ['a', 'b']}
RACK = {**OURS, 'name': 'rack-1'}
ORPHAN = {**OURS, 'name': f'Neutron segment id {key(7)}', 'hosts': None}
NODES = [{'id': f'node-{host}', 'service': {'host': host}}
         for host in ('a', 'b', 'far', 'agentless')]
IRONIC = {'id': 'node-metal', 'service': {'host': 'gateway'},
          'hypervisor_type': 'ironic'}


@ddt.ddt
class PlacementTest(base.TestCase):
    def answer(self, path, **options):
        if self.member_of is None and path.endswith('/aggregates'):
            raise exceptions.NotFound
        nodes = [*NODES, IRONIC]
        # One node a page, each with a link.
        start = 1 + next((index for index, node in enumerate(nodes)
                          if path.endswith(node['id'])), -1)
        return mock.Mock(json=lambda: {
            'aggregates': self.aggregates if 'os-' in path else self.member_of,
            'hypervisors': nodes[start:start + 1], 'hypervisors_links': [{}],
            'resource_providers': [{'uuid': f'node-{host}'}
                                   for host in self.members]})

    def audit(self, members, *aggregates, member_of=(OURS['uuid'],),
              get=None, networks=None, made_meanwhile=()):
        """With ``member_of=None``, the segment has no provider."""
        self.members, self.aggregates = members.split(), list(aggregates)
        self.member_of = None if member_of is None else list(member_of)
        api = listed_cloud.Api(
            agents=[ovs('q', host='far'), *(
                ovs('p', host=host) for host in ('a', 'b', 'gateway'))],
            networks=[{'id': NETWORK}], segments=[P], subnets=[
                subnet(number, segment_id=P['id'], ip_version=version)
                for number, version in ((2, 4), (3, 6))])
        api.list_segments = lambda **filters: {'segments': made_meanwhile}
        service = types.SimpleNamespace(get=get or self.answer)
        self.view = api.view(networks, access=True, placement=service,
                             compute=service)
        return search.confirm_in_nova(self.view, kinds.IN_NOVA,
                                      search.find(self.view, kinds.IN_NOVA))

    def setUp(self):
        super().setUp()
        self.patch(search.time, 'sleep', mock.Mock())

    @ddt.data(('a b', OURS), ('a b agentless metal', OURS), ('a b', RACK))
    @ddt.unpack
    def test_healthy(self, members, aggregate):
        self.assertEqual([], self.audit(members, aggregate))
        self.assertEqual([], self.view.not_read)

    def test_operators_aggregate_may_leave_hosts_out(self):
        self.assertEqual([], self.audit('a', RACK, {**OURS, 'uuid': key(8)}))
        self.assertRegex(self.view.not_read[0], 'lack b$')

    def test_host_that_nova_has_not_mirrored(self):
        [found] = self.audit('a', OURS)
        self.assertEqual(['nova-manage placement sync_aggregates'],
                         found.commands)

    def test_missing_provider_is_made(self):
        [found] = self.audit('', member_of=None)
        self.assertEqual('no resource provider', found.detail)
        self.assertRegex('\n'.join(found.commands), (
            '^.* provider create .*\n.* inventory set .*total=8\n'
            '.* aggregate create .*\n.* aggregate set .*\n'
            '.* add host .* a\n.* add host .* b$'))

    @ddt.data(([], 'in no aggregate'), ([key(8)], 'its aggregates lack a, b'))
    @ddt.unpack
    def test_provider_keeps_the_aggregates_that_it_has(self, theirs, detail):
        [found] = self.audit('', OURS, member_of=theirs)
        [command] = found.commands
        self.assertEqual(detail, found.detail)
        self.assertIn(' '.join(['aggregate set', P['id'], *(
            f'--aggregate={each}' for each in theirs), '--aggregate="$(']),
            command)

    @ddt.data(([key(9)], ['resource provider']), (None, []))
    @ddt.unpack
    def test_orphan_is_emptied_first(self, member_of, last):
        found = self.audit('a b', {**ORPHAN, 'hosts': ['a']},
                           member_of=member_of)[-1]
        self.assertEqual(
            ['aggregate remove', 'aggregate delete', *last],
            [' '.join(each.split()[1:3]) for each in found.commands])

    @ddt.data((ORPHAN, {'networks': [NETWORK]}),
              (ORPHAN, {'made_meanwhile': [{'id': key(7)}]}),
              ({**ORPHAN, 'name': key(7)}, {}))
    @ddt.unpack
    def test_no_orphan(self, aggregate, cloud):
        self.assertEqual([], self.audit('a b', aggregate, **cloud))

    def test_host_that_does_not_reach_the_segment_is_a_guess(self):
        [found] = self.audit('a b far', OURS)
        self.assertEqual((True, ['openstack aggregate list --long']),
                         (found.cure.guess, found.commands))

    def test_orphans_provider_in_another_aggregate_stays(self):
        [found] = self.audit('a b', ORPHAN, member_of=[key(9), key(8)])
        self.assertEqual([f"openstack aggregate delete '{ORPHAN['name']}'"],
                         found.commands)

    def test_orphan_that_someone_has_edited_is_a_guess(self):
        [found] = self.audit('a b', {**ORPHAN, 'metadata': {'zone': 'x'}})
        self.assertTrue(found.cure.guess)
        self.assertIn(' show ', *found.commands)

    def test_segment_that_changes_is_not_judged(self):
        search.time.sleep.side_effect = lambda _: self.members.clear()
        self.assertEqual([], self.audit('a', OURS))
        self.assertIn('it is changing', self.view.not_read[0])

    def test_cloud_without_placement(self):
        self.assertEqual([], self.audit('', get=mock.Mock(
            side_effect=exceptions.EndpointNotFound)))
        self.assertIn('catalog lacks', *self.view.not_read)

    @ddt.data(exceptions.Forbidden, exceptions.NotFound,
              exceptions.ConnectFailure)
    def test_failure_is_no_clean_bill(self, error):
        self.assertRaises(error, self.audit, '',
                          get=mock.Mock(side_effect=error))
