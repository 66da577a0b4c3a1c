"""The lowest versions that setup.cfg allows, against a real Neutron."""

import os
import pathlib

from tests.lab.inside import base


class LowestTest(base.TestCase):
    def test_scenarios_and_commands(self):
        programs = pathlib.Path(os.environ['LOWEST_ENVIRONMENT'], 'bin')
        said = self.call(
            programs / 'python', '-m', 'unittest', f'{base.SCENARIOS}blockers.'
            'BlockersTest.test_subnet_blocks', base.SCENARIOS + base.HEADLINE)
        self.assertRegex(said.stderr, r'Ran 2 tests .*\n\nOK\n')
        for words in (['audit'], ['check', '--dry-run']):
            self.call(programs / 'segdel', *words)
