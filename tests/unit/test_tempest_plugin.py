import re
import types
from unittest import mock

import ddt
import fixtures
from tempest import test
from tempest.lib import exceptions

from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import calls
from neutron_segdel_tempest.common import hosts
from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.common import sweep
from neutron_segdel_tempest.services import network
from neutron_segdel_tempest.tests.scenario import base as scenarios
from tests import base
from tests.lab.inside import proxy

PACKAGE = base.CHECKOUT / 'neutron_segdel_tempest'


def agent(kind, host='a', alive=True, **configurations):
    return {'agent_type': kind, 'host': host, 'alive': alive,
            'admin_state_up': True, 'configurations': configurations}


def ovs(*physnets, **kwargs):
    return agent('Open vSwitch agent', **kwargs,
                 bridge_mappings=dict.fromkeys(physnets, 'br'))


DHCP = agent('DHCP agent')


class ConventionsTest(base.TestCase):
    def source(self):
        return ''.join(path.read_text() for path in PACKAGE.rglob('*.py'))

    def test_catalog_lists_every_scenario(self):
        self.assertEqual(sorted(catalog.SCENARIOS), sorted(
            re.findall(r'def (test_\w+)', self.source())))

    def test_scenario_that_the_catalog_lacks_says_so(self):
        class New(scenarios.SegmentTest):
            def test_new(self):
                pass

        self.patch(test.BaseTestCase, 'setUp', lambda _: None)
        self.assertRegex(
            str(self.assertRaises(report.Inconclusive, New('test_new').setUp)),
            'test_new has no rule; add it to .*catalog.py')

    def test_idempotent_ids_are_unique(self):
        ids = set(re.findall(r"idempotent_id\('(.{36})'", self.source()))
        self.assertEqual(len(catalog.SCENARIOS), len(ids))

    def test_imports_only_stable_apis(self):
        self.assertEqual([], re.findall(
            r'^from (?:neutron_segdel\b|neutronclient|tempest\.(?!lib|'
            r'test_discover)|tempest import (?!config|test$)).*',
            self.source(), re.MULTILINE))


@ddt.ddt
class LayoutTest(base.TestCase):
    def dhcp_hosts(self, agents, count=1):
        return hosts.dhcp_hosts(agents, types.SimpleNamespace(
            backend='agents', segment_physnet='p0', network_physnet='p1',
            dhcp_agents_per_network=count))

    def test_only_dhcp_hosts_and_their_switches_count(self):
        self.assertEqual(['a'], self.dhcp_hosts([
            DHCP, ovs('p0'), ovs('p0', 'p1', host='compute'),
            agent('NIC Switch agent', device_mappings={'p1': ['eth0']})]))

    @ddt.data(
        ([DHCP, ovs('p1')], 1, 'segment_physnet is p0'),
        ([DHCP, ovs('p0', alive=False)], 1, 'segment_physnet is p0'),
        ([DHCP, ovs('p0', 'p1')], 1, 'network_physnet is p1'),
        ([agent('DHCP agent', alive=False), ovs('p0')], 1, 'No DHCP agent'),
        ([DHCP, ovs('p0')], 2, 'dhcp_agents_per_network is 2'))
    @ddt.unpack
    def test_wrong_layout_names_the_setting(self, agents, count, words):
        self.assertIn(words, str(self.assertRaises(
            report.Inconclusive, self.dhcp_hosts, agents, count)))


class CallsTest(base.TestCase):
    def test_timeline_has_ids_and_gap(self):
        def refuse():
            raise exceptions.Conflict(
                {'type': 'SegmentInUse', 'message': 'still bound'},
                resp={'status': '409', 'x-openstack-request-id': 'req-2'})

        second = calls.attempt('DELETE b', refuse)
        first = calls.Call('DELETE a', 204, 'req-1', second.started - 1,
                           second.started - 0.002)
        self.assertTrue(second.is_segment_in_use)
        self.assertEqual(
            'DELETE a [req-1] -> 204\n  gap: 2.0 ms\n'
            'DELETE b [req-2] -> 409 SegmentInUse still bound',
            calls.timeline(second, first))

    def test_only_assertions_break_a_rule(self):
        self.assertEqual(
            [report.BUG, report.BROKEN, report.ERROR, report.ERROR],
            [report.classify(error) for error in (
                report.SegmentStillBound(), AssertionError(),
                exceptions.Conflict(), report.Inconclusive())])


@ddt.ddt
class SentOnceTest(base.TestCase):
    """The client that Tempest gives the scenarios."""

    @ddt.data((503, {'Retry-After': '0'}, b''),
              (413, {'Retry-After': '0'}, b'{"overLimit": {"message": ""}}'),
              None)
    def test_delete(self, answer):
        def fault(request, _):
            sent.append(request)
            if not answer:
                raise ConnectionResetError
            return answer

        sent = []
        front = self.useFixture(proxy.Proxy(fault))
        self.useFixture(fixtures.MockPatch('socketserver.BaseServer.'
                                           'handle_error'))
        auth = mock.Mock()
        auth.auth_request.return_value = front.url, {}, None
        client = network.NetworkClient(auth, 'network', None)
        call = calls.attempt('DELETE', lambda: client.delete_segment('a'))
        self.assertFalse(call.is_conclusive)
        self.assertEqual(['DELETE /'], sent)


@ddt.ddt
class SweepTest(base.TestCase):
    def play(self, turning_point, concurrent=True):
        """On a simulated clock, the delete wins if it starts early enough."""
        self.patch(sweep.time, 'sleep', lambda seconds: None)
        race = sweep.Sweep()

        def rival():
            return calls.Call('rival', 200, '', 0, 0.4)

        def delete():
            start = race.offset if concurrent else 1
            status = 204 if race.offset < turning_point else 409
            return calls.Call('delete', status, '', start, start + 0.1)

        for _ in range(20):
            race.run(rival, delete)
        return race

    @ddt.data(-0.05, 0.1, 0.35)
    def test_finds_the_turning_point(self, turning_point):
        race = self.play(turning_point)
        self.assertLess(abs(race.offset - turning_point), 0.04)
        self.assertTrue(all(race.wins.values()))

    def test_win_without_overlap_does_not_count(self):
        race = self.play(0.1, concurrent=False)
        self.assertEqual((18, {'delete': 0, 'rival': 0}),
                         (race.rounds, race.wins))
