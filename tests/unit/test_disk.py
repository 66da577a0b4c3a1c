"""The order of a write, and its undoing. tooling/test_writing has more."""

import os
import py_compile
import signal

import ddt

from neutron_segdel.console import errors
from neutron_segdel.patch.tree import disk
from tests import base

CHANGES = {'neutron/gone/module.py': None, 'neutron/old.py': 'changed',
           'neutron/package/new.py': 'added'}


@ddt.ddt
class ReplaceTest(base.TestCase):
    def setUp(self):
        super().setUp()
        (self.tmp / 'neutron/gone').mkdir(parents=True)
        for name in ('neutron/gone/module.py', 'neutron/old.py'):
            (self.tmp / name).write_text('pass')
        self.renames = []

    def fail_at(self, number):
        def replace(source, target, real=os.replace):
            self.renames.append(target.name)
            if len(self.renames) == number:
                raise PermissionError(13, 'Permission denied')
            real(source, target)

        self.patch(os, 'replace', replace)

    @ddt.data(1, 2, 3)
    def test_failed_rename_undoes_the_others(self, number):
        before = base.snapshot(self.tmp)
        self.fail_at(number)
        self.assertIn('cannot write', str(self.assertRaises(
            errors.SegdelError, disk.replace, self.tmp, CHANGES)))
        self.assertEqual(before, base.snapshot(self.tmp))
        self.assertFalse((self.tmp / 'neutron/package').exists())
        self.assertEqual(set(), signal.pthread_sigmask(signal.SIG_BLOCK, []))

    def test_module_is_there_for_as_long_as_its_importer(self):
        self.fail_at(None)
        disk.replace(self.tmp, CHANGES)
        self.assertEqual(['new.py', 'old.py', '.module.py.segdel-old'],
                         self.renames)

    def test_no_bytecode_or_empty_package_stays(self):
        for path in list(self.tmp.rglob('*.py')):
            py_compile.compile(path)
        (self.tmp / 'neutron/.old.py.segdel-new').write_text('a killed run')
        disk.replace(self.tmp, CHANGES)
        self.assertEqual({'neutron/old.py', 'neutron/package/new.py'},
                         set(base.snapshot(self.tmp)))
        self.assertFalse((self.tmp / 'neutron/gone').exists())
