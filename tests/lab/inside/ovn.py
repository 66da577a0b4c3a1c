"""In a lab with OVN: what REST does not show, and "segdel check"."""

import os
import re
import signal
import subprocess

from neutronclient.common import exceptions
from neutronclient.v2_0 import client

from neutron_segdel.lab import places
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel_tempest import catalog
from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import check
from tests.lab.inside import side_server
from tests.lab.inside import workbench

MAPPED = 'physnet0:br-physnet0'
PLUGIN_PHASE = """
for library in text bridge nova ovn; do source devstack/lib/$library; done
function sudo { "$@"; }
function is_service_enabled { true; }
Q_AGENT=ovn OVS_DATAPATH_TYPE=netdev SEGDEL_SEGMENT_PHYSNET=blue
OVS_BRIDGE_MAPPINGS=blue:br-blue
_segdel_map_ovn_bridge
_segdel_map_ovn_bridge
"""


class Maintenance(base.TestCase):
    def test_worker_runs_its_tasks(self):
        log = workbench.LOGS / 'neutron-ovn-maintenance-worker.log'
        self.wait_for('finished task', lambda: re.search(
            'OVN maintenance task .* finished', log.read_text()))


class OneSwitch(base.TestCase):
    def localnet_port(self, segment):
        return self.call(
            'ovn-nbctl', '--bare', '--columns=_uuid', 'find',
            'Logical_Switch_Port', f'name=provnet-{segment}').stdout

    def switch_count(self):
        return len(self.call('ovn-nbctl', 'ls-list').stdout.splitlines())

    switches = 1

    def test_refusal_keeps_ovns_ports_and_a_delete_removes_one(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment)
        self.assertEqual(self.switches, self.switch_count())

        def ports():
            return self.localnet_port(segment), self.api.list_ports(
                device_owner='network:distributed', fields=['id', 'fixed_ips'],
                sort_key='id', sort_dir='asc')['ports']

        before = ports()
        self.assertTrue(all(before))

        self.assertRaises(exceptions.Conflict, self.api.delete_segment,
                          segment)

        self.assertEqual(before, ports())
        self.assert_lease(network)

        self.api.delete_subnet(subnet)
        self.api.delete_segment(segment)
        self.assertEqual('', self.localnet_port(segment))


@outer.long_only
class SwitchPerSegment(OneSwitch):
    switches = 2

    def setUp(self):
        super().setUp()
        server = self.useFixture(side_server.Server(
            '[ovn]\nlogical_switch_per_vlan_segment = true\n'))
        self.api = client.Client(session=base.login(),
                                 endpoint_override=server.url)


class DevStack(base.TestCase):
    def test_neutron_learns_of_the_plugins_mapping(self):
        self.call('bash', '-ec', PLUGIN_PHASE, cwd=outer.CHECKOUT)
        self.addCleanup(self.call, 'ovs-vsctl', 'set', 'Open_vSwitch', '.',
                        'external_ids:ovn-bridge-mappings=' + MAPPED)
        self.wait_for('new mapping', lambda: [
            f'{MAPPED},blue:br-blue'] == [
                agent['configurations']['bridge-mappings'] for agent in
                self.api.list_agents(binary='ovn-controller')['agents']])


class Check(check.CheckTest):
    def outcome(self, name):
        return next(each['outcome'] for each in self.json()['scenarios']
                    if each['scenario'] == name)

    def test_finds_ovn_beside_a_dhcp_agent(self):
        self.start_dhcp_agent()
        self.assertEqual(dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'),
                         self.verdict(status=0))
        self.assertEqual(['ovn', 'physnet0', 'all'], [
            self.json()[key]
            for key in ('backend', 'physnet', 'servers_patched')])
        self.assertEqual('n/a', self.outcome('test_subnet_then_segment'))
        self.assertIn('n/a, as OVN serves DHCP itself', self.result.stdout)

    def start_dhcp_agent(self):
        state = places.ROOT / 'dhcp-agent'
        (self.tmp / 'dhcp.ini').write_text(
            '[DEFAULT]\ninterface_driver = openvswitch\n'
            f'state_path = {state}\n[agent]\nroot_helper = env\n'
            f'[oslo_concurrency]\nlock_path = {state}\n')
        programs = releases.get(NEWEST).environment.path / 'bin'
        agent = subprocess.Popen(
            [programs / 'neutron-dhcp-agent', '--config-file',
             side_server.FILES[0], '--config-file', self.tmp / 'dhcp.ini',
             '--log-file', f'{os.environ["SEGDEL_LAB_LOGS"]}/dhcp.log'],
            env={'PATH': f'{programs}:{places.SYSTEM_PATH}'},
            stderr=subprocess.DEVNULL, start_new_session=True)
        [found] = self.wait_for('DHCP agent', lambda: self.api.list_agents(
            binary='neutron-dhcp-agent')['agents'])
        self.addCleanup(self.api.delete_agent, found['id'])
        self.addCleanup(agent.wait)
        self.addCleanup(os.killpg, agent.pid, signal.SIGKILL)
