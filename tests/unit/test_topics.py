"""Taking part of the patch, and what programs are told."""

import json
import shlex

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import marks
from tests import base

AGENT = 'neutron/agent/dhcp/agent.py'
OVN_DRIVER = 'neutron/plugins/ml2/drivers/ovn/mech_driver/mech_driver.py'


@ddt.ddt
class TopicsTest(base.TestCase):
    def report(self, *words, **kwargs):
        self.segdel('patch', *words, '--json', self.tmp / 'json', **kwargs)
        return json.loads((self.tmp / 'json').read_text())

    def states(self, report):
        return [report['state'],
                *(topic['state'] for topic in report['topics'].values())]

    @ddt.idata(base.every(2, [('22.0.2', 2), ('25.2.3', 4), (NEWEST, 4)]))
    @ddt.unpack
    def test_topics_add_up_in_any_order(self, version, count):
        whole = base.snapshot(self.checkout(version, 'all', states.PATCHED))
        names = topics.ALL[:count]
        for first in names:
            tree = self.checkout(version, first)
            self.assertEqual(
                ['partial', *('patched' if name == first else 'stock'
                              for name in names)],
                self.states(self.report('apply', tree, '--only', first)))
            self.assertEqual(['patched'] * (count + 1), self.states(
                self.report('apply', tree, *(f'--only={name}' for name in names
                                             if name != first))))
            self.assertEqual(whole, base.snapshot(tree))

    def test_other_topic_keeps_its_earlier_text(self):
        tree = self.checkout(NEWEST)
        self.gnu_patch(tree, *map(base.archived, ('epoxy-31', 'dhcp-28')))
        agent = (tree / AGENT).read_bytes()
        report = self.report('apply', tree, '--only', 'delete')
        self.assertEqual(agent, (tree / AGENT).read_bytes())
        self.assertEqual('outdated', report['state'])
        self.assertEqual([False, True, False, False], [
            topic['outdated'] for topic in report['topics'].values()])
        self.assertEqual(['servers'], report['restart'])

    @ddt.data(('delete', False), ('dhcp', True))
    @ddt.unpack
    def test_only_delete_undoes_unfix(self, topic, stays):
        tree = self.checkout(NEWEST, state=states.UNFIXED)
        other = self.checkout(NEWEST, 'other')
        for each in (tree, other):
            self.report('apply', each, '--only', topic)
        self.assertEqual(stays, base.snapshot(tree) != base.snapshot(other))

    def test_report_lists_what_changed(self):
        tree = self.checkout(NEWEST)
        before = base.snapshot(tree)
        foreseen = self.report('apply', '--dry-run', tree)
        report = self.report('apply', tree)
        self.assertEqual(
            [{'path': path, 'change': 'change' if path in before else 'add'}
             for path, file in sorted(base.snapshot(tree).items())
             if before.get(path) != file], report['files'])
        self.assertEqual(['servers', 'dhcp-agents'], report['restart'])
        self.assertEqual(('stock', report['files']),
                         (foreseen['state'], foreseen['files']))
        again = self.report('apply', tree)
        self.assertEqual(([], []), (again['files'], again['restart']))

    def test_topics_that_do_not_fit(self):
        tree = self.checkout(NEWEST)
        base.edit(tree / AGENT, 'old_cidrs')
        base.edit(tree / OVN_DRIVER, 'segment')
        before = base.snapshot(tree)
        for action in ('export', 'apply'):
            refused = self.report(action, tree, status=2)
            self.assertEqual(2, refused['exit_status'])
            self.assertRegex(
                refused['error'],
                f'\nThe topic dhcp .*{AGENT}, hunk @@ -[0-9]+ of [a-z-]+.*'
                f'\nThe topic ovn .*{OVN_DRIVER}, hunk .*\n'
                '.*segdel patch apply .* --only delete --only placement$')
        self.assertEqual(before, base.snapshot(tree))

        self.segdel(*shlex.split(refused['error'].rpartition(': segdel')[2]))
        report = self.report('status', tree)
        self.assertEqual(['partial', 'patched', 'stock', 'patched', 'stock'],
                         self.states(report))
        self.assertEqual({'state': 'stock', 'outdated': False, 'fits': False,
                          'misfit': AGENT}, report['topics']['dhcp'])

    def test_dhcp_does_not_need_delete_to_fit(self):
        tree = self.checkout(NEWEST)
        base.edit(tree / marks.GUARD_FILE, 'still bound')
        before = base.snapshot(tree)
        self.assertEqual(
            ['partial', 'stock', 'patched', 'stock', 'stock'],
            self.states(self.report('apply', tree, '--only=dhcp')))
        self.report('revert', tree)
        self.assertEqual(before, base.snapshot(tree))

    @ddt.data((['apply', '--only=dhcp'], 'does not have the faults'),
              (['apply', '--only=placement'], 'does not have the faults'),
              (['apply', '--only=dns'], 'invalid choice'),
              (['revert', '--only=delete'], 'goes with apply and export'),
              (['apply', '--to=folder'], 'goes with export'),
              (['apply', '--json=/absent/file'], 'give --json a file'))
    @ddt.unpack
    def test_bad_request_changes_nothing(self, words, said):
        tree = self.checkout('16.0.0')
        before = base.snapshot(tree)
        self.assertIn(said,
                      self.segdel('patch', *words, tree, status=2).stderr)
        self.assertEqual(before, base.snapshot(tree))
