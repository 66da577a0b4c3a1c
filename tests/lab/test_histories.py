"""Patched Neutron against stock. The long runs are in docs/contributing.md."""

import sys

import ddt

from tests import base
from tools.bench import resync

FOLDER = base.CHECKOUT / 'tests/lab/histories'
ALL = sorted((FOLDER / 'known').iterdir())
# The first three have the same steps of the cloud, and are played together.
KNOWN = base.sample(ALL, *(path for path in ALL if path.stem in (
    'reserved-port-reused', 'segments-swap', 'two-segments-on-a-host',
    'agent-dies-and-returns')))


@ddt.ddt
class HistoriesTest(base.TestCase):
    def play(self, *words):
        return self.call(sys.executable, '-m', 'tests.lab.histories', *words,
                         cwd=base.CHECKOUT).stdout

    def test_known_histories(self):
        self.assertIn(f'# {len(KNOWN)} played\n', self.play(*KNOWN))

    def test_known_histories_with_nova(self):
        self.assertIn('# 2 played\n', self.play(
            '--with=nova', *(FOLDER / 'known-nova').iterdir()))

    def test_part_of_the_patch_is_no_worse_than_stock(self):
        said = self.play(
            '--commit=keep-auto-addresses-on-the-segment',
            FOLDER / 'alone/slaac-before-the-agent-reacts.txt')
        self.assertIn('# 1 compared\n', said)

    @base.long_only
    @ddt.data('24.2.2', '29.0.0')
    def test_each_dhcp_set_is_no_worse_than_stock(self, version):
        said = self.play('--each-set=dhcp', f'--neutron={version}',
                         *(FOLDER / 'alone').iterdir())
        self.assertGreater(said.count('# 0 worse than stock\n'), 5)

    def test_resync_lists_no_folder_for_each_network(self):
        with resync.agent('patched', 20) as resynced:
            self.assertEqual(0, resynced()['folders_listed'])
