"""What check says of its results, and what its clean-up may delete."""

import argparse
import io
from unittest import mock

import ddt
import fixtures
from tempest.lib import exceptions

from neutron_segdel.check import command
from neutron_segdel.check import heartbeat
from neutron_segdel.check import servers
from neutron_segdel.check import survey
from neutron_segdel.console import errors
from neutron_segdel.verdicts import results
from neutron_segdel_tempest import catalog
from tests import base
from tests.unit import test_check

STOCK = servers.Census(from_stock=60)
PATCHED = servers.Census(from_patched=60)
MIXED = servers.Census(9, 1)
DEAD, ALIVE = 'segdel-check-0000dead', 'segdel-check-000a11fe'


class OutputTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.output = io.StringIO()
        for stream in ('sys.stdout', 'sys.stderr'):
            self.useFixture(fixtures.MonkeyPatch(stream, self.output))


@ddt.ddt
class ReportTest(OutputTest):
    def report(self, rule=catalog.AUTO_DELETE, outcome='holds', status=0,
               strict=False, backend='agents', **more):
        args = argparse.Namespace(strict=strict, document={})
        self.assertEqual(status, command.report(
            args, [results.Result('test_it', rule, outcome, 'the reason')],
            survey.Layout('physnet0', 1, backend), **more))
        self.said = self.output.getvalue()
        return args.document

    @ddt.data(
        ('auto-delete', 'holds', 0, 'nothing'),
        ('routed DHCP', 'n/a', 0, 'nothing'),
        ('auto-delete', 'missing', 2, 'not all of it ran'),
        ('auto-delete', 'error', 2, 'mend the error'),
        ('auto-delete', 'bug', 1, 'controller, or upgrade to Train 15.2.0'),
        ('routed DHCP', 'broken', 1, 'controller and DHCP host'),
        ('bind race', 'broken', 1, 'upgrading does not mend it'),
        ('subnets block', 'broken', 1, 'look for local changes'))
    @ddt.unpack
    def test_advice(self, rule, outcome, status, advice):
        self.assertIn(advice,
                      self.report(rule, outcome, status)['advice'][rule])
        self.assertRegex(self.said, rf'{rule} +\| {outcome} +\| .*{advice}')
        self.assertEqual(outcome != 'holds', 'the reason' in self.said)

    @ddt.data(('holds', 2), ('bug', 1))
    @ddt.unpack
    def test_what_is_left_behind_is_no_success(self, outcome, status):
        self.report(outcome=outcome, status=status, left_behind=['network a'])
        self.assertIn('Left behind: network a.', self.said)

    @ddt.data((STOCK, 'none', True), (MIXED, 'some', True),
              (servers.Census(9, 1, 'cut off'), 'some', True),
              (PATCHED, 'all', False), (servers.NOT_ASKED, 'unknown', False),
              (servers.Census(9, 0, 'cut off'), 'unknown', False))
    @ddt.unpack
    def test_only_a_stock_answer_reads_not_patched(self, census, word, stock):
        document = self.report(census=census)
        self.assertEqual(word, document['servers_patched'])
        self.assertIn(f'\nServers patched: {word}', self.said)
        self.assertRegex(self.said, r'bind race +\| ' + (
            'not patched .*segdel audit' if stock else 'not checked .*strict'))
        self.assertIn('segdel audit',
                      document['not_checked'][catalog.INVENTORY]['how'])
        self.assertEqual(
            [stock, stock, word == 'all'],
            [words in self.said for words in (
                'So this cloud has', 'restart its', 'patched: all;')])
        if word == 'unknown':
            self.assertIn(census.problem, self.said)

    @ddt.data((False, 'agents', True), (True, 'agents', False),
              (False, 'ovn', False))
    @ddt.unpack
    def test_scenario_left_out(self, strict, backend, is_named):
        self.report(strict=strict, backend=backend)
        self.assertIn(f'Backend: {backend}', self.said)
        self.assertEqual(is_named, 'Left out without --strict' in self.said)


