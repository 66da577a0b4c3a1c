"""Trees that an earlier release, or a package manager, has had a hand in."""

import hashlib
import shutil

import ddt

from neutron_segdel.patch import applier
from neutron_segdel.patch import families
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from tests import base

FORMAT_1 = series.RELEASED / '1'
FORMAT_2 = series.RELEASED / '2'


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
            self.assertNotIn('upgrades', self.said('status', copy))

    def test_released_texts_are_frozen(self):
        self.assertEqual({
            '1/epoxy': 'b34abcd408e3',
            '1/stein': '4d6b9c40d19a',
            '1/train': 'b2876be147a5',
            '1/unfix': '29c4325dda8a',
            '2/dhcp-22': '92267097a8a9',
            '2/dhcp-23': 'ac36888f6a45',
            '2/dhcp-24': '615e5ddf4108',
            '2/dhcp-28': 'd0af72518352',
            '2/early-train': '0a94c22fc7a3',
            '2/epoxy': 'c8a89ff4eb14',
            '2/stein': '764fbbcf456b',
            '2/train': 'eeeef87f3c37',
            '2/unfix': '29c4325dda8a',
        }, {
            f'{path.parent.name}/{path.stem}':
                hashlib.sha256(path.read_bytes()).hexdigest()[:12]
            for path in series.RELEASED.glob('*/*.diff')})

    def test_format_3_is_frozen(self):
        """Before editing a file that it names, give it a copy of its own."""
        self.assertEqual('551a403ad86f', hashlib.sha256(b''.join(
            path.read_bytes() for each in ranges.ALL for topic in topics.ALL
            for path in series.queued(each, topic, 3).paths)).hexdigest()[:12])

    @ddt.data(*ranges.BY_NAME)
    def test_format_3(self, name):
        version = ranges.BY_NAME[name].base
        tree = self.checkout(version)
        self.gnu_patch(tree, *series.listed(series.RELEASED / '3' / name))
        self.assertRegex(self.said('status', tree),
                         '^patched: .*\n.*"apply" upgrades')
        self.assert_reverts_and_upgrades(tree, version)

    @ddt.data(
        ('14.4.2', '1', 'stein'), ('15.0.2', '1', 'stein'),
        ('16.0.0', '1', 'train'), ('25.2.3', '1', 'train'),
        ('29.0.0', '1', 'train'), ('29.0.0', '1', 'epoxy'),
        ('14.4.2', '2', 'stein'), ('15.0.2', '2', 'early-train'),
        ('16.0.0', '2', 'train'), ('21.2.1', '2', 'train'),
        ('22.0.2', '2', 'epoxy dhcp-22'), ('23.1.0', '2', 'epoxy dhcp-23'),
        ('24.2.2', '2', 'epoxy dhcp-24'), ('25.2.3', '2', 'epoxy dhcp-24'),
        ('26.0.3', '2', 'epoxy dhcp-24'), ('29.0.0', '2', 'train dhcp-28'),
        ('29.0.0', '2', 'epoxy dhcp-28'))
    @ddt.unpack
    def test_earlier_text(self, version, number, names):
        tree = self.checkout(version)
        self.gnu_patch(tree, *(series.RELEASED / number / f'{name}.diff'
                               for name in names.split()))
        self.assertRegex(
            self.said('status', tree),
            f'^patched: has the {names.split()[0]} .*\n.*"apply" upgrades')
        self.assert_reverts_and_upgrades(tree, version)

    @ddt.data(FORMAT_1, FORMAT_2)
    def test_earlier_unfix(self, folder):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, folder / 'unfix.diff')
        self.assertRegex(self.said('status', tree), '^unfixed: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    @ddt.data(1, 4, 13, 18, 28, 31)
    def test_first_commits_of_the_queue(self, count):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, *series.patch_files(ranges.MASTER)[:count])
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    @ddt.data(('16.0.0', '25.2.3'), ('23.1.0', '29.0.0'))
    @ddt.unpack
    def test_package_upgrade_leaves_another_ranges_files(self, old, new):
        tree = self.neutron_tree(old, 'tree')
        applier.set_state(tree, applier.PATCHED)
        self.neutron_tree(new, 'tree')
        (tree / 'releasenotes/notes').mkdir(parents=True)
        self.assertRegex(self.said('status', tree), '^stock: ')
        self.said('apply', tree)
        wanted = base.snapshot(self.checkout(new, 'new', applier.PATCHED))
        upgraded = base.snapshot(tree)
        self.assertEqual(wanted, {path: upgraded[path] for path in wanted})

    @ddt.data(families.SLAAC_FILE, families.GUARD_FILE,
              'neutron/services/segments/safe_delete.py')
    def test_one_file_restored(self, path):
        tree = self.checkout('16.0.0', state=applier.PATCHED)
        original = self.neutron_tree('16.0.0') / path
        (tree / path).unlink()
        if original.exists():
            shutil.copy(original, tree / path)
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '16.0.0')

    @ddt.data(FORMAT_1, FORMAT_2)
    def test_diff_of_an_older_family(self, folder):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, folder / 'stein.diff')
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    @ddt.data('epoxy', 'dhcp-28')
    def test_one_diff_of_the_series(self, name):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, FORMAT_2 / f'{name}.diff')
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    def test_edited_dhcp_code_does_not_strand_a_patched_tree(self):
        tree = self.checkout('29.0.0')
        agent = tree / 'neutron/agent/dhcp/agent.py'
        agent.write_text(agent.read_text().replace('old_cidrs', 'cidrs'))
        edited = base.snapshot(tree)
        self.gnu_patch(tree, FORMAT_1 / 'epoxy.diff')
        self.assertRegex(self.said('apply', tree),
                         '^patched: .*\nThe topic dhcp is left out')
        self.said('revert', tree)
        self.assertEqual(edited, base.snapshot(tree))

    def test_tests_installed_later(self):
        tree = self.checkout('29.0.0')
        (tree / 'neutron/tests').rename(self.tmp / 'later')
        self.said('apply', tree)
        (self.tmp / 'later').rename(tree / 'neutron/tests')
        self.assertEqual('patched: has the epoxy diff\n',
                         self.said('status', tree))
        self.assert_reverts_and_upgrades(tree, '29.0.0')
        self.assertFalse((self.tmp / 'revert/neutron/tests/unit/services/'
                          'segments').exists())

    def test_unpacked_package(self):
        tree = self.neutron_tree('16.0.0', 'usr/lib/python3/dist-packages')
        self.said('apply', self.tmp)
        self.assertEqual(applier.PATCHED, applier.status(tree).state)

        other = self.neutron_tree('16.0.0', 'lib/python3.8/site-packages')
        said = self.segdel('patch', 'revert', self.tmp, status=2).stderr
        self.assertIn(f'name one of {other}, {tree}', said)

    def test_dry_run_lists_what_would_change(self):
        tree = self.checkout('29.0.0')
        before = base.snapshot(tree)
        listed = self.said('apply', '--dry-run', tree).splitlines()[1:]
        self.assertEqual(before, base.snapshot(tree))
        self.said('apply', tree)
        self.assertEqual(
            [f'Would {"change" if path in before else "add"} {tree / path}'
             for path, file in sorted(base.snapshot(tree).items())
             if before.get(path) != file], listed)
        self.assertIn('Would remove', self.said('revert', '--dry-run', tree))
