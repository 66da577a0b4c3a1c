import io
import json
import os
import pty
import subprocess
import sys
from unittest import mock

import ddt
import fixtures

from neutron_segdel import cli
from neutron_segdel.console import errors
from neutron_segdel.lab.processes import launcher
from neutron_segdel.prove import command
from neutron_segdel.prove import labs
from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import outcomes
from tests import base


def scenario(**counts):
    return results.Result('test_x', catalog.AUTO_DELETE, outcomes.HOLDS,
                          counts=counts)


class AutoDeleteCountTest(base.TestCase):
    def test_counts_rounds_and_not_log_lines(self):
        log = '\x1b[00m\n'.join(
            f'INFO Auto-deleting port {port} of segment {segment}'
            for port, segment in (('1', 'a-1'), ('2', 'a-1'), ('3', 'b-1'),
                                  ('4', 'c-1'), ('5', 'other')))
        scenarios = [
            scenario(rounds=3, refused=0,
                     deleted_segments=['a-1', 'a-2', 'b-1']),
            scenario(rounds=1, refused=1),
            scenario(deleted_segments=['c-1'])]

        labs.count_auto_deletes(scenarios, log)

        self.assertEqual([2, 0, None], [each.counts.get('auto_deleted')
                                        for each in scenarios])
        self.assertIn('subnet, then segment: the patch deleted the DHCP port '
                      'in 2 of 4 rounds', verdict.counts(scenarios))


@ddt.ddt
class CommandTest(base.TestCase):
    """With a stand-in for the lab."""

    def prove(self, run, *flags):
        self.useFixture(fixtures.EnvironmentVariable(
            'SEGDEL_CACHE_DIR', str(self.tmp)))
        self.patch(cli.signal, 'signal', mock.Mock())
        self.patch(launcher, 'check', mock.Mock())
        self.patch(launcher, 'run', run)
        for stream in ('stdout', 'stderr'):
            self.patch(sys, stream, io.StringIO())
        return cli.main(['prove', f'--json={self.tmp}/out.json', *flags])

    def lab_with(self, **outcome_by_state):
        def run(spec, command, logs):
            (logs / 'results.subunit').touch()
            self.patch(results, 'read', lambda *_: [results.Result(
                'test_x', catalog.AUTO_DELETE, outcome_by_state[spec.state],
                'its message')])
        return run

    @ddt.data(
        ('bug', 'holds', [], 0, 'Proved: '),
        ('bug', 'holds', ['--state=patched'], 0, 'Each state of'),
        ('bug', 'holds', ['--rule=auto-delete'], 0, 'Each state of'),
        ('bug', 'holds', ['--rule=subnets block'], 2, 'Not proved'),
        ('bug', 'broken', ['--bisect'], 1, 'Not proved'),
        ('holds', 'holds', [], 2, 'Not proved'),
        ('holds', 'holds', ['--bisect'], 125, 'Not proved'))
    @ddt.unpack
    def test_last_line(self, unfixed, patched, flags, status, words):
        self.assertEqual(status, self.prove(
            self.lab_with(unfixed=unfixed, patched=patched), *flags))
        self.assertIn(words, sys.stdout.getvalue().splitlines()[-1])
        self.assertEqual([bool(status)] * 2, [
            'The logs are kept' in sys.stderr.getvalue(),
            any((self.tmp / 'logs').iterdir())])

    @ddt.data((errors.SegdelError('mariadb: died'), 2), (SystemExit(143), 143))
    @ddt.unpack
    def test_green_results_of_a_lab_that_ended_early(self, end, status):
        def run(*args):
            self.lab_with(patched='holds')(*args)
            raise end

        self.assertEqual(status, self.prove(run, '--state=patched'))
        [run] = json.loads((self.tmp / 'out.json').read_text())['runs']
        self.assertEqual(2, run['exit_status'])

    def test_lab_that_does_not_start_loses_no_column(self):
        def run(spec, command, logs):
            if spec.version == '25.2.3':
                raise errors.SegdelError('rabbitmq: died')
            for name in ('results.subunit', 'tempest.conf', 'neutron.log'):
                (logs / name).touch()

        self.assertEqual(2, self.prove(run, '--all'))
        self.assertRegex(sys.stdout.getvalue(), r'auto-delete +(\| missing +)'
                         r'{4}(\| error +){3}(\| missing +){3}\|')
        runs = json.loads((self.tmp / 'out.json').read_text())['runs']
        self.assertEqual(3, [run['error'] for run in runs].count(
            'rabbitmq: died'))
        self.assertIn('rabbitmq: died', sys.stderr.getvalue())

    def test_unexpected_exception_is_no_verdict(self):
        self.assertEqual(2, self.prove(mock.Mock(side_effect=KeyError('x'))))
        self.assertIn('unexpected KeyError', sys.stderr.getvalue())

    def test_flags_reach_the_lab(self):
        run = mock.Mock()
        self.prove(run, '--timeout=300', '--neutron=25.2.3', '--rounds=7',
                   '--rule=bind race')
        spec = run.call_args.args[0]
        self.assertEqual((300, '25.2.3', '7'), (
            spec.timeout, spec.version, spec.tempest_options['rounds']))
        self.assertRegex(sys.stdout.getvalue(),
                         r'named blockers +\| not checked.*\n.*race +\| error')

    def test_no_unshare(self):
        said = self.segdel('prove', status=2, env={'PATH': str(self.tmp)})
        self.assertRegex(said.stderr, r'^segdel: .*(util-linux|sudo).*\n$')

    def test_version(self):
        self.assertRegex(self.segdel('--version').stdout, r'^segdel \d+\.\d')

    def test_bar_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        subprocess.run(
            [sys.executable, '-c',
             'from neutron_segdel.verdicts import scoreboard\n'
             'with scoreboard.showing(4) as show: show("test_a", "holds")'],
            stderr=terminal, env={'TERM': 'xterm', 'LANG': 'C.UTF-8'})
        os.close(terminal)
        shown = os.read(screen, 65536).decode()
        for words in ('test_a: holds (3 to go)', '1/4', '\u2501'):
            self.assertIn(words, shown)


class PartOfAProofTest(base.TestCase):
    def test_states_and_rules_as_people_type_them(self):
        planned = command.plan(cli.parse([
            'prove', '--state=as-is', '--state=stock', '--rule', 'vlan-race',
            '--rule', 'Auto Delete']))
        self.assertEqual(
            [(state, 'VLAN race,auto-delete') for state in ('as-is', 'stock')],
            [(each.state, each.tempest_options['rules']) for each in planned])

    def test_as_is_requires_the_upstream_rules_or_the_named(self):
        found = [results.Result('test_bind_race', 'bind race', 'broken')]
        self.assertEqual(0, verdict.exit_status(found, 'as-is'))
        self.assertEqual(1, verdict.exit_status(found, 'as-is', ['bind race']))
        self.assertEqual(0, verdict.exit_status(found, 'stock', ['bind race']))
