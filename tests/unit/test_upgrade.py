"""Trees that an earlier release, or a package manager, has had a hand in."""

import hashlib
import shutil

import ddt

from neutron_segdel.patch import _series
from neutron_segdel.patch import applier
from neutron_segdel.patch import families
from tests import base

RELEASED = _series.FOLDER / 'released-1'


@ddt.ddt
class UpgradeTest(base.TestCase):
    def said(self, *words, **kwargs):
        return self.segdel('patch', *words, **kwargs).stdout

    def gnu_patch(self, tree, path):
        self.call('patch', '-p1', '--fuzz=0', '--no-backup-if-mismatch', '-i',
                  path, cwd=tree, umask=0o022)

    def checkout(self, version, name='tree', state=applier.STOCK):
        tree = self.neutron_tree(version, name)
        (tree / 'releasenotes/notes').mkdir(parents=True)
        applier.set_state(tree, state)
        return tree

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
            'epoxy': 'b34abcd408e3',
            'stein': '4d6b9c40d19a',
            'train': 'b2876be147a5',
            'unfix': '29c4325dda8a',
        }, {
            path.stem: hashlib.sha256(path.read_bytes()).hexdigest()[:12]
            for path in RELEASED.iterdir()})

    @ddt.data(('14.4.2', 'stein'), ('15.0.2', 'stein'), ('16.0.0', 'train'),
              ('25.2.3', 'train'), ('29.0.0', 'train'), ('29.0.0', 'epoxy'))
    @ddt.unpack
    def test_earlier_text(self, version, family):
        tree = self.checkout(version)
        self.gnu_patch(tree, RELEASED / f'{family}.diff')
        self.assertRegex(self.said('status', tree),
                         f'^patched: has the {family} .*\n.*"apply" upgrades')
        self.assert_reverts_and_upgrades(tree, version)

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

    @ddt.data(RELEASED, _series.FOLDER)
    def test_diff_of_an_older_family(self, folder):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, folder / 'stein.diff')
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    @ddt.data('epoxy', 'dhcp-28')
    def test_one_diff_of_the_series(self, name):
        tree = self.checkout('29.0.0')
        self.gnu_patch(tree, families.diff_path(name))
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_reverts_and_upgrades(tree, '29.0.0')

    def test_edited_dhcp_code_does_not_strand_a_patched_tree(self):
        tree = self.checkout('29.0.0')
        agent = tree / 'neutron/agent/dhcp/agent.py'
        agent.write_text(agent.read_text().replace('old_cidrs', 'cidrs'))
        edited = base.snapshot(tree)
        self.gnu_patch(tree, RELEASED / 'epoxy.diff')
        self.assertRegex(self.said('apply', tree),
                         '^patched: .*\nThe routed DHCP diff is left out')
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
