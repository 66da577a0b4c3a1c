import json

from neutron_segdel_tempest import catalog
from tests import base


class ProveTest(base.TestCase):
    def test_red_without_the_patch_and_green_with_it(self):
        said = self.segdel('prove', '--json', self.tmp / 'out.json').stdout
        unfixed, patched = json.loads(
            (self.tmp / 'out.json').read_text())['runs']

        self.assertRegex(said, r'auto-delete +\| bug +\| holds')
        self.assertEqual(dict.fromkeys(catalog.RULES, 'holds'),
                         patched['rules'])
        self.assertRegex(
            said, r'patched, .* the auto-delete ran in [1-8] of 8 rounds')
        headline = unfixed['scenarios'][0]
        self.assertEqual('bug', headline['outcome'])
        self.assertRegex(
            headline['message'],
            r'DELETE /v2.0/subnets/\S+ \[req-\S+\] -> 204\n  gap: [\d.]+ ms\n'
            r'DELETE /v2.0/segments/\S+ \[req-\S+\] -> 409 SegmentInUse.*\n'
            r'Ports left on the network: ')
