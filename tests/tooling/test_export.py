import os
import re
import shutil

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import inspection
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
        tree = self.checkout(version)
        patched = self.checkout(version, 'patched', states.PATCHED)
        self.patched = base.snapshot(patched)
        for key, value in (('name', AUTHOR), ('email', 'test@example.org')):
            self.run_in(tree, 'git', 'config', '--global', f'user.{key}',
                        value)
        (self.tmp / 'series.mbox').write_text(
            self.run_in(tree, base.SEGDEL, 'patch', 'export', patched))
        return tree

    @ddt.idata(base.every(3, ['14.4.2', '16.0.0', '25.2.3', NEWEST]))
    def test_git_am(self, version):
        tree = self.export(version)
        for command in ('init -q', 'add .', 'commit -qm stock',
                        'am --whitespace=error ../series.mbox'):
            self.run_in(tree, 'git', *command.split())
        messages = self.run_in(tree, 'git', 'log', '-z', '--reverse',
                               '--format=%an%n%s%n%b').split('\0')[1:-1]
        shutil.rmtree(tree / '.git')

        self.assertEqual(self.patched, base.snapshot(tree))
        self.assertEqual(
            len(series.patch_files(inspection.of(tree).range)),
            len(messages))
        self.assertIn('Related-Bug: #1878632', messages[0])
        for author, subject, *body in map(str.splitlines, messages):
            self.assertEqual(AUTHOR, author)
            self.assertLessEqual(len(subject), 50)
            self.assertLessEqual(max(map(len, body)), 72)

    @ddt.data('16.0.0', NEWEST)
    def test_patch_needs_no_offset(self, version):
        tree = self.export(version)
        said = self.run_in(tree, 'patch', '-p1', '-i', '../series.mbox')
        self.assertNotIn('Hunk', said)
        self.assertEqual(self.patched, base.snapshot(tree))

    def test_quilt(self):
        tree = self.export(NEWEST)
        for command in ('import ../series.mbox', 'push --fuzz=0'):
            self.run_in(tree, 'quilt', *command.split())
        for folder in ('.pc', 'patches'):
            shutil.rmtree(tree / folder)
        self.assertEqual(self.patched, base.snapshot(tree))

    def test_gerrit_recipe_gives_each_commit_a_change_id(self):
        tree = self.export('16.0.0')
        for command in ('init -q', 'add .', 'commit -qm stock', 'tag stock'):
            self.run_in(tree, 'git', *command.split())
        self.environ['PATH'] += f':{base.SCRIPTS}'
        recipe = re.findall(r'\$ (.* export \. --signoff \| git am)',
                            (base.CHECKOUT / 'docs/patch.md').read_text())
        self.run_in(tree, 'sh', '-ec', '\n'.join(recipe))

        log = self.run_in(tree, 'git', 'log', 'stock..')
        commits = len(re.findall('(?m)^commit ', log))
        self.assertGreater(commits, 10)
        self.assertEqual(commits, len(set(re.findall('Change-Id: .*', log))))
        self.assertEqual(commits, log.count('Signed-off-by: '))

    def test_folder_keeps_a_packagers_own_patches(self):
        tree = self.export(NEWEST)
        folder = tree / 'patches'
        folder.mkdir()
        (folder / 'own.patch').write_text(
            '--- /dev/null\n+++ b/own\n@@ -0,0 +1 @@\n+own\n')
        (folder / 'segdel-dhcp-99-retired.patch').touch()
        (folder / 'series').write_text('# Ours\nown.patch\n'
                                       'segdel-dhcp-99-retired.patch')
        for only in ([], [], ['--only=dhcp']):
            self.run_in(tree, base.SEGDEL, 'patch', 'export', '.', '--to',
                        'patches', *only)

        _, own, *ours = (folder / 'series').read_text().splitlines()
        self.assertEqual('own.patch', own)
        self.assertEqual(sorted(path.name for path in folder.glob('segdel-*')),
                         sorted(ours))
        self.assertEqual(list(topics.ALL), list(dict.fromkeys(
            name.split('-')[1] for name in ours)))
        self.assertEqual({1}, {(folder / name).read_text().count('\nSubject: ')
                               for name in ours})
        self.run_in(tree, 'quilt', 'push', '-a', '--fuzz=0')
        (tree / 'own').unlink()
        for name in ('.pc', 'patches'):
            shutil.rmtree(tree / name)
        self.assertEqual(self.patched, base.snapshot(tree))

    @ddt.idata(base.sample(topics.ALL, 'dhcp'))
    def test_one_topic(self, topic):
        tree = self.export(NEWEST)
        alone = shutil.copytree(tree, self.tmp / 'alone')
        self.segdel('patch', 'apply', alone, '--only', topic)
        self.run_in(tree, 'patch', '-p1', input=self.run_in(
            tree, base.SEGDEL, 'patch', 'export', '.', '--only', topic))
        self.assertEqual(base.snapshot(alone), base.snapshot(tree))

    @ddt.data({'DEBFULLNAME': AUTHOR, 'DEBEMAIL': 'deb@example.org'},
              {'DEBEMAIL': f'"{AUTHOR}" <deb@example.org>'})
    def test_debian_identity(self, variables):
        self.environ.update(variables)
        mailbox = self.run_in('/', base.SEGDEL, 'patch', 'export',
                              self.neutron_tree('16.0.0'))
        self.assertIn(
            f'Author: {AUTHOR}\nEmail: deb@example.org\n',
            self.run_in(self.tmp, 'git', 'mailinfo', 'message', 'patch',
                        input=mailbox))

    def test_name_that_could_be_two_addresses(self):
        self.environ['DEBEMAIL'] = f'{AUTHOR} <deb@example.org>'
        self.assertIn('double quotes', self.segdel(
            'patch', 'export', self.neutron_tree('16.0.0'), env=self.environ,
            status=2).stderr)

    @ddt.data('GIT_AUTHOR', 'DEB')
    def test_name_in_latin_1(self, source):
        name, address = {'GIT_AUTHOR': ('GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL'),
                         'DEB': ('DEBFULLNAME', 'DEBEMAIL')}[source]
        self.environ.update({name: os.fsdecode(AUTHOR.encode('latin-1')),
                             address: 'test@example.org'})
        self.assertIn('name must be UTF-8', self.segdel(
            'patch', 'export', self.neutron_tree('16.0.0'), env=self.environ,
            status=2).stderr)

    def test_no_identity(self):
        self.run_in('/', 'git', 'config', '--global', 'user.useConfigOnly',
                    'true')
        self.assertIn('user.email', self.segdel(
            'patch', 'export', self.neutron_tree('16.0.0'), env=self.environ,
            status=2).stderr)
