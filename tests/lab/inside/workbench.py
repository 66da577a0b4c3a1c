"""A lab as a developer uses it. It has CONFIG as its --config."""

import json
import os
import pathlib

from neutron_segdel.lab import places
from neutron_segdel.lab import tracebacks
from neutron_segdel.lab import user_settings
from tests.lab.inside import base

LOGS = pathlib.Path(os.environ.get('SEGDEL_LAB_LOGS', ''))
# As Windows saves it.
CONFIG = '''\ufeff[DEFAULT]\r
service_plugins = segments,router,network_segment_range\r
[agent]\r
availability_zone = given\r
'''


class Healthy(base.TestCase):
    """Must come before any test that does something wrong."""

    def test_no_traceback_is_logged(self):
        network = self.create_network('physnet0')
        [segment] = self.api.list_segments(network_id=network)['segments']
        self.api.delete_subnet(self.create_subnet(
            network, segment_id=segment['id'], enable_dhcp=False,
            # For IPv4, two workers' reports to Nova would race, and one fail.
            ip_version=6, cidr='2001:db8::/64'))
        self.api.delete_segment(segment['id'])
        self.create_subnet(served := self.create_network('physnet0'))
        self.dhcp_port(served)
        for log in LOGS.glob('*.log'):
            self.assertNotIn(tracebacks.START, log.read_text(errors='replace'),
                             log.name)


class Workbench(base.TestCase):
    """With --debug."""

    def test_segment_ranges_are_loaded(self):
        listed = json.loads(self.call('openstack', 'network', 'segment',
                                      'range', 'list', '-f', 'json').stdout)
        self.assertEqual(
            [('physnet0', 200), ('physnet1', 200)],
            sorted((each['Physical Network'], each['Minimum ID'])
                   for each in listed if each['Network Type'] == 'vlan'))
        self.create_network('physnet1')

    def test_debug_log_of_servers_and_agents(self):
        for name in ('neutron', 'neutron-rpc-server', 'neutron-dhcp-agent',
                     'neutron-periodic-workers'):
            self.assertIn(' DEBUG ', (LOGS / f'{name}.log').read_text())

    def test_generated_files_say_where_to_edit(self):
        files = [*places.ROOT.glob('neutron/*.*'),
                 *places.ROOT.glob('lab/neutron-*.*')]
        self.assertGreater(len(files), 8)
        for path in files:
            self.assertIn(str(user_settings.FOLDER),
                          path.read_text().partition('\n')[0], path)

    def test_settings_outlive_a_restart(self):
        def zone():
            [agent] = self.api.list_agents(
                binary='neutron-dhcp-agent')['agents']
            return agent['availability_zone']

        mine = user_settings.FOLDER / 'mine.conf'
        mine.write_text('[agent]\navailability_zone mine\n')
        self.assertIn(f'{mine}, line 2',
                      self.segdel('restart', status=2).stderr)
        self.assertEqual('given', zone())

        mine.write_text('[agent]\navailability_zone = mine\n')
        self.segdel('restart')
        self.assertEqual('mine', zone())
        self.test_segment_ranges_are_loaded()
