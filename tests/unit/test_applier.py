import os
import shutil

import ddt

from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import applier
from neutron_segdel.patch.tree import files as trees
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from tests import base
from tools import patch_texts

MODULE = 'neutron/services/segments/safe_delete.py'
RELEASES = base.sample(sorted({
    *(each.base for each in ranges.ALL),
    *(f'{series}.0.0' for series in range(14, 29)), '15.1.0', '15.2.0',
    '15.3.4', '16.1.0', '16.4.2', '17.4.1', '18.6.0', '19.7.0', '20.5.0',
    '21.2.1', '22.1.0', '22.2.0', '22.2.1', '23.2.0', '23.5.0', '26.0.6',
    '27.0.4'}), *(each.base for each in ranges.ALL), '21.2.1')


@ddt.ddt
class ApplierTest(base.TestCase):
    def patch_command(self, action, tree, **kwargs):
        return self.segdel('patch', action, tree, **kwargs)

    def assert_refused(self, tree, state, actions, *words):
        before = base.snapshot(tree)
        said = self.patch_command('status', tree).stdout
        self.assertRegex(said, f'^{state}: ')
        for action in actions:
            error = self.patch_command(action, tree, status=2).stderr
            self.assertIn('Nothing was changed', error)
            for word in words:
                self.assertIn(word, error)
                self.assertIn(word, said)
        self.assertEqual(before, base.snapshot(tree))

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

    @ddt.idata(base.every(4, RELEASES))
    def test_gnu_patch_gives_the_same_tree(self, version):
        ours = self.checkout(version, 'ours', states.PATCHED)
        theirs = self.checkout(version, 'theirs')
        self.gnu_patch(theirs,
                       *series.patch_files(inspection.of(ours).range))
        self.assertEqual(base.snapshot(ours), base.snapshot(theirs))

    @ddt.data(*ranges.BY_NAME)
    def test_one_edit_never_changes_the_range(self, name):
        own = ranges.BY_NAME[name]
        tree = self.checkout(own.base)
        self.assertEqual(own, inspection.of(tree).range)
        stock = trees.Tree(tree)
        for each in ranges.ALL:
            for path, line in (mark.split(': ', 1) for mark in each.marks):
                edited = stock.with_files(
                    {path: (stock.read(path) or '').replace(line, 'edit', 1)})
                self.assertEqual(own, marks.range_of(edited), line)

    def test_edit_costs_only_its_own_topic(self):
        tree = self.neutron_tree(NEWEST)
        base.edit(tree / 'neutron/agent/dhcp/agent.py', 'new_network = ',
                  'new_network  = ')
        found = inspection.of(tree)
        self.assertEqual(ranges.MASTER, found.range)
        self.assertEqual([None] * 3, [found.topics[name].misfit for name in (
            'delete', 'placement', 'ovn')])

    def test_any_state_leads_to_any_other(self):
        tree = self.neutron_tree(NEWEST)
        seen = {}
        for first in states.MADE:
            for second in states.MADE:
                patch_texts.write(tree, first)
                patch_texts.write(tree, second)
                self.assertEqual(second, inspection.of(tree).state)
                now = base.snapshot(tree)
                self.assertEqual(seen.setdefault(second, now), now)

    def test_unfix_on_an_affected_release_is_stock(self):
        tree = self.neutron_tree('16.0.0')
        stock = base.snapshot(tree)
        patch_texts.write(tree, states.PATCHED)
        self.assertIn('affected', self.patch_command('unfix', tree).stdout)
        self.assertEqual(stock, base.snapshot(tree))

    def test_package_without_tests(self):
        tree = self.neutron_tree(NEWEST)
        shutil.rmtree(tree / 'neutron/tests')
        self.assertRegex(
            self.patch_command('apply', tree / 'neutron').stdout,
            '^patched: has the topics delete, dhcp, placement, ovn, for '
            'Neutron master\nRestart')
        self.assertFalse((tree / 'neutron/tests').exists())
        self.assertFalse((tree / 'releasenotes').exists())

    def test_reinstall_leaves_only_the_added_file(self):
        tree = self.neutron_tree('16.0.0')
        patch_texts.write(tree, states.PATCHED)
        patched = base.snapshot(tree)
        self.neutron_tree('16.0.0')
        self.assertEqual(states.STOCK, inspection.of(tree).state)
        patch_texts.write(tree, states.PATCHED)
        self.assertEqual(patched, base.snapshot(tree))

    def test_unrelated_edit_is_kept(self):
        tree = self.neutron_tree('16.0.0')
        with (tree / marks.GUARD_FILE).open('ab') as file:
            file.write(b'# caf\xe9\r\n')
        stock = base.snapshot(tree)
        patch_texts.write(tree, states.PATCHED)
        patch_texts.write(tree, states.STOCK)
        self.assertEqual(stock, base.snapshot(tree))

    def test_edit_during_the_write_is_no_success(self):
        def replace(*args, real=applier.disk.replace, **kwargs):
            real(*args, **kwargs)
            base.edit(tree / MODULE, 'NAMED = 10')

        tree = self.neutron_tree('16.0.0')
        self.patch(applier.disk, 'replace', replace)
        self.assertIn('another program has changed',
                      self.patch_command('apply', tree, status=2).stderr)

    def test_hard_link_is_not_written_through(self):
        tree = self.neutron_tree('16.0.0')
        cached = self.tmp / 'cached'
        os.link(tree / marks.GUARD_FILE, cached)
        before = cached.read_bytes()
        patch_texts.write(tree, states.PATCHED)
        self.assertEqual(before, cached.read_bytes())

    @ddt.data('16.0.0', NEWEST)
    def test_edited_guard_is_refused(self, version):
        tree = self.neutron_tree(version)
        base.edit(tree / marks.GUARD_FILE, 'still bound', 'yet bound')
        self.assert_refused(tree, 'stock', ['apply', 'unfix'],
                            marks.GUARD_FILE)

    @ddt.data(('16.0.0', MODULE, 'NAMED = 10'),
              (NEWEST, MODULE, 'NAMED = 10'),
              (NEWEST, base.SEGMENTS_PLUGIN, '_PEER_CHANGE in'),
              (NEWEST, 'neutron/plugins/ml2/managers.py', 'lock_segment('))
    @ddt.unpack
    def test_edited_patch_is_refused(self, version, path, text):
        tree = self.checkout(version, state=states.PATCHED)
        base.edit(tree / path, text)
        self.assert_refused(tree, 'partial', ['apply', 'revert', 'unfix'],
                            path, 'were edited')

    @ddt.data(states.STOCK, states.PATCHED)
    def test_crlf_is_named(self, state):
        tree = self.checkout(NEWEST, state=state)
        for path in tree.rglob('*.py'):
            path.write_bytes(path.read_bytes().replace(b'\n', b'\r\n'))
        self.assert_refused(tree, '(stock|partial)', ['apply'], 'CRLF')

    def test_older_release_is_refused(self):
        self.assert_refused(self.neutron_tree('13.0.7'), 'stock',
                            ['apply', 'unfix'], 'no released one')

    def test_other_folder_is_refused(self):
        self.assertIn('name a Neutron checkout',
                      self.patch_command('status', self.tmp, status=2).stderr)

    def test_runs_by_path_on_bare_python_36(self):
        tree = self.neutron_tree('16.0.0')
        self.call(self.old_python('3.6'), '-S', '-E',
                  base.CHECKOUT / 'neutron_segdel/patch/__main__.py', 'apply',
                  tree, cwd='/', env={'LANG': 'C'})
        self.assertEqual(states.PATCHED, inspection.of(tree).state)

    @ddt.data('14.4.2', '15.0.2', '15.1.0')
    def test_changed_files_are_python_27(self, version):
        tree = self.checkout(version, state=states.PATCHED)
        self.assertTrue((tree / MODULE).exists())
        self.call(self.old_python('2.7'), '-m', 'compileall', '-q', tree)

    def test_edited_unit_test_is_left_alone(self):
        tree = self.neutron_tree(NEWEST)
        test = tree / 'neutron/tests/unit/agent/dhcp/test_agent.py'
        base.edit(test, "id='sub0'", "id='mine'")
        stock = base.snapshot(tree)
        self.assertRegex(self.patch_command('apply', tree).stdout,
                         '^patched: .*\n.*test_agent.py is left as it is')
        self.patch_command('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))
