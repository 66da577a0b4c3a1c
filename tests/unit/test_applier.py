import errno
import os
import pathlib
import shutil
from unittest import mock

import ddt

from neutron_segdel import errors
from neutron_segdel.lab.sources import environments
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import inspection
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from tests import base

MODULE = 'neutron/services/segments/safe_delete.py'
RELEASES = [*(each.base for each in ranges.ALL), '21.2.1', '22.0.0']
if os.environ.get('SEGDEL_TEST_ALL_RELEASES'):
    RELEASES = sorted({
        *RELEASES, *(f'{series}.0.0' for series in range(14, 29)), '15.1.0',
        '15.2.0', '15.3.4', '16.1.0', '16.4.2', '17.4.1', '18.6.0', '19.7.0',
        '20.5.0', '21.2.1', '22.0.2', '22.1.0', '22.2.0', '22.2.1', '23.1.0',
        '23.2.0', '23.5.0', '24.2.2', '26.0.6', '27.0.4'})


@ddt.ddt
class ApplierTest(base.TestCase):
    def patch_command(self, action, tree, **kwargs):
        return self.segdel('patch', action, tree, **kwargs)

    def assert_refused(self, tree, *words):
        before = base.snapshot(tree)
        for action in ('status', 'apply', 'revert', 'unfix'):
            error = self.patch_command(action, tree, status=2).stderr
            for word in words:
                self.assertIn(word, error)
        self.assertEqual(before, base.snapshot(tree))

    def edit(self, path, old, new):
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def old_python(self, version):
        found = [*environments.pyenv_pythons(version),
                 shutil.which(f'python{version}')][0]
        return found or self.skipTest(f'needs Python {version}')

    @ddt.data(*RELEASES)
    def test_apply_status_revert(self, version):
        tree = self.neutron_tree(version)
        stock = base.snapshot(tree)
        self.assertIn('stock', self.patch_command('status', tree).stdout)

        said = self.patch_command('apply', tree).stdout
        self.assertIn('Restart the Neutron API', said)
        self.assertIn('undoes', said)
        self.assertIn('restart those agents' if version >= '22'
                      else 'The agents need no restart', said)
        self.assertIn('patched', self.patch_command('status', tree).stdout)
        self.assertIn('Nothing to', self.patch_command('apply', tree).stdout)
        # No import was removed that this release still uses.
        self.call(base.SCRIPTS / 'ruff', 'check', '--isolated', '--no-cache',
                  '--select=F821', tree)

        self.patch_command('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))
        self.assertIn('Nothing to', self.patch_command('revert', tree).stdout)

    @ddt.data(*RELEASES)
    def test_gnu_patch_gives_the_same_tree(self, version):
        ours = self.checkout(version, 'ours', applier.PATCHED)
        theirs = self.checkout(version, 'theirs')
        self.gnu_patch(theirs,
                       *series.patch_files(inspection.inspect(ours).range))
        self.assertEqual(base.snapshot(ours), base.snapshot(theirs))

    @ddt.data(*RELEASES)
    def test_each_hunk_fits_in_one_place_only(self, version):
        found = inspection.inspect(self.checkout(version))
        tree = found.disk
        for path in series.patch_files(found.range):
            # In Neutron's own files, line numbers differ between releases.
            tree = tree.apply([
                file._replace(hunks=[diff.Hunk(*hunk) for hunk in file.hunks])
                if 'test_' not in file.path and found.disk.read(file.path)
                else file
                for file in series.load(path)])
        self.assertEqual({}, tree.changes_from(
            applier.plan(found, applier.PATCHED).result()))

    def test_any_state_leads_to_any_other(self):
        tree = self.neutron_tree('29.0.0')
        seen = {}
        for first in applier.STATES:
            for second in applier.STATES:
                applier.set_state(tree, first)
                applier.set_state(tree, second)
                self.assertEqual(second, applier.status(tree).state)
                now = base.snapshot(tree)
                self.assertEqual(seen.setdefault(second, now), now)

    def test_unfix_on_an_affected_release_is_stock(self):
        tree = self.neutron_tree('16.0.0')
        stock = base.snapshot(tree)
        applier.set_state(tree, applier.PATCHED)
        self.assertIn('affected', self.patch_command('unfix', tree).stdout)
        self.assertEqual(stock, base.snapshot(tree))

    def test_package_without_tests(self):
        tree = self.neutron_tree('29.0.0')
        shutil.rmtree(tree / 'neutron/tests')
        applier.set_state(tree / 'neutron', applier.PATCHED)
        self.assertEqual('epoxy', applier.status(tree).family)
        self.assertFalse((tree / 'neutron/tests').exists())
        self.assertFalse((tree / 'releasenotes').exists())

    def test_reinstall_leaves_only_the_added_file(self):
        tree = self.neutron_tree('16.0.0')
        applier.set_state(tree, applier.PATCHED)
        patched = base.snapshot(tree)
        self.neutron_tree('16.0.0')
        self.assertEqual(applier.STOCK, applier.status(tree).state)
        applier.set_state(tree, applier.PATCHED)
        self.assertEqual(patched, base.snapshot(tree))

    def test_unrelated_edit_is_kept(self):
        tree = self.neutron_tree('16.0.0')
        with (tree / families.GUARD_FILE).open('ab') as file:
            file.write(b'# caf\xe9\r\n')
        stock = base.snapshot(tree)
        applier.set_state(tree, applier.PATCHED)
        applier.set_state(tree, applier.STOCK)
        self.assertEqual(stock, base.snapshot(tree))

    def test_hard_link_is_not_written_through(self):
        tree = self.neutron_tree('16.0.0')
        cached = self.tmp / 'cached'
        os.link(tree / families.GUARD_FILE, cached)
        before = cached.read_bytes()
        applier.set_state(tree, applier.PATCHED)
        self.assertEqual(before, cached.read_bytes())

    def test_failed_write_changes_nothing(self):
        tree = self.neutron_tree('29.0.0')
        before = base.snapshot(tree)
        write = pathlib.Path.write_bytes

        def full_disk(path, data):
            if 'safe_delete' in path.name:
                raise OSError(errno.ENOSPC, 'No space left on device')
            return write(path, data)

        with mock.patch.object(pathlib.Path, 'write_bytes', full_disk):
            error = self.assertRaises(errors.SegdelError, applier.set_state,
                                      tree, applier.PATCHED)
        self.assertIn('No space left', str(error))
        self.assertEqual(before, base.snapshot(tree))

    @ddt.data('16.0.0', '29.0.0')
    def test_edited_guard_is_refused(self, version):
        tree = self.neutron_tree(version)
        self.edit(tree / families.GUARD_FILE, 'still bound', 'yet bound')
        self.assert_refused(tree, families.GUARD_FILE, 'Nothing was changed')

    @ddt.data('16.0.0', '29.0.0')
    def test_edited_patch_is_refused(self, version):
        tree = self.neutron_tree(version)
        applier.set_state(tree, applier.PATCHED)
        self.edit(tree / MODULE, 'NAMED = 10', 'NAMED = 20')
        self.assert_refused(tree, f'first in {MODULE}', 'edited by hand')

    def test_edited_hook_is_named(self):
        tree = self.neutron_tree('29.0.0')
        applier.set_state(tree, applier.PATCHED)
        self.edit(tree / families.SLAAC_FILE, 'able(port)', 'able(p)')
        self.assert_refused(tree, f'first in {families.SLAAC_FILE}')

    def test_older_release_is_refused(self):
        self.assert_refused(self.neutron_tree('13.0.7'), 'older than 14.0.0')

    def test_other_folder_is_refused(self):
        self.assert_refused(self.tmp, 'name a Neutron checkout')

    def test_runs_by_path_on_bare_python_36(self):
        tree = self.neutron_tree('16.0.0')
        self.call(self.old_python('3.6'), '-S', '-E',
                  base.CHECKOUT / 'neutron_segdel/patch/__main__.py', 'apply',
                  tree, cwd='/', env={'LANG': 'C'})
        self.assertEqual(applier.PATCHED, applier.status(tree).state)

    @ddt.data('14.4.2', '15.0.2', '15.1.0')
    def test_changed_files_are_python_27(self, version):
        tree = self.checkout(version, state=applier.PATCHED)
        self.assertTrue((tree / MODULE).exists())
        self.call(self.old_python('2.7'), '-m', 'compileall', '-q', tree)

    def test_edited_import_takes_the_older_text(self):
        tree = self.neutron_tree('29.0.0')
        self.edit(tree / families.GUARD_FILE, 'import _\n', 'import _  # i\n')
        stock = base.snapshot(tree)
        applier.set_state(tree, applier.PATCHED)
        self.assertEqual((applier.PATCHED, 'train', True),
                         applier.status(tree))
        applier.set_state(tree, applier.STOCK)
        self.assertEqual(stock, base.snapshot(tree))

    def test_edited_unit_test_is_left_alone(self):
        tree = self.neutron_tree('29.0.0')
        test = tree / 'neutron/tests/unit/agent/dhcp/test_agent.py'
        self.edit(test, "id='sub0'", "id='mine'")
        stock = base.snapshot(tree)
        self.assertRegex(self.patch_command('apply', tree).stdout,
                         '^patched: .*\n.*test_agent.py is left as it is')
        self.patch_command('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))
