"""Patched Neutron against stock. The long runs are in docs/contributing.md."""

import sys

from tests import base
from tools.bench import resync

ALL = sorted((base.CHECKOUT / 'tests/lab/histories/known').iterdir())
# These have the same steps of the cloud, and so are played together.
KNOWN = base.sample(ALL, *(path for path in ALL if path.stem in (
    'reserved-port-reused', 'segments-swap', 'two-segments-on-a-host')))


class HistoriesTest(base.TestCase):
    def test_known_histories(self):
        said = self.call(sys.executable, '-m', 'tests.lab.histories', *KNOWN,
                         cwd=base.CHECKOUT).stdout
        self.assertIn(f'# {len(KNOWN)} played\n', said)

    def test_resync_lists_no_folder_for_each_network(self):
        with resync.agent('patched', 20) as resynced:
            self.assertEqual(0, resynced()['folders_listed'])
