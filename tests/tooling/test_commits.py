"""One commit at a time: list it, export it, report it, and retire it."""

import json
import os
import re
import shlex
import shutil
import sys

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import marks
from neutron_segdel.patch.upstream import listing
from tests import base

NAMES = 'name-the-blocking-ports'
NEW_ID = 'refuse-a-new-id-without-a-segment'
RESTORE = 'restore-dhcp-after-a-failed-delete'


class RepositoryTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.environ = base.git_environment()

    def git(self, *args, **kwargs):
        return self.call('git', *args, cwd=self.tree, env=self.environ,
                         umask=0o022, **kwargs).stdout

    def start(self, version=NEWEST):
        self.tree = self.checkout(version)
        for command in ('init -q', 'add .', 'commit -qm stock', 'tag stock'):
            self.git(*command.split())

    def export(self, *flags, **kwargs):
        return self.segdel('patch', 'export', self.tree, *flags,
                           env=self.environ, **kwargs)

    def take(self, *names):
        self.git('am', '--whitespace=error', input=self.export(
            *(f'--commit={name}' for name in names)).stdout)

    def has(self):
        return {row['name']: row['has'] for row in json.loads(self.segdel(
            'patch', 'list', '--json=-', self.tree).stdout)['commits']
            if row['has'] != 'no'}


