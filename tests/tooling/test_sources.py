"""A user's own tree: its features, its packages, and why it cannot run."""

import datetime
import pathlib
import shutil

import ddt

from neutron_segdel.console import errors
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import metadata as metadata_files
from neutron_segdel.lab.sources import resolver
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tools import pypi_trees


@ddt.ddt
class TreeTest(base.TestCase):
    def tree(self, name=None, old='', new=''):
        tree = self.neutron_tree(NEWEST, 'tree')
        for file in ('PKG-INFO', 'pyproject.toml', 'requirements.txt',
                     'setup.cfg'):
            shutil.copy2(base.source_release() / file, tree)
        if name:
            text = (tree / name).read_text()
            self.assertIn(old, text)
            (tree / name).write_text(text.replace(old, new, 1))
        return str(tree)

    def refusal(self, tree):
        return str(self.assertRaises(
            errors.SegdelError, lambda: sources.Tree(tree, '').ensure()))

    @ddt.data(('16.0.0', True, ('unfixed', 'patched')),
              (NEWEST, False, ('unfixed', 'stock', 'patched')))
    @ddt.unpack
    def test_features_of_an_installed_tree(self, version, is_old, states):
        source = sources.Tree(str(pypi_trees.fetch(version)), '')
        self.assertEqual(
            (is_old, is_old, states, version),
            (source.has_linuxbridge, source.has_neutron_server, source.states,
             source.metadata.version))

    @ddt.data('etc', f'neutron-{NEWEST}.data/data/etc/neutron')
    def test_api_paste_of_a_checkout_and_of_a_wheel(self, folder):
        tree = self.tree()
        path = pathlib.Path(tree, folder, 'api-paste.ini')
        path.parent.mkdir(parents=True)
        path.touch()
        self.assertEqual(path, sources.Tree(tree, '').api_paste)

    @ddt.data(('21.2.1', '2022-10-04'), ('', '2024-06-01'))
    @ddt.unpack
    def test_stable_branch_is_dated_at_its_series(self, version, first):
        metadata = metadata_files.Metadata(version, datetime.date(2024, 6, 1),
                                           [], '', [], {})
        self.assertLess(abs(resolver.dates(metadata)[0] -
                            datetime.date.fromisoformat(first)).days, 14)

    def test_requirements_as_windows_saves_them(self):
        tree = self.tree()
        clean = sources.Tree(tree, '').metadata.requirements
        file = self.tmp / 'tree/requirements.txt'
        file.write_text(file.read_text(), 'utf-8-sig', newline='\r\n')
        self.assertEqual(clean, sources.Tree(tree, '').metadata.requirements)

    def test_no_fitting_python(self):
        tree = self.tree()
        (self.tmp / 'tree/pyproject.toml').write_text(
            '[project]\nrequires-python = "<3"\n')
        self.assertIn('needs Python <3', self.refusal(tree))

    def test_requirement_that_does_not_resolve(self):
        said = self.refusal(self.tree('requirements.txt', 'Paste>=',
                                      'Paste>=999.'))
        self.assertRegex(said, r'(?s)do not resolve.*--constraints.*paste>=99')

    def test_constraints_take_the_place_of_the_date(self):
        constraints = self.tmp / 'upper constraints.txt'
        constraints.write_text('Paste===3.5.0\n')
        self.assertRegex(sources.Tree(self.tree(), str(
            constraints)).environment.lock.read_text(), r'paste==3\.5\.0\n')

    def test_empty_constraints_are_refused(self):
        (self.tmp / 'empty.txt').touch()
        self.assertIn('is empty', str(self.assertRaises(
            errors.SegdelError,
            sources.Tree(self.tree(), str(self.tmp / 'empty.txt')).ensure)))

    def test_edited_tree_is_sent_to_as_is(self):
        tree = self.tree('neutron/plugins/ml2/db.py', 'still bound', 'bound')
        self.assertIn('--state as-is',
                      self.segdel('prove', '--tree', tree, status=2).stderr)

    @ddt.data(([], 2), (['--bisect'], 125))
    @ddt.unpack
    def test_not_neutron(self, flags, status):
        self.assertIn('name a Neutron checkout', self.segdel(
            'prove', '--tree', self.tmp, *flags, status=status).stderr)

    def test_restart_outside_a_lab(self):
        self.assertIn('not inside a lab',
                      self.segdel('restart', status=2).stderr)

    def test_mend_that_matches_nothing(self):
        (self.tmp / 'module.py').touch()
        self.patch(environments.Environment, 'site_packages', self.tmp)
        self.assertRaises(
            errors.SegdelError, environments.Environment('a', ())._rewrite,
            'module.py', 'absent', '')
