import os
import subprocess
import sys
import time

import psutil

from neutron_segdel.lab.processes import fork_server
from tests import base


class ForkServerTest(base.TestCase):
    def setUp(self):
        super().setUp()
        (self.tmp / 'library.py').write_text('import os; PID = os.getpid()')
        self.socket = self.tmp / 'socket'
        self.server = subprocess.Popen(
            [sys.executable, fork_server.__file__, 'serve', self.socket,
             'plain', 'absent', 'library'], env={'PYTHONPATH': self.tmp})
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)
        deadline = time.monotonic() + 60
        while not self.socket.exists():
            self.assertLess(time.monotonic(), deadline, 'no socket')
            time.sleep(0.02)

    def command(self, text):
        program = self.tmp / 'program'
        program.write_text(f'import library, os, sys, time\n{text}')
        return [sys.executable, fork_server.__file__, 'run', self.socket,
                program, 'a b']

    def test_program_is_the_callers_and_shares_the_import(self):
        said = self.call(*self.command(
            'print(library.PID, sys.argv[1:], os.environ["A"]); sys.exit(7)'),
            status=7, env={**os.environ, 'A': 'mine'}).stdout
        self.assertEqual(f"{self.server.pid} ['a b'] mine\n", said)

    def test_signal_is_a_failure(self):
        self.call(*self.command('os.kill(os.getpid(), 9)'), status=137)

    def test_program_ends_with_its_caller(self):
        with subprocess.Popen(
                self.command('print(os.getpid(), flush=True); time.sleep(99)'),
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as caller:
            program = psutil.Process(int(caller.stdout.readline()))
            caller.kill()
            # The pipe closes when its last writer has gone.
            self.assertEqual(b'', caller.communicate(timeout=60)[0])
        self.assertNotEqual(caller.pid, program.pid)
