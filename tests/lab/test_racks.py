"""Retire racks by the audit's commands. docs/contributing.md has more."""

import sys

from tests import base

KNOWN = sorted((base.CHECKOUT / 'tests/lab/racks/known').iterdir())


class RacksTest(base.TestCase):
    def play(self, *words):
        return self.call(sys.executable, '-m', 'tests.lab.racks', *words,
                         cwd=base.CHECKOUT).stdout

    def test_known_and_generated_racks(self):
        self.assertIn(f'# {len(KNOWN) + 3} played\n',
                      self.play(*KNOWN, '--count=3'))

    @base.long_only
    def test_with_ovn(self):
        self.assertIn('# 20 played\n', self.play('--with=ovn', '--count=20'))
