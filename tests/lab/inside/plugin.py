"""The Tempest plugin under other configurations than the lab's own."""

import os
import pathlib

from tests.lab.inside import base

SCENARIOS = 'neutron_segdel_tempest.tests.scenario.test_segment_'
HEADLINE = 'auto_delete.AutoDeleteTest.test_subnet_then_segment'


class PluginTest(base.TestCase):
    def run_scenario(self, name, config, status):
        # In oslo.config, the last value wins.
        (self.tmp / 'tempest.conf').write_text(
            pathlib.Path('etc/tempest.conf').read_text() + config)
        said = self.call(
            'python', '-m', 'unittest', '-v', SCENARIOS + name, status=status,
            env={**os.environ, 'TEMPEST_CONFIG_DIR': str(self.tmp)}).stderr
        self.assertEqual([], self.api.list_networks()['networks'])
        return said

    def test_swapped_physnets_fail(self):
        self.assertIn('segment_physnet is physnet1', self.run_scenario(
            HEADLINE, '[segdel]\nsegment_physnet = physnet1\n'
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
            HEADLINE, '[segdel]\nnetwork_physnet =\nrounds = 1\n[auth]\n'
            'use_dynamic_credentials = false\n'
            f'test_accounts_file = {accounts}\n', status=0), r'\n\nOK\n')