@ddt.ddt
class ExportTest(RepositoryTest):
    def test_readme_leads_to_a_commit_and_its_report(self):
        self.start()
        commands = re.findall(r'(?m)^\$ tools/(segdel patch .*)',
                              (base.CHECKOUT / 'README.md').read_text())
        self.environ['PATH'] += f':{base.SCRIPTS}'
        listed, report, _ = (
            self.call('bash', '-eo', 'pipefail', '-c', command.replace(
                '~/neutron', shlex.quote(str(self.tree))),
                env=self.environ).stdout for command in commands)

        self.assertIn(f'\n{NEW_ID}\n', listed)
        self.assertIn('\nopenstack network set ', report)
        self.assertRegex(
            self.git('log', '--format=%B', 'stock..'),
            r'^ml2: Reject (?s:.*)segments\.\n\nCloses-Bug: #\d+\n'
            r'Assisted-By: a language model\nSigned-off-by: \S+ <\S+>\n'
            r'Change-Id: I[0-9a-f]{40}\n+$')
        self.assertEqual({NEW_ID: 'yes'}, self.has())

    def test_only_the_named_commit_closes_the_bug(self):
        self.start()
        _, need, named = self.export('--commit', NAMES,
                                     '--bug=#42').stdout.split('\nSubject: ')
        self.assertEqual([['Related-Bug', 'Assisted-By', 'Change-Id'],
                          ['Closes-Bug', 'Assisted-By', 'Change-Id']],
                         [re.findall(r'(?m)^([\w-]+): ', mail.split('---')[0])
                          for mail in (need, named)])

    @ddt.data(*base.sample([each.base for each in ranges.ALL], NEWEST))
    def test_commits_add_up_to_the_patch(self, version):
        self.start(version)
        stock = base.snapshot(self.tree)
        self.take(NAMES)
        self.take(RESTORE, 'bind-again-after-losing')
        self.assertEqual(dict.fromkeys(
            (marks.GUARD_COMMIT, NAMES, RESTORE, 'bind-again-after-losing'),
            'yes'), self.has())
        self.assertRegex(self.segdel('patch', 'status', self.tree).stdout,
                         '^partial: .*"apply" completes it')

        reverted = shutil.copytree(self.tree, self.tmp / 'reverted')
        self.segdel('patch', 'revert', reverted)
        self.assertEqual(stock, base.snapshot(reverted))
        self.segdel('patch', 'apply', self.tree)
        self.assertEqual(
            base.snapshot(self.checkout(version, 'whole', states.PATCHED)),
            base.snapshot(self.tree))

    @ddt.data(*base.sample([each.base for each in ranges.ALL], '16.0.0'))
    def test_second_export_adds_to_a_packagers_folder(self, version):
        self.start(version)
        for name in (RESTORE, NAMES):
            self.export('--commit', name, '--to', self.tree / 'patches')
        self.call('quilt', 'push', '-a', '--fuzz=0', cwd=self.tree)
        self.assertEqual({marks.GUARD_COMMIT, NAMES, RESTORE}, set(self.has()))

    def test_pushed_patches_are_not_moved(self):
        self.start()
        stock = base.snapshot(self.tree)
        flags = ('--to', self.tmp / 'patches')
        self.environ['QUILT_PATCHES'] = str(self.tmp / 'patches')

        def quilt(*words):
            self.call('quilt', *words, cwd=self.tree, env=self.environ)

        for name in (RESTORE, NEW_ID):
            self.export('--commit', name, *flags)
            quilt('push', '-a')
        self.assertIn('"quilt pop 3"', self.export('--commit', NAMES, *flags,
                                                   status=2).stderr)
        quilt('pop', '3')
        self.export('--commit', NAMES, *flags)
        quilt('push', '-a')
        self.assertEqual({marks.GUARD_COMMIT, NAMES, RESTORE, NEW_ID},
                         set(self.has()))
        quilt('pop', '-a')
        shutil.rmtree(self.tree / '.pc')
        self.assertEqual(stock, base.snapshot(self.tree))

    @ddt.data([f'--commit={NEW_ID}'], ['--only=delete'], [])
    def test_line_that_is_commented_out_stays_out(self, flags):
        self.start()
        folder = self.tree / 'patches'
        self.export('--commit', NAMES, '--to', folder)
        base.edit(folder / 'series', 'segdel-delete-02', '# segdel-delete-02')
        base.edit(folder / 'series', 'checks.patch', 'checks.patch -p1')
        self.export(*flags, '--to', folder)
        self.assertRegex((folder / 'series').read_text(),
                         rf'(?s)checks.patch -p1\n.*# \S+{NAMES}')
        self.call('quilt', 'push', '-a', '--fuzz=0', cwd=self.tree)
        self.assertNotIn(NAMES, self.has())
        self.assertIn(NEW_ID, self.has())

    def test_need_that_is_commented_out(self):
        self.start()
        folder = self.tree / 'patches'
        self.export('--commit', marks.GUARD_COMMIT, '--to', folder)
        base.edit(folder / 'series', 'segdel', '#segdel')
        before = base.snapshot(folder)
        self.assertIn('commented out', self.export(
            '--commit', NAMES, '--to', folder, status=2).stderr)
        self.assertEqual(before, base.snapshot(folder))

    def test_only_undoing_reads_the_archive(self):
        project = self.copy_of_project()
        shutil.rmtree(project / 'archive')
        self.assertIn(NAMES, self.call(sys.executable, project, 'list').stdout)
        self.call(sys.executable, project, 'report', NAMES)

    def test_commits_that_need_each_other_go_together(self):
        self.start()
        folder = self.tree / 'patches'
        self.export('--commit=let-a-segments-port-gain-a-subnet', '--to',
                    folder)
        self.call('quilt', 'push', '-a', '--fuzz=0', cwd=self.tree)
        self.assertIn('give-each-server-its-own-view', self.has())
        self.assertEqual(4, len(list(folder.glob('*.patch'))))

    def test_edit_costs_only_the_commit_that_quotes_it(self):
        self.start()
        base.edit(self.tree / marks.GUARD_FILE, 'still bound')
        self.git('commit', '-qam', 'Edit')
        self.assertIn(marks.GUARD_FILE,
                      self.export('--commit', NAMES, status=2).stderr)
        self.take(NEW_ID)
        base.edit(self.tree / 'neutron/plugins/ml2/plugin.py', 'no segment to')
        self.assertEqual({NEW_ID: 'changed'}, self.has())

    @ddt.data(
        ('export DIR --commit name-the-blocking-prots', f'mean {NAMES}?'),
        ('report blocking', f'mean {NAMES}?'),
        ('export DIR --commit replace-a-deleted-port', 'CHANGELOG.md'),
        ('report dhcp', '--only dhcp'),
        ('report', 'needs the NAME'),
        ('export', 'needs DIR'),
        ('export DIR --commit retry-under-snapshot-isolation', '14 to 27'),
        ('export DIR --bug 1', 'one commit'),
        (f'export DIR --commit {NAMES} --commit {NEW_ID} --bug 1', 'one com'),
        (f'export DIR --commit {NAMES} --bug N', 'not the number'),
        (f'export DIR --commit {NAMES} --only delete', 'not allowed with'),
        (f'apply DIR --commit {NAMES}', 'goes with export'))
    @ddt.unpack
    def test_bad_request(self, command, said):
        words = [self.neutron_tree(NEWEST) if word == 'DIR' else word
                 for word in command.split()]
        self.assertIn(said, self.segdel('patch', *words, status=2).stderr)

    def test_each_report_is_whole(self):
        for name in listing.newest():
            report = self.segdel('patch', 'report', name).stdout
            self.assertNotRegex(report, r'(?m)^[A-Z][\w -]+:\n\n')
            self.assertLess(len(report.splitlines()[1]), 100)
            self.assertRegex(report,
                             r'\nPerceived severity:\n(High|Medium|Low)\n$')
            if re.search(r'HTTP "?500|Error\b', report.partition(
                    'Actual output:')[2]):
                self.assertIn('\nTraceback (most recent call last):\n', report)
            self.call('bash', '-n', input=report.partition(
                'steps:\n')[2].partition('\n\n')[0])


