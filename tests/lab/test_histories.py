"""Patched Neutron against stock. The long runs are in docs/contributing.md."""

import sys

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tools.bench import resync

FOLDER = base.CHECKOUT / 'tests/lab/histories'
ALL = sorted((FOLDER / 'known').iterdir())
ALONE = sorted((FOLDER / 'alone').iterdir())
# Each three have the same steps of the cloud, and so are played together.
KNOWN = base.sample(ALL, *(FOLDER / f'known/{name}.txt' for name in (
    'reserved-port-reused', 'segments-swap', 'two-segments-on-a-host',
    'agent-dies-and-returns', 'rack-that-is-not-given-back',
    'two-servers-of-a-deleted-network')))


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
        said = self.play('--commit=let-a-segments-port-gain-a-subnet', *ALONE)
        self.assertIn(f'# {len(ALONE)} played\n', said)
        # Stock may by chance run wild in one, which is then not compared.
        self.assertRegex(said, r'# [2-9] compared\n')

    @base.long_only
    @ddt.data('24.2.2', NEWEST)
    def test_each_dhcp_set_is_no_worse_than_stock(self, version):
        said = self.play('--each-set=dhcp', f'--neutron={version}', *ALONE)
        self.assertGreater(said.count('# 0 worse than stock\n'), 1)

    def test_audit_agrees_with_leases(self):
        self.assertIn('# 8 played\n',
                      self.play('--with=audit', '--text=stock', '--count=8'))

    def test_resync_lists_no_folder_for_each_network(self):
        with resync.agent('patched', 20) as resynced:
            self.assertEqual(0, resynced()['folders_listed'])
