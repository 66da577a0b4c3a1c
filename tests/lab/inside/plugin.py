"""The Tempest plugin under other configurations than the lab's own."""

import os

from tests.lab.inside import base


class PluginTest(base.TestCase):
    def test_swapped_physnets_fail(self):
        self.assertIn('segment_physnet is physnet1', self.run_scenario(
            base.HEADLINE, '[segdel]\nsegment_physnet = physnet1\n'
            'network_physnet = physnet0\n', status=1))

    def test_overlap_with_one_winner_fails(self):
        self.assertIn('The overlap was not tested', self.run_scenario(
            'overlap.OverlapTest.test_subnet_race',
            '[segdel]\noverlap_rounds = 1\noverlap_timeout = 0\n', status=1))

    def test_preprovisioned_account_on_one_physnet(self):
        accounts = self.tmp / 'accounts.yaml'
        accounts.write_text(
            '- {username: admin, project_name: admin, roles: [admin], '
            f'password: {os.environ["OS_PASSWORD"]}}}\n')
        self.assertRegex(self.run_scenario(
            base.HEADLINE, '[segdel]\nnetwork_physnet =\nrounds = 1\n'
            '[auth]\nuse_dynamic_credentials = false\n'
            f'test_accounts_file = {accounts}\n', status=0), r'\n\nOK\n')
