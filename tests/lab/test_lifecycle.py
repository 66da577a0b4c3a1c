import pathlib
import re
import signal
import subprocess

import psutil

from tests import base


def host_state():
    return (pathlib.Path('/proc/self/mounts').read_text(),
            sorted(psutil.net_if_addrs()),
            sorted(pathlib.Path('/run/netns').glob('*')))


class LifecycleTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.before = host_state()

    def start(self, script):
        lab = subprocess.Popen(
            [base.SEGDEL, 'lab', '--', 'sh', '-c', script], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE)
        self.addCleanup(lab.communicate)
        self.addCleanup(lab.kill)
        return lab

    def processes_once(self, lab, stream, words):
        said = ''
        while words not in said:
            line = stream.readline()
            self.assertTrue(line, f'the lab ended after saying: {said}')
            said += line
        return psutil.Process(lab.pid).children(recursive=True)

    def assert_gone(self, processes):
        self.assertGreater(len(processes), 4)
        _, left = psutil.wait_procs(processes, timeout=30)
        self.assertEqual([], [process for process in left
                              if process.status() != psutil.STATUS_ZOMBIE])
        self.assertEqual(self.before, host_state())

    def test_two_labs_one_ends_and_one_is_killed(self):
        script = 'echo "up on $(hostname) as $OS_USERNAME"; read x; exit 7'
        labs = [self.start(script), self.start(script)]
        processes = [self.processes_once(lab, lab.stdout, 'on lab as admin')
                     for lab in labs]
        self.assertIn(f'--lab {labs[1].pid}: Neutron',
                      self.segdel('attach', status=2).stderr)
        self.assertEqual('lab\nadmin\n', self.segdel(
            'attach', f'--lab={labs[1].pid}', '--', 'sh', '-c',
            'hostname; openstack project list -f value -c Name; exit 3',
            status=3).stdout)
        labs[0].kill()
        self.assert_gone(processes[0])
        self.assertEqual('', labs[1].communicate('\n')[0])
        self.assertEqual(7, labs[1].returncode)
        self.assert_gone(processes[1])

    def test_signal_during_the_start(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            lab = self.start('true')
            processes = self.processes_once(lab, lab.stderr, 'mariadb (')
            lab.send_signal(number)
            self.assertNotIn('Traceback', lab.communicate()[1])
            self.assertIn(lab.returncode, (128 + number, -signal.SIGKILL))
            self.assert_gone(processes)

    def test_dead_service_ends_the_run(self):
        lab = self.start('true')
        processes = self.processes_once(lab, lab.stderr, 'mariadb (')
        next(p for p in processes if p.name() == 'mariadbd').kill()
        said = lab.communicate()[1]
        self.assertEqual(2, lab.returncode)
        logs = pathlib.Path(said.rpartition('kept in ')[2].strip())
        tail = re.search(r'mariadb.*Its last log lines:((?:\n  .*)+)', said)[1]
        self.assertIn(tail.replace('\n  ', '\n').strip(),
                      (logs / 'mariadb.log').read_text())
        self.assert_gone(processes)
