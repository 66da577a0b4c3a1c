"""Clouds that no lab can be, through a stand-in for the inventory."""

import shlex
import types

import ddt

from neutron_segdel.audit import findings
from neutron_segdel.audit import reach
from neutron_segdel.audit import report
from tests import base
from tests.unit.test_tempest_plugin import DHCP
from tests.unit.test_tempest_plugin import agent
from tests.unit.test_tempest_plugin import ovs

ITEM = {'name': '', 'project_id': 'p', 'network_id': 'n'}
VXLAN = agent('Open vSwitch agent', bridge_mappings={}, tunnel_types=['vxlan'])
CHASSIS = agent('OVN Controller agent', **{'bridge-mappings': 'p:br'})


def segment(physnet, kind='vlan'):
    return {**ITEM, 'id': physnet or kind, 'physical_network': physnet,
            'network_type': kind, 'segmentation_id': 1}


def port(host='a', **details):
    return {**ITEM, 'id': 'port', 'device_owner': '', 'fixed_ips': [],
            'binding:host_id': host, 'binding:vif_type': 'ovs',
            'binding:vif_details': details}


def find(agents, segments, ports=(), blockers_of=None):
    cloud = types.SimpleNamespace(
        networks={'n': {'id': 'n', 'admin_state_up': True}},
        segments={'n': segments}, read=lambda kind: ports,
        subnets={} if ports else {'s': {**ITEM, 'id': 's',
                                        'enable_dhcp': True}})
    return findings.find(cloud, reach.Reach(agents), blockers_of)


@ddt.ddt
class FindingsTest(base.TestCase):
    @ddt.data(
        (1, [DHCP, ovs('p')], segment('p')),
        (1, [DHCP, VXLAN], segment(None, 'vxlan')),
        (0, [DHCP, VXLAN], segment(None, 'gre')),
        (0, [DHCP, ovs('p', host='compute')], segment('p')),
        (0, [agent('DHCP agent', alive=False), ovs('p')], segment('p')),
        (0, [DHCP, agent('NIC', device_mappings={'p': []})], segment('p')),
        (0, [DHCP, CHASSIS], segment('p')))
    @ddt.unpack
    def test_who_is_owed_a_dhcp_port(self, count, agents, only):
        self.assertEqual(count, len(find(agents, [only])))

    @ddt.data(
        (1, [ovs('other')], port()), (0, [ovs('p', alive=False)], port()),
        (0, [CHASSIS], port()), (0, [ovs('other')], port('bare metal')),
        (0, [ovs('other')], port(bound_drivers={'0': 'tor', '1': 'ovs'})))
    @ddt.unpack
    def test_which_binding_is_suspect(self, count, agents, bound):
        self.assertEqual([True] * count, [
            each.guess for each in find(agents, [segment('p')], [bound])])

    def test_blocker_that_may_be_on_another_segment_is_a_guess(self):
        both = [segment('p'), segment('q')]
        [found] = find([ovs('p', 'q')], both, [port()], both[0])
        self.assertTrue(found.guess)
        self.assertEqual([], find([ovs('q')], both, [port()], both[0]))

    def test_hosts_name_stays_text(self):
        host = "a'; reboot; $(b)"
        said = report.text(find([], [], [port(host)]), {}, {})
        [line] = [line for line in said.splitlines() if 'port set' in line]
        self.assertEqual([f'--host={host}', 'port'], shlex.split(line)[3:])

    def test_yes_alone_is_refused(self):
        self.assertIn('--repair',
                      self.segdel('audit', '--yes', status=2).stderr)
