"""Programs that were written against an earlier release."""

import ast
import importlib
import operator
import pathlib
import re
import sys
from unittest import mock

from neutron_segdel.lab.processes import launcher
from tests import base

RELEASED = pathlib.Path(__file__).with_name('released_names.txt')
# Of the standard library and of Tempest.
FOREIGN = {'_MutuallyExclusiveGroup', '_accept', '_asdict', '_exit',
           '_replace', '_testMethodName'}


class CompatTest(base.TestCase):
    def test_every_released_name_is_there(self):
        entries = re.split(r'\n(?=\w)', RELEASED.read_text())[1:]
        self.assertGreater(len(entries), 70)
        for module, *names in map(str.split, entries):
            for name in names or ['__name__']:
                operator.attrgetter(name)(importlib.import_module(module))

    def test_moved_module_is_the_same_under_its_old_name(self):
        with mock.patch('neutron_segdel.lab.launcher.run') as run:
            self.assertIs(run, launcher.run)

    def test_old_names_in_a_new_process(self):
        self.assertEqual("3 ['stein'] False\n", self.call(
            sys.executable, '-c',
            'from neutron_segdel.prove import positive\n'
            'from neutron_segdel.check.login import log_in\n'
            'from neutron_segdel.patch import families\n'
            'print(positive("3"), families.candidates(""),'
            '      hasattr(families, "absent"))').stdout)

    def test_no_underscore_crosses_a_module(self):
        crossing = []
        for package in ('neutron_segdel', 'neutron_segdel_tempest', 'tools'):
            for path in (base.CHECKOUT / package).rglob('*.py'):
                crossing += [path] * bool(re.match('_[a-z]', path.name))
                text = path.read_text()
                crossing += [
                    f'{path}: {node.attr}'
                    for node in ast.walk(ast.parse(text))
                    if isinstance(node, ast.Attribute) and
                    re.match('_[^_]', node.attr) and node.attr not in FOREIGN
                    and not re.search(rf'def {node.attr}\(|\b{node.attr}\b'
                                      r'(: [^=]+|(, [\w.]+)*) = ', text)]
        self.assertEqual([], crossing)
