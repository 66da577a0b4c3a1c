import os
import shutil

import ddt

from neutron_segdel.patch import applier
from tests import base

AUTHOR = 'Tëst, Üser'


@ddt.ddt
class ExportTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.environ = {'PATH': os.environ['PATH'], 'HOME': str(self.tmp),
                        'GIT_CONFIG_NOSYSTEM': '1'}

    def run_in(self, tree, *argv, **kwargs):
        return self.call(*argv, cwd=tree, env=self.environ, umask=0o022,
                         **kwargs).stdout

    def export(self, version):
        """Return a stock tree, with the series beside it."""
        tree = self.neutron_tree(version)
        (tree / 'releasenotes/notes').mkdir(parents=True)
        patched = shutil.copytree(tree, self.tmp / 'patched')
        applier.set_state(patched, applier.PATCHED)
        self.patched = base.snapshot(patched)
        for key, value in (('name', AUTHOR), ('email', 'test@example.org')):
            self.run_in(tree, 'git', 'config', '--global', f'user.{key}',
                        value)
        (self.tmp / 'series.mbox').write_text(
            self.run_in(tree, base.SEGDEL, 'patch', 'export', patched))
        return tree

    @ddt.data('14.4.2', '16.0.0', '25.2.3', '29.0.0')
    def test_git_am(self, version):
        tree = self.export(version)
        for command in ('init -q', 'add .', 'commit -qm stock',
                        'am --whitespace=error ../series.mbox'):
            self.run_in(tree, 'git', *command.split())
        messages = self.run_in(tree, 'git', 'log', '-z', '--reverse',
                               '--format=%an%n%s%n%b').split('\0')[1:-1]
        shutil.rmtree(tree / '.git')

        self.assertEqual(self.patched, base.snapshot(tree))
        self.assertEqual(1 + (version >= '22'), len(messages))
        self.assertIn('Related-Bug: #1878632', messages[0])
        for author, subject, *body in map(str.splitlines, messages):
            self.assertEqual(AUTHOR, author)
            self.assertLessEqual(len(subject), 50)
            self.assertLessEqual(max(map(len, body)), 72)

    @ddt.data('16.0.0', '29.0.0')
    def test_patch_needs_no_offset(self, version):
        tree = self.export(version)
        said = self.run_in(tree, 'patch', '-p1', '-i', '../series.mbox')
        self.assertNotIn('Hunk', said)
        self.assertEqual(self.patched, base.snapshot(tree))

    def test_quilt(self):
        tree = self.export('29.0.0')
        for command in ('import ../series.mbox', 'push --fuzz=0'):
            self.run_in(tree, 'quilt', *command.split())
        for folder in ('.pc', 'patches'):
            shutil.rmtree(tree / folder)
        self.assertEqual(self.patched, base.snapshot(tree))

    def test_no_identity(self):
        self.run_in('/', 'git', 'config', '--global', 'user.useConfigOnly',
                    'true')
        self.assertIn('user.email', self.segdel(
            'patch', 'export', self.neutron_tree('16.0.0'), env=self.environ,
            status=2).stderr)
