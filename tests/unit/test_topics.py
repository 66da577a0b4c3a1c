"""Taking part of the patch, and what programs are told."""

import json
import os
import signal
import subprocess
import sys

import ddt

from neutron_segdel.compat import families as format_2
from neutron_segdel.patch import applier
from neutron_segdel.patch import families
from neutron_segdel.patch import topics
from tests import base

AGENT = 'neutron/agent/dhcp/agent.py'
KILLED_AT = """\
import os, pathlib, signal, sys
from neutron_segdel.patch import applier
countdown = int(sys.argv[3])
def killing(step):
    def counted(*args):
        global countdown
        countdown -= 1
        if not countdown:
            os.kill(os.getpid(), signal.SIGKILL)
        return step(*args)
    return counted
pathlib.Path.replace = killing(pathlib.Path.replace)
pathlib.Path.unlink = killing(pathlib.Path.unlink)
applier.set_state(pathlib.Path(sys.argv[1]), sys.argv[2])
"""


@ddt.ddt
class TopicsTest(base.TestCase):
    def report(self, *words, **kwargs):
        self.segdel('patch', *words, '--json', self.tmp / 'json', **kwargs)
        return json.loads((self.tmp / 'json').read_text())

    def states(self, report):
        return [report['state'],
                *(topic['state'] for topic in report['topics'].values())]

    def edit(self, path, old):
        path.write_text(path.read_text().replace(old, 'edited'))

    @ddt.data(('22.0.2', 2), ('25.2.3', 4), ('29.0.0', 4))
    @ddt.unpack
    def test_topics_add_up_in_any_order(self, version, count):
        whole = base.snapshot(self.checkout(version, 'all', applier.PATCHED))
        names = topics.ALL[:count]
        for first in names:
            tree = self.checkout(version, first)
            self.assertEqual(
                ['partial', *('patched' if name == first else 'stock'
                              for name in names)],
                self.states(self.report('apply', tree, '--only', first)))
            self.assertEqual(['patched'] * (count + 1), self.states(
                self.report('apply', tree, *(f'--only={name}' for name in names
                                             if name != first))))
            self.assertEqual(whole, base.snapshot(tree))

    def test_other_topic_keeps_its_earlier_text(self):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, *map(format_2.diff_path, ('epoxy', 'dhcp-28')))
        agent = (tree / AGENT).read_bytes()
        report = self.report('apply', tree, '--only', 'delete')
        self.assertEqual(agent, (tree / AGENT).read_bytes())
        self.assertEqual([False, True, False, False], [
            topic['outdated'] for topic in report['topics'].values()])
        self.assertEqual(['servers'], report['restart'])

    def test_report_lists_what_changed(self):
        tree = self.checkout('29.0.0')
        before = base.snapshot(tree)
        foreseen = self.report('apply', '--dry-run', tree)
        report = self.report('apply', tree)
        self.assertEqual(
            [{'path': path, 'change': 'change' if path in before else 'add'}
             for path, file in sorted(base.snapshot(tree).items())
             if before.get(path) != file], report['files'])
        self.assertEqual(['servers', 'dhcp-agents'], report['restart'])
        self.assertEqual(('stock', report['files']),
                         (foreseen['state'], foreseen['files']))
        again = self.report('apply', tree)
        self.assertEqual(([], []), (again['files'], again['restart']))

    def test_topic_that_does_not_fit(self):
        tree = self.checkout('29.0.0')
        self.edit(tree / AGENT, 'old_cidrs')
        before = base.snapshot(tree)
        for action in ('apply', 'export'):
            refused = self.report(action, tree, '--only=delete', '--only=dhcp',
                                  status=2)
            self.assertEqual(2, refused['exit_status'])
            self.assertIn(AGENT, refused['error'])
        self.assertEqual(before, base.snapshot(tree))

        self.assertEqual(
            {'state': 'stock', 'outdated': False, 'fits': False,
             'misfit': AGENT}, self.report('apply', tree)['topics']['dhcp'])

    def test_dhcp_does_not_need_delete_to_fit(self):
        tree = self.checkout('29.0.0')
        self.edit(tree / families.GUARD_FILE, 'still bound')
        before = base.snapshot(tree)
        self.assertEqual(
            ['partial', 'stock', 'patched', 'stock', 'stock'],
            self.states(self.report('apply', tree, '--only=dhcp')))
        self.report('revert', tree)
        self.assertEqual(before, base.snapshot(tree))

    @ddt.data((['apply', '--only=dhcp'], 'does not have its faults'),
              (['apply', '--only=placement'], 'does not have its faults'),
              (['apply', '--only=dns'], 'invalid choice'),
              (['revert', '--only=delete'], 'goes with apply and export'),
              (['apply', '--to=folder'], 'goes with export'),
              (['apply', '--json=/absent/file'], 'give --json a file'))
    @ddt.unpack
    def test_bad_request_changes_nothing(self, words, said):
        tree = self.checkout('16.0.0')
        before = base.snapshot(tree)
        self.assertIn(said,
                      self.segdel('patch', *words, tree, status=2).stderr)
        self.assertEqual(before, base.snapshot(tree))