@ddt.ddt
class RetireTest(RepositoryTest):
    """On a copy of the project, as retiring writes to it."""

    def setUp(self):
        super().setUp()
        self.project = self.copy_of_project()
        self.start()

    def retire(self, *merges, **kwargs):
        return self.call(sys.executable, '-m', 'tools.patch_queue', 'retire',
                         self.tree, *merges, cwd=self.tmp, env=self.environ,
                         **kwargs)

    def patch(self, action, tree):
        return self.call(sys.executable, self.project, action, tree).stdout

    def merge(self, name, is_reworded=False):
        self.take(name)
        if is_reworded:
            base.edit(self.tree / 'neutron/plugins/ml2/plugin.py',
                      'The network has no segment to update',
                      'A network without segments cannot be updated')
            self.git('commit', '-qa', '--amend', '-m', 'Reject that update')
        return f'{name}={self.git("rev-parse", "HEAD").strip()}'

    @ddt.idata(base.every(2, [(marks.GUARD_COMMIT, NEW_ID),
                              (NEW_ID, 'pass-over-a-host-without-compute')]))
    def test_one_as_it_is_and_one_reworded(self, names):
        older = self.checkout(NEWEST, 'older', states.PATCHED)
        merges = [self.merge(name, name == NEW_ID) for name in names]
        upstream = base.snapshot(self.tree)

        self.assertNotIn('does not fit', self.retire(*merges).stdout)

        self.assertRegex(self.patch('status', self.tree), '^stock: .*\n$')
        self.assertRegex(self.patch('apply', self.tree), '^patched: ')
        self.assertEqual(
            {commit.name: 'upstream' if commit.name in names else 'yes'
             for commit in series.queued(ranges.MASTER)},
            dict(re.findall(r'(?m)^(\S+): (\w+)$',
                            self.patch('list', self.tree))))
        self.patch('revert', self.tree)
        self.assertEqual(upstream, base.snapshot(self.tree))

        self.assertRegex(self.patch('status', older), '^patched: ')
        self.patch('revert', older)
        self.assertEqual(base.snapshot(self.checkout(NEWEST, 'stock')),
                         base.snapshot(older))

    def test_what_cannot_be_told_is_not_written(self):
        before = base.snapshot(self.project)
        merge = self.merge(NEW_ID)
        self.assertIn('Pull a later', self.retire(merge, status=2).stderr)
        self.assertIn('has no line',
                      self.retire(f'{NAMES}=HEAD', status=2).stderr)
        self.assertEqual(before, base.snapshot(self.project))


class AloneTest(base.TestCase):
    """On a copy, in which one commit lacks a need."""

    @base.long_only
    def test_sample(self):
        queue = self.copy_of_project() / 'queue/master/delete'
        base.edit(queue / f'{NAMES}.patch', 'Needs:', 'Had:')

        said = self.call(
            sys.executable, '-m', 'tools.patch_queue', 'test', '--alone',
            NAMES, 'keep-a-reserved-port-on-its-segment', cwd=self.tmp,
            env={**os.environ, 'PYTHONPATH': str(self.tmp)}, status=1)

        self.assertIn('keep-a-reserved-port-on-its-segment: holds',
                      said.stderr)
        self.assertRegex(
            said.stdout,
            rf'\|\n\n{NAMES}: with only its needs, it does not fit .*\n$')
