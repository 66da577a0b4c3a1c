"""The way through git by which the patch files are edited."""

import shutil
import sys

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import ranges
from tests import base

FIRST = 'queue/master/delete/remove-dhcp-ports-after-the-checks.patch'
SECOND = 'queue/master/delete/name-the-blocking-ports.patch'


@ddt.ddt
class RoundTripTest(base.TestCase):
    """On a copy of the project, as an export writes to it."""

    def setUp(self):
        super().setUp()
        self.patch = self.copy_of_project()
        self.before = base.snapshot(self.patch)
        self.environ = base.git_environment()

    def queue(self, action, name, **kwargs):
        return self.call(sys.executable, '-m', 'tools.patch_queue', action,
                         name, self.work, cwd=self.tmp, env=self.environ,
                         **kwargs)

    def git(self, *args):
        self.call('git', *args, cwd=self.work, env=self.environ)

    def import_into_repository(self, name, version=None):
        self.work = self.neutron_tree(version or ranges.BY_NAME[name].base)
        for command in ('init -q', 'add .', 'commit -qm stock'):
            self.git(*command.split())
        self.queue('import', name)

    def changed(self):
        after = base.snapshot(self.patch)
        return sorted(path for path in {*after, *self.before}
                      if after.get(path) != self.before.get(path))

    @ddt.data(*((each.name, each.base) for each in base.every(3, ranges.ALL)),
              ('15.1-21', '21.2.1'))
    @ddt.unpack
    def test_no_edit_changes_no_byte(self, name, version):
        self.import_into_repository(name, version)
        self.queue('export', name)
        self.assertEqual([], self.changed())

    def test_lost_files_are_written_as_they_were(self):
        self.import_into_repository('master')
        shutil.rmtree(self.patch / 'queue/master')
        self.queue('export', 'master')
        self.assertEqual([], [path for path in self.changed()
                              if 'dhcp' in path or path in (FIRST, SECOND)])

    def edit_commit(self, number):
        self.environ['GIT_SEQUENCE_EDITOR'] = f'sed -i {number}s/pick/edit/'
        self.git('rebase', '-i', 'queue-base')
        module = self.work / 'neutron/services/segments/safe_delete.py'
        module.write_text(module.read_text().replace(
            'MAX_PORTS_NAMED = 10', 'MAX_PORTS_NAMED = 12').replace(
            'Auto-deleting', 'Deleting'))
        self.git('commit', '--all', '--amend', '--no-edit')

    def test_one_line_of_an_early_commit(self):
        self.work = self.tmp / 'new'
        stock = base.snapshot(self.checkout(NEWEST, 'stock'))
        earlier = self.checkout(NEWEST, state=states.PATCHED)
        self.queue('import', 'master')
        self.edit_commit(1)
        self.assertIn('not finished',
                      self.queue('export', 'master', status=2).stderr)
        self.git('rebase', '--continue')
        self.queue('export', 'master')

        self.assertRegex(' '.join(self.changed()),
                         rf'^archive/delete/remove-\S+ archive/log {FIRST}$')
        self.assertRegex(self.call(sys.executable, self.patch, 'status',
                                   earlier).stdout, '^outdated: ')
        self.call(sys.executable, self.patch, 'revert', earlier)
        self.assertEqual(stock, base.snapshot(earlier))
        self.assertEqual(
            (base.CHECKOUT / 'neutron_segdel/patch' / FIRST).read_bytes()
            .replace(b'Auto-deleting port', b'Deleting port'),
            (self.patch / FIRST).read_bytes())
        tree = self.neutron_tree('25.2.3')
        self.call(sys.executable, self.patch, 'apply', tree)
        self.assertIn('"Deleting port', (
            tree / 'neutron/services/segments/safe_delete.py').read_text())

    def test_backport_stores_only_what_it_adapts(self):
        self.import_into_repository('25')
        self.edit_commit(1)
        self.git('rebase', '--continue')
        self.queue('export', '25')
        self.assertEqual(['archive/log', FIRST.replace('master', '25'),
                          'queue/25/series'], self.changed())

    def test_commit_without_a_name(self):
        self.import_into_repository('14')
        self.git('commit', '--allow-empty', '-m', 'Nameless')
        self.assertIn('"Nameless" needs one line',
                      self.queue('export', '14', status=2).stderr)
        self.assertEqual([], self.changed())