@ddt.ddt
class InterruptionTest(base.TestCase):
    def unread(self, *argv, unbuffered='', both=False):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run(
            argv, stdout=writer, stderr=writer if both else subprocess.PIPE,
            env={**os.environ, 'PYTHONUNBUFFERED': unbuffered,
                 'DEBEMAIL': 'test@example.org'})
        return done.returncode, done.stderr or b''

    @ddt.data('', '1')
    def test_reader_that_has_gone(self, unbuffered):
        whole = base.snapshot(self.checkout('29.0.0', 'all', applier.PATCHED))
        for name, command in (
                ('installed', [base.SEGDEL, 'patch']),
                ('by path', [sys.executable,
                             base.CHECKOUT / 'neutron_segdel/patch'])):
            tree = self.checkout('29.0.0', name)
            for action in ('apply', 'status', 'export'):
                self.assertEqual((141, b''), self.unread(
                    *command, action, tree, unbuffered=unbuffered))
            self.assertEqual(whole, base.snapshot(tree))

    def test_other_commands_end_quietly_too(self):
        empty = self.tmp / 'empty'
        empty.touch()
        self.assertEqual((141, b''), self.unread(
            base.SEGDEL, 'judge', '--state=stock', '--config', empty, empty))
        self.assertEqual((141, b''), self.unread(base.SEGDEL, 'audit', '-h'))

    def test_error_that_nobody_reads_keeps_its_status(self):
        self.assertEqual((2, b''), self.unread(
            base.SEGDEL, 'patch', 'status', self.tmp, both=True))

    @ddt.data(('', applier.PATCHED), ('epoxy dhcp-28', applier.PATCHED),
              ('epoxy dhcp-28', applier.STOCK))
    @ddt.unpack
    def test_rerun_completes_what_sigkill_left(self, diffs, state):
        wanted = {name: base.snapshot(self.checkout('29.0.0', name, name))
                  for name in (applier.STOCK, applier.PATCHED)}
        seen = set()
        for step in range(1, 100, 3):
            tree = self.checkout('29.0.0', str(step))
            self.gnu_patch(tree, *map(format_2.diff_path, diffs.split()))
            status = subprocess.call([sys.executable, '-c', KILLED_AT, tree,
                                      state, str(step)])
            if not status:
                break
            self.assertEqual(-signal.SIGKILL, status)
            seen.add(applier.status(tree).state)
            # Either way out must work.
            rerun = applier.STOCK if step % 2 else applier.PATCHED
            applier.set_state(tree, rerun)
            self.assertEqual(wanted[rerun], base.snapshot(tree))
        self.assertIn(applier.PARTIAL, seen)
