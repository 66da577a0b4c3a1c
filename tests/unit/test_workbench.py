"""What a developer gives a lab, and what it tells them."""

import argparse
import errno
import io
import subprocess
import sys
from unittest import mock

import ddt
import fixtures

from neutron_segdel import cli
from neutron_segdel.console import errors
from neutron_segdel.lab import spec
from neutron_segdel.lab import tracebacks
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.processes import attach
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tools import pypi_trees

REQUEST, OTHER = (f'req-{digit * 8}-0000-4000-8000-000000000000'
                  for digit in '12')


@ddt.ddt
class SettingsTest(base.TestCase):
    def read(self, content):
        (self.tmp / 'mine.conf').write_bytes(content)
        return user_settings.read(self.tmp / 'mine.conf')

    def test_as_windows_saves_it(self):
        self.assertEqual('[DEFAULT]\ndebug = true\n', self.read(
            b'\xef\xbb\xbf[DEFAULT]\r\ndebug = true\r\n'))

    @ddt.data((b'debug = true\n', 'line 1'),
              (b'[DEFAULT]\ndebug\n', 'line 2'),
              (b'[DEFAULT]\n  debug = true\n', 'line 2'),
              ('[DEFAULT]\n'.encode('utf-16'), 'not UTF-8'))
    @ddt.unpack
    def test_bad_file_is_named(self, content, words):
        said = str(self.assertRaises(errors.SegdelError, self.read, content))
        self.assertIn('mine.conf', said)
        self.assertIn(words, said)

    def test_file_that_a_lab_cannot_see(self):
        self.assertIn('cannot see', str(self.assertRaises(
            errors.SegdelError, user_settings.check, ['/dev/null'])))


class TracebacksTest(base.TestCase):
    def logged(self, request, headline, *files, level='ERROR'):
        prefix = f'2026-01-02 03:04:05.678 9 {level} neutron.api'
        lines = [f'[None {request} user project - - default default] '
                 f'{headline}']
        if files:
            lines += [tracebacks.START,
                      *(line for file in files for line in (
                          f'  File "{file}", line 7, in f', '    code()')),
                      'AttributeError: elevatd']
        return ''.join(f'{prefix} {line}\n' for line in lines)

    def logs(self, text, state='as-is'):
        self.tree = pypi_trees.fetch(NEWEST)
        (self.tmp / 'neutron.log').write_text(text)
        return tracebacks.Logs(spec.Spec(tree=str(self.tree), state=state),
                               self.tmp)

    def test_only_that_requests_error_with_the_users_own_path(self):
        own = '/run/segdel/tree/neutron/a.py'
        logs = self.logs(
            self.logged(REQUEST, 'fine', level='INFO') +
            self.logged(OTHER, 'elsewhere', '/lib/other.py') +
            self.logged(REQUEST, 'callback failed', '/lib/web.py', own) +
            self.logged(REQUEST, 'delete failed', own))
        self.assertEqual(
            f'In neutron.log: callback failed\n{tracebacks.START}\n  ...\n'
            f'  File "{self.tree}/neutron/a.py", line 7, in f\n    code()\n'
            'AttributeError: elevatd', logs.of_requests(f'[{REQUEST}] -> 500'))
        self.assertRegex(logs.others(), r'^In neutron.log: elsewhere\n(.*\n)'
                                        r'{3}AttributeError: elevatd$')

    def test_lines_of_a_patched_copy_are_not_the_users(self):
        logs = self.logs(self.logged(
            REQUEST, 'failed', '/run/segdel/tree/neutron/a.py'), 'patched')
        self.assertIn('File "neutron/a.py"', logs.of_requests(REQUEST))

    def test_first_of_a_chain_of_causes(self):
        cause = self.logged(REQUEST, 'failed', '/first.py')
        effect = self.logged(REQUEST, '', '/second.py').partition('\n')[2]
        said = self.logs(f'{cause}The above exception was the direct cause of '
                         f'the following exception:\n{effect}').others()
        self.assertEqual((True, False), ('first' in said, 'second' in said))

    def test_traceback_of_an_import(self):
        self.assertIn('line 3, in <module>\n    x.y\nNameError: x', self.logs(
            f'{tracebacks.START}\n  File "b.py", line 3, in <module>\n'
            '    x.y\nNameError: x\nWorker failed to boot.\n').others())


