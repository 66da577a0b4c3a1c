"""The applier's laws, on generated trees and on those that once broke one."""

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from tests import base
from tests.trees import laws

AGENT = 'neutron/agent/dhcp/agent.py'
ML2_PLUGIN = 'neutron/plugins/ml2/plugin.py'


@ddt.ddt
class LawsTest(base.TestCase):
    def said(self, *words, **kwargs):
        done = self.segdel('patch', *words, **kwargs)
        return done.stdout + done.stderr

    def assert_refused(self, tree, action, words):
        before = base.snapshot(tree)
        self.assertIn(words, self.said(action, tree, status=2))
        self.assertEqual(before, base.snapshot(tree))

    @ddt.data('25.0.0.0b1', *(each.base for each in ranges.ALL))
    def test_generated_trees(self, version):
        """Run "tools/python -m tests.trees" for every release."""
        self.assertIn('held', [laws.judge(version, seed) for seed in
                               range(40 if base.IS_LONG else 4)])

    def test_edit_that_only_an_earlier_version_fits_beside(self):
        tree = self.checkout('14.4.2')
        base.edit(tree / 'neutron/plugins/ml2/db.py', 'def subscribe',
                  '# Local.\ndef subscribe')
        stock = base.snapshot(tree)
        self.gnu_patch(tree, base.archived('stein-6f'))
        self.said('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))

    def test_commit_that_removes_a_mark_of_the_range(self):
        tree = self.checkout('25.2.3')
        base.edit(tree / AGENT, 'dhcp_ready_ports_loop', 'renamed')
        stock = base.snapshot(tree)
        self.assertRegex(self.said('apply', tree), '^patched: .*ovn')
        self.assertIn('Nothing to change', self.said('apply', tree))
        self.said('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))

    def test_stock_that_has_a_line_of_an_earlier_version(self):
        tree = self.checkout('25.0.0.0b1')
        stock = base.snapshot(tree)
        self.said('apply', tree)
        self.assertIn('Nothing to change', self.said('apply', tree))
        self.said('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))

    def test_stash_that_conflicts(self):
        def git(command, status=0):
            self.call('git', *command.split(), cwd=tree, status=status,
                      env=base.git_environment())

        tree = self.checkout('28.0.2')
        for command in ('init -q', 'add .', 'commit -qm 28'):
            git(command)
        self.said('apply', tree)
        git('stash')
        self.neutron_tree('25.2.3', 'tree')
        git('commit -qam 25')
        git('stash pop', status=1)
        self.assertRegex(self.said('status', tree),
                         f'^partial: (?s:.*){AGENT} has conflict markers')
        for action in ('apply', 'revert', 'export'):
            self.assert_refused(tree, action, f'{AGENT} has conflict markers')

    @ddt.data(
        (AGENT, "'multiple_segments': True,", "'multiple_segments': True, #"),
        (AGENT, "'multiple_segments': True,", "'multiple_segments': 1,"),
        # The commit only removes lines there.
        ('neutron/objects/ports.py', 'def modify_fields_to_db', 'def edited'))
    @ddt.unpack
    def test_edit_that_keeps_a_small_diff_from_coming_off(self, path, *edit):
        tree = self.checkout(NEWEST, state=states.PATCHED)
        base.edit(tree / path, *edit)
        self.assertRegex(self.said('status', tree), '^partial: ')
        self.assert_refused(tree, 'revert', path)

    def test_comment_among_our_lines_is_no_earlier_version(self):
        tree = self.checkout(NEWEST, state=states.PATCHED)
        line = "            context, [network['id']])[network['id']]\n"
        base.edit(tree / ML2_PLUGIN, line, f'# Local.\n{line}')
        self.assertRegex(self.said('status', tree),
                         f'^partial: .*\n.*{ML2_PLUGIN}')

    def test_list_says_no_of_what_was_never_applied(self):
        tree = self.checkout(NEWEST)
        self.gnu_patch(tree, *(
            path for path in series.patch_files(ranges.MASTER)
            if 'notice-a-change' not in path.name))
        self.assertIn('\nnotice-a-change-during-set-up: no\n',
                      self.said('list', tree))

    def test_unit_tests_that_an_earlier_applier_added_twice(self):
        tree = self.checkout('25.0.0.0b1')
        stock = base.snapshot(tree)
        self.said('apply', tree)
        path = 'neutron/tests/unit/agent/dhcp/test_agent.py'
        commits = inspection.of(tree).topics['dhcp'].commits
        [again] = [file for commit in commits
                   for file in commit.diffs if file.path == path]
        (tree / path).write_text(again.apply((tree / path).read_text()))
        self.said('revert', tree)
        self.assertEqual(stock, base.snapshot(tree))

    def test_change_that_revert_would_not_undo_is_refused(self):
        """With the patch, the tree seems to have upstream's own commit."""
        self.patch(marks, 'merged_upstream', lambda tree: frozenset(
            ['notice-a-change-during-set-up'] * ('per_segment' in
                                                 tree.read(AGENT))))
        tree = self.checkout(NEWEST)
        self.assertEqual(set(), inspection.of(tree).upstream)
        self.assert_refused(tree, 'apply', f'would not restore {AGENT}')

    def test_change_that_status_would_not_show_is_refused(self):
        tree = self.checkout(NEWEST)
        self.patch(inspection.Inspection, '_state', lambda _: states.STOCK)
        self.assert_refused(tree, 'apply', 'would not read as patched')

    def test_change_that_a_second_run_would_alter_is_refused(self):
        """With the patch, its unit tests no longer seem to fit."""
        def fitted(found, *args, real=inspection.Inspection.fitted):
            commits = real(found, *args)
            if 'per_segment' not in found.tree.read(AGENT):
                return commits
            return [each._replace(diffs=tuple(each.code)) for each in commits]

        tree = self.checkout(NEWEST)
        self.patch(inspection.Inspection, 'fitted', fitted)
        self.assert_refused(tree, 'apply', 'a second run would change it')

    def test_change_that_would_alter_the_range_is_refused(self):
        """With the patch, the tree seems to be a later release."""
        def read(found, tree, real=inspection.Inspection.__init__):
            real(found, tree)
            if 'per_segment' in tree.read(AGENT):
                found.range = found.range._replace(base='99.0.0')

        tree = self.checkout(NEWEST)
        self.patch(inspection.Inspection, '__init__', read)
        self.assert_refused(tree, 'apply', 'taken for another release')
