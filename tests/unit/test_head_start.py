import subprocess
import sys

from neutron_segdel.lab.processes import head_start
from tests import base

PROGRAM = """\
import sys
import early
if __name__ == '__main__':
    print('ran', sys.argv, flush=True)
    sys.exit(7)
"""


class HeadStartTest(base.TestCase):
    def test_imports_at_once_and_runs_when_told(self):
        program, ready = self.tmp / 'program', self.tmp / 'ready'
        program.write_text(PROGRAM)
        for name in ('early', 'late'):
            (self.tmp / f'{name}.py').write_text(f'print("{name}")')
        process = subprocess.Popen(
            [sys.executable, '-u', head_start.__file__, ready, 'late', program,
             'a b'], stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)

        self.assertEqual(['early\n', 'late\n'],
                         [process.stdout.readline() for _ in range(2)])
        self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.2)
        ready.touch()

        self.assertEqual(f'ran {[str(program), "a b"]}\n',
                         process.communicate(timeout=60)[0])
        self.assertEqual(7, process.returncode)
