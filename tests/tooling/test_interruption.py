"""The applier as a process that is killed, or whose reader has gone."""

import os
import signal
import subprocess
import sys

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.tree import inspection
from tests import base
from tools import patch_texts

KILLED_AT = """\
import os, pathlib, signal, sys
from tools import patch_texts
countdown = int(sys.argv[3])
def killing(step):
    def counted(*args):
        global countdown
        countdown -= 1
        if not countdown:
            os.kill(os.getpid(), signal.SIGKILL)
        return step(*args)
    return counted
os.replace, os.fsync = killing(os.replace), killing(os.fsync)
patch_texts.write(pathlib.Path(sys.argv[1]), sys.argv[2])
"""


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
        whole = base.snapshot(self.checkout(NEWEST, 'all', states.PATCHED))
        for name, command in (
                ('installed', [base.SEGDEL, 'patch']),
                ('by path', [sys.executable,
                             base.CHECKOUT / 'neutron_segdel/patch'])):
            tree = self.checkout(NEWEST, name)
            for action in ('apply', 'status', 'export'):
                self.assertEqual((141, b''), self.unread(
                    *command, action, tree, unbuffered=unbuffered))
            self.assertEqual(whole, base.snapshot(tree))

    @ddt.data(('>&-', 2, 'closed'), ('2>&-', 0, ''),
              ('>/dev/full', 0, 'is full'), ('>/dev/full 2>&1', 0, ''),
              ('--json /dev/full', 0, 'No space'))
    @ddt.unpack
    def test_status_says_what_happened_to_the_tree(self, end, status, said):
        tree = self.checkout('16.0.0')
        self.assertIn(said, self.call(
            'sh', '-c', f'"$@" {end}', 'sh', base.SEGDEL, 'patch', 'apply',
            tree, status=status).stderr)
        self.assertEqual(states.STOCK if status else states.PATCHED,
                         inspection.of(tree).state)

    def test_export_to_a_full_disk(self):
        said = self.call(
            'sh', '-c', 'DEBEMAIL=a@example.org "$@" >/dev/full', 'sh',
            base.SEGDEL, 'patch', 'export', self.checkout('16.0.0'),
            status=2).stderr
        self.assertEqual('segdel: the disk is full; free some space\n', said)

    def test_other_commands_end_quietly_too(self):
        empty = self.tmp / 'empty'
        empty.touch()
        self.assertEqual((141, b''), self.unread(
            base.SEGDEL, 'judge', '--state=stock', '--config', empty, empty))
        self.assertEqual((141, b''), self.unread(base.SEGDEL, 'audit', '-h'))

    def test_error_that_nobody_reads_keeps_its_status(self):
        self.assertEqual((2, b''), self.unread(
            base.SEGDEL, 'patch', 'status', self.tmp, both=True))

    @ddt.data(*base.every(3, [('epoxy-31 dhcp-28', states.PATCHED),
                              ('', states.PATCHED),
                              ('epoxy-31 dhcp-28', states.STOCK)]))
    @ddt.unpack
    def test_rerun_completes_what_sigkill_left(self, diffs, state):
        wanted = {name: base.snapshot(self.checkout(NEWEST, name, name))
                  for name in (states.STOCK, states.PATCHED)}
        seen = set()
        for step in range(1, 200, 9 if base.IS_LONG else 15):
            tree = self.checkout(NEWEST, str(step))
            self.gnu_patch(tree, *map(base.archived, diffs.split()))
            status = subprocess.call([sys.executable, '-c', KILLED_AT, tree,
                                      state, str(step)])
            if not status:
                break
            self.assertEqual(-signal.SIGKILL, status)
            seen.add(inspection.of(tree).state)
            # Either way out must work.
            rerun = states.STOCK if step % 2 else states.PATCHED
            patch_texts.write(tree, rerun)
            self.assertEqual(wanted[rerun], base.snapshot(tree))
        self.assertLessEqual(3, step // 9)
        self.assertTrue(seen & {states.PARTIAL, states.OUTDATED})
