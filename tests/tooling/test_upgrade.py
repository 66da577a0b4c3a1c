"""Trees that an earlier release, or a package manager, has had a hand in."""

import json
import shutil

import ddt

from neutron_segdel.patch import states
from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from tests import base
from tools import patch_texts

# The newest that each earlier version of the patch fits.
RELEASE = '29.0.0'
EARLIER = [(name, number) for name in ranges.BY_NAME
           for number in range(len(archive.history(name)) - 1)]
LAST = list(dict(EARLIER).items())


@ddt.ddt
class UpgradeTest(base.TestCase):
    def said(self, *words, **kwargs):
        return self.segdel('patch', *words, **kwargs).stdout

    def assert_reverts_and_upgrades(self, tree, version):
        for action, state in (('revert', 'stock'), ('apply', 'patched')):
            copy = shutil.copytree(tree, self.tmp / action)
            self.said(action, copy)
            self.assertEqual(
                base.snapshot(self.checkout(version, state, state)),
                base.snapshot(copy))
            self.assertRegex(self.said('status', copy), f'^{state}: [^;]*$')

    @ddt.data(*base.sample(EARLIER, *dict.fromkeys(EARLIER[::7] + LAST)))
    @ddt.unpack
    def test_each_series_that_a_range_has_had(self, name, number):
        version = ranges.BY_NAME[name].base
        files = {series.load(path).digest: path
                 for path in series.QUEUE.parent.rglob('*.patch')}
        history = archive.history(name)
        tree = self.checkout(version)
        self.gnu_patch(tree, *(files[digest] for digest in history[number]))
        is_today = set(history[number]) <= set(history[-1])
        self.assertRegex(self.said('status', tree),
                         '^(partial|patched): ' if is_today or number > 1 and
                         self.is_as_today(tree, version) else '^outdated: ')
        self.assert_reverts_and_upgrades(tree, version)

    def is_as_today(self, tree, version):
        """Tell whether the tree's code is today's, however it was cut."""
        today = base.snapshot(self.checkout(version, 'today', states.PATCHED))
        return all(today.get(path) == file
                   for path, file in base.snapshot(tree).items()
                   if not diff.is_optional(path))

    @ddt.idata(base.every(3, [
        ('21.2.1', 'train-57'), ('25.2.3', 'train-c8'), (RELEASE, 'train-c8'),
        (RELEASE, 'stein-ef'), (RELEASE, 'stein-6f'), (RELEASE, 'dhcp-28'),
        (RELEASE, 'train-57 dhcp-28')]))
    @ddt.unpack
    def test_outdated_tree_is_told_how_to_upgrade(self, version, names):
        tree = self.checkout(version)
        self.gnu_patch(tree, *map(base.archived, names.split()))
        said = self.said('status', tree, '--json', self.tmp / 'json')
        self.assertRegex(said, f'^outdated: .*: segdel patch apply {tree}\n$')
        self.assertEqual('outdated',
                         json.loads((self.tmp / 'json').read_text())['state'])
        self.assert_reverts_and_upgrades(tree, version)

    @ddt.idata(base.sample([1, 4, 13, 17, 20, -1], 4, -1))
    def test_first_commits_of_the_queue(self, count):
        tree = self.checkout(RELEASE)
        self.gnu_patch(tree, *series.patch_files(ranges.MASTER)[:count])
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, RELEASE)

    @ddt.data(('16.0.0', '25.2.3'), ('23.1.0', RELEASE))
    @ddt.unpack
    def test_package_upgrade_leaves_another_ranges_files(self, old, new):
        tree = self.neutron_tree(old, 'tree')
        patch_texts.write(tree, states.PATCHED)
        self.neutron_tree(new, 'tree')
        (tree / 'releasenotes/notes').mkdir(parents=True)
        self.assertRegex(self.said('status', tree), '^stock: ')
        self.said('apply', tree)
        wanted = base.snapshot(self.checkout(new, 'new', states.PATCHED))
        upgraded = base.snapshot(tree)
        self.assertEqual(wanted, {path: upgraded[path] for path in wanted})

    @ddt.data(base.SEGMENTS_PLUGIN, marks.GUARD_FILE,
              'neutron/services/segments/safe_delete.py')
    def test_one_file_restored(self, path):
        tree = self.checkout('16.0.0', state=states.PATCHED)
        original = self.neutron_tree('16.0.0') / path
        (tree / path).unlink()
        if original.exists():
            shutil.copy(original, tree / path)
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '16.0.0')

    def test_edited_dhcp_code_does_not_strand_an_outdated_tree(self):
        tree = self.checkout(RELEASE)
        base.edit(tree / 'neutron/agent/dhcp/agent.py', 'old_cidrs')
        edited = base.snapshot(tree)
        self.gnu_patch(tree, base.archived('epoxy-1a'))
        self.assertRegex(self.said('status', tree),
                         '^outdated: .* --only delete .*\nThe topic dhcp')
        self.said('revert', tree)
        self.assertEqual(edited, base.snapshot(tree))

    @ddt.data('pip uninstall', 'git stash')
    def test_added_files_that_are_left(self, by):
        tree = self.neutron_tree(RELEASE)
        stock = base.snapshot(tree)
        patch_texts.write(tree, states.PATCHED)
        added = base.snapshot(tree).keys() - stock.keys()
        for path in stock:
            (tree / path).unlink()
        if by == 'git stash':
            self.neutron_tree(RELEASE)
        first, *named = self.said('status', tree).splitlines()
        self.assertRegex(first, '^stock: .*"revert" removes')
        self.assertEqual([f'Left: {tree / path}' for path in sorted(added)],
                         named)
        self.said('revert', tree)
        self.assertEqual(stock if by == 'git stash' else {},
                         base.snapshot(tree))

    def test_tests_installed_later(self):
        tree = self.checkout(RELEASE)
        (tree / 'neutron/tests').rename(self.tmp / 'later')
        self.said('apply', tree)
        (self.tmp / 'later').rename(tree / 'neutron/tests')
        self.assertRegex(self.said('status', tree), '^patched: .*\n$')
        self.assert_reverts_and_upgrades(tree, RELEASE)
        self.assertFalse((self.tmp / 'revert/neutron/tests/unit/services/'
                          'segments').exists())

    def test_unpacked_package(self):
        tree = self.neutron_tree('16.0.0', 'usr/lib/python3/dist-packages')
        self.said('apply', self.tmp)
        self.assertEqual(states.PATCHED, inspection.of(tree).state)

        other = self.neutron_tree('16.0.0', 'lib/python3.8/site-packages')
        said = self.segdel('patch', 'revert', self.tmp, status=2).stderr
        self.assertIn(f'name one of {other}, {tree}', said)

    def test_dry_run_lists_what_would_change(self):
        tree = self.checkout(RELEASE)
        before = base.snapshot(tree)
        listed = self.said('apply', '--dry-run', tree).splitlines()[1:]
        self.assertEqual(before, base.snapshot(tree))
        self.said('apply', tree)
        self.assertEqual(
            [f'Would {"change" if path in before else "add"} {tree / path}'
             for path, file in sorted(base.snapshot(tree).items())
             if before.get(path) != file], listed)
        self.assertIn('Would remove', self.said('revert', '--dry-run', tree))