@ddt.ddt
class MachineTest(base.TestCase):
    def run_with(self, pythons, *argv):
        def find(versions, needed_by='this'):
            if not set(versions) & set(pythons):
                raise environments.MissingPython(versions, needed_by)

        self.useFixture(fixtures.EnvironmentVariable(
            'SEGDEL_CACHE_DIR', str(self.tmp)))
        self.patch(environments, 'find_python', find)
        self.patch(launcher.os, 'geteuid', lambda: 0)
        self.patch(launcher.shutil, 'which', lambda *args, **kwargs: 'found')
        self.patch(launcher, 'UNSHARE', ('true',))
        self.patch(launcher, 'run', mock.Mock(return_value=0))
        self.patch(cli.signal, 'signal', mock.Mock())
        for stream in ('stdout', 'stderr'):
            self.patch(sys, stream, io.StringIO())
        status = cli.main(list(argv))
        return status, {call.args[0].version
                        for call in launcher.run.call_args_list}

    @ddt.data('lab', 'prove')
    def test_newest_release_stands_in_for_the_default(self, command):
        self.assertEqual({NEWEST}, self.run_with(['3.13'], command)[1])
        self.assertEqual(1, sys.stderr.getvalue().count('Python 3.8'))

    def test_default_where_its_python_is(self):
        self.assertEqual((0, {'16.0.0'}),
                         self.run_with(['3.8', '3.11'], 'lab'))

    @ddt.data((['3.13'], '--neutron=16.0.0', '16.0.0 needs Python 3.8'),
              (['3.13'], '--all', 'needs Python 3.7'),
              (['3.8'], '--rounds=1', 'keystone-30.0.0 needs Python 3.11'),
              ([], '--rounds=1', f'neutron-{NEWEST} needs Python 3.11'))
    @ddt.unpack
    def test_missing_python_is_one_line(self, pythons, flag, words):
        self.assertEqual((2, set()), self.run_with(pythons, 'prove', flag))
        self.assertEqual('', sys.stdout.getvalue())
        [line] = sys.stderr.getvalue().splitlines()
        self.assertIn(words, line)

    def test_full_disk_is_not_blamed_on_pypi(self):
        self.patch(subprocess, 'run', mock.Mock(return_value=mock.Mock(
            returncode=1, stderr='No space left on device (os error 28)')))
        error = self.assertRaises(OSError, environments.find_python, ('3.8',))
        self.assertEqual(errno.ENOSPC, error.errno)
        self.assertRegex(errors.describe(error), '^the disk .* is full; free')

    def test_full_disk_while_installing_segdel(self):
        (self.tmp / 'log').write_text('[Errno 28] No space left on device')
        self.assertIn('the disk is full', self.call(
            'bash', '-c', 'source "$0"; fail_install "$1" PyPI',
            base.CHECKOUT / 'tools/setup.sh', self.tmp / 'log',
            status=2).stderr)


@ddt.ddt
class AttachTest(base.TestCase):
    LABS = [attach.Running(pid, None, spec.Spec(), None) for pid in (7, 8)]

    def test_takes_the_only_lab_or_the_named_one(self):
        self.assertEqual([7, 8], [attach.choose(self.LABS[:1], None).pid,
                                  attach.choose(self.LABS, 8).pid])

    @ddt.data(([], None, 'no lab is running'),
              (LABS, None, 'several labs are running; choose one:\n  --lab 7'),
              (LABS[:1], 9, 'process 9 has no lab'))
    @ddt.unpack
    def test_refusal(self, labs, pid, words):
        self.assertIn(words, str(self.assertRaises(
            errors.SegdelError, attach.choose, labs, pid)))

    def test_needs_root(self):
        self.patch(attach.os, 'geteuid', lambda: 1000)
        self.assertIn('sudo', str(self.assertRaises(
            errors.SegdelError, attach.run, argparse.Namespace())))