@ddt.ddt
class CleanUpTest(OutputTest):
    def clean_up(self, names, scopes=(), answer='', **flags):
        self.api = mock.Mock()
        self.api.list_networks.return_value = {
            'networks': [{'id': name, 'name': name} for name in names]}
        self.api.list_ports.return_value = {'ports': [
            {'id': 'ours', 'device_owner': ''},
            {'id': 'a server', 'device_owner': 'compute:nova'}]}
        self.patch(heartbeat, 'listen', lambda _: ({ALIVE}, list(scopes)))
        self.useFixture(fixtures.MonkeyPatch('sys.stdin', io.StringIO(answer)))
        return command.clean_up(
            argparse.Namespace(**{'dry_run': False, 'yes': False, **flags}),
            mock.Mock(api=self.api, project_filter={}))

    def deleted(self):
        return [args[0] for name, args, _ in self.api.method_calls
                if name.startswith('delete')]

    @ddt.data({'yes': True}, {'answer': ' Y\n'})
    @ddt.unpack
    def test_only_what_a_dead_run_made(self, **consent):
        self.assertEqual(0, self.clean_up(
            [f'{DEAD}-segdel-0', f'{ALIVE}-segdel-0', f'{DEAD}-mine', None],
            [{'id': 'scope', 'name': f'{DEAD}-beat-3'}], **consent))
        self.assertEqual(['ours', f'{DEAD}-segdel-0', '/address-scopes/scope'],
                         self.deleted())
        self.assertIn(f'Leaving {ALIVE}-*', self.output.getvalue())

    def test_dry_run(self):
        self.clean_up([f'{DEAD}-segdel-0'], dry_run=True)
        self.assertIn(f'delete:\n- {DEAD}-segdel-0', self.output.getvalue())
        self.assertEqual([], self.deleted())

    def test_no_consent(self):
        self.assertRaises(errors.SegdelError, self.clean_up,
                          [f'{DEAD}-segdel-0'], answer='n\n')
        self.assertEqual([], self.deleted())

    def test_nothing_to_remove_needs_no_consent(self):
        self.clean_up(['mine'])
        self.assertIn('no killed run has left', self.output.getvalue())


@ddt.ddt
class CensusTest(base.TestCase):
    @ddt.data(
        ('all', 'SegmentInUse', f'{servers.REFUSAL}1 port(s): a'),
        ('none', 'SegmentInUse', f'{servers.REFUSAL}1 port(s)'),
        ('none', 'SegmentInUse', f'{servers.REFUSAL}port(s) a'),
        ('unknown', 'SegmentInUse', 'The segment is still associated with'),
        ('unknown', 'Other', f'{servers.REFUSAL}1 port(s): a'))
    @ddt.unpack
    def test_what_a_refusal_shows(self, word, kind, message):
        self.assertEqual(word, self.ask(kind, message, lambda: False).patched)
        self.login.api.create_port.assert_called_once_with(
            network_id='n', **{'binding:host_id': 'a'})

    @ddt.data([True], [False, True])
    def test_interrupted_questions_do_not_speak_for_all(self, stops):
        census = self.ask('SegmentInUse', f'{servers.REFUSAL}1 port(s): a',
                          mock.Mock(side_effect=stops))
        self.assertEqual(('unknown', len(stops) - 1),
                         (census.patched, census.from_patched))

    def ask(self, kind, message, should_stop):
        self.login = test_check.cloud([test_check.DHCP, test_check.ovs('p')])
        api = self.login.api
        api.create_network.return_value = {'network': {'id': 'n'}}
        api.list_segments.return_value = {'segments': [{'id': 's'}]}
        api.delete_segment.side_effect = exceptions.Conflict(
            {'type': kind, 'message': message}, resp={'status': '409'})
        return servers.ask(self.login, survey.Layout('p', 1), 'name',
                           should_stop)
