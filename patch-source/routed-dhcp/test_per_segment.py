#    Licensed under the Apache License, Version 2.0 (the "License"); you may
#    not use this file except in compliance with the License. You may obtain
#    a copy of the License at
#
#         http://www.apache.org/licenses/LICENSE-2.0
#
#    Unless required by applicable law or agreed to in writing, software
#    distributed under the License is distributed on an "AS IS" BASIS, WITHOUT
#    WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied. See the
#    License for the specific language governing permissions and limitations
#    under the License.

import os
from unittest import mock

from neutron_lib import constants
from neutron_lib import context
from neutron_lib.plugins import directory
from oslo_config import cfg
from oslo_utils import uuidutils

from neutron.agent.dhcp import agent as dhcp_agent
from neutron.agent.dhcp import per_segment
from neutron.agent import dhcp_agent as entry
from neutron.agent.linux import dhcp
from neutron.api.rpc.handlers import dhcp_rpc
from neutron.common import utils
from neutron.db import agentschedulers_db
from neutron.objects import network as network_obj
from neutron.tests import base

NETWORK_ID = uuidutils.generate_uuid()
HOST = 'host'


def device_id(vlan=None, host=HOST):
    return utils.get_dhcp_agent_device_id(NETWORK_ID, host, vlan)


def dhcp_port(vlan, subnet_id):
    return {'id': 'port-%s' % subnet_id, 'network_id': NETWORK_ID,
            'device_id': device_id(vlan),
            'fixed_ips': [{'subnet_id': subnet_id}]}


def network(ports=(), **vlans):
    """Return one with a subnet of each name, on that VLAN or on none."""
    return dhcp.NetModel({
        'id': NETWORK_ID, 'admin_state_up': True, 'ports': list(ports),
        'non_local_subnets': [],
        'segments': [{'id': vlan, 'segmentation_id': vlan}
                     for vlan in vlans.values() if vlan],
        'subnets': [{'id': name, 'cidr': '10.0.%d.0/24' % ord(name),
                     'ip_version': 4, 'enable_dhcp': True, 'segment_id': vlan}
                    for name, vlan in vlans.items()]})


class AgentTestCase(base.BaseTestCase):

    def setUp(self):
        super().setUp()
        entry.register_options(cfg.CONF)
        self.confs = self.get_new_temp_dir().path
        self.config(host=HOST, dhcp_confs=self.confs)
        mock.patch.object(dhcp_agent, 'loopingcall').start()
        self.agent = dhcp_agent.DhcpAgent(HOST)
        self.agent.cache = dhcp_agent.NetworkCache()
        self.agent.dhcp_driver_cls = dhcp.Dnsmasq
        self.agent.plugin_rpc = mock.Mock()
        self.agent.update_isolated_metadata_proxy = mock.Mock()
        self.agent.disable_isolated_metadata_proxy = mock.Mock()
        self.agent._call_driver = mock.Mock(return_value=True)

    def start_server(self, vlan):
        folder = os.path.join(self.confs, str(vlan or ''), NETWORK_ID)
        os.makedirs(folder)
        with open(os.path.join(folder, 'interface'), 'w') as f:
            f.write('tap%s' % vlan)

    def neutron_has(self, net):
        self.agent.plugin_rpc.get_network_info.return_value = net

    def calls(self):
        return [(call.args[0],
                 getattr(call.kwargs.get('segment'), 'segmentation_id', None))
                for call in self.agent._call_driver.call_args_list]


class TestAgent(AgentTestCase):

    def test_each_server_sees_its_own_subnets(self):
        net = network(a=1, b=2)
        self.agent.call_driver('reload_allocations', net)
        parts = [c.args[1] for c in self.agent._call_driver.call_args_list]
        self.assertEqual(
            [(['a'], ['b']), (['b'], ['a'])],
            [([s.id for s in part.subnets],
              [s.id for s in part.non_local_subnets]) for part in parts])
        self.assertIs(net.ports, parts[0].ports)
        self.assertEqual(network(a=1, b=2), net)

    def test_all_servers_stop_before_one_starts(self):
        self.agent.call_driver('enable', network(a=1, b=2))
        self.assertEqual([('disable', 1), ('disable', 2), ('enable', 1),
                          ('enable', 2)], self.calls())

    def test_server_of_a_deleted_subnet_is_stopped(self):
        self.start_server(1)
        self.start_server(2)
        self.agent.call_driver('restart', network(b=2))
        self.assertEqual([('disable', 1), ('restart', 2)], self.calls())

    def test_new_segment_id_passes_the_port_on(self):
        self.start_server(None)
        self.agent.cache.put(network(a=None))
        self.neutron_has(network([dhcp_port(None, 'a')], a=1))
        self.agent.refresh_dhcp_helper(NETWORK_ID)
        self.assertEqual([('hand_over', None), ('restart', 1)], self.calls())

    def test_cache_has_the_subnets_that_were_set_up(self):
        self.neutron_has(network([dhcp_port(1, 'a')]))
        self.agent.configure_dhcp_for_network(network(a=1))
        self.assertEqual(network([dhcp_port(1, 'a')], a=1),
                         self.agent.cache.get_network_by_subnet_id('a'))

    def test_server_of_an_uncached_network_is_stopped(self):
        self.start_server(1)
        self.agent.disable_dhcp_helper(NETWORK_ID)
        self.assertIn(('disable', 1), self.calls())

    def test_restarted_agent_knows_routed_networks(self):
        self.start_server(1)
        self.agent._populate_networks_cache()
        self.assertEqual([NETWORK_ID],
                         list(self.agent.cache.get_network_ids()))

    def test_deleted_port_is_replaced_and_nothing_stopped(self):
        self.agent.cache.put(network([dhcp_port(1, 'a')], a=1, b=2))
        self.agent._port_delete({'port_id': 'port-a',
                                 'network_id': NETWORK_ID})
        self.assertIn(NETWORK_ID, self.agent.needs_resync_reasons)
        self.assertEqual([], self.calls())

    def test_port_that_the_cache_has_lost_is_replaced(self):
        payload = {'port_id': 'unknown', 'network_id': NETWORK_ID}
        self.agent.cache.put(network([dhcp_port(1, 'a')], a=1))
        self.agent._port_delete(payload)
        self.assertNotIn(NETWORK_ID, self.agent.needs_resync_reasons)
        self.agent.cache.put(network(a=1))
        self.agent._port_delete(payload)
        self.assertIn(NETWORK_ID, self.agent.needs_resync_reasons)

    def test_is_port_on_this_agent(self):
        port = dhcp_port(1, 'a')
        self.assertTrue(self.agent._is_port_on_this_agent(port))
        port['device_id'] = device_id(1, 'other')
        self.assertFalse(self.agent._is_port_on_this_agent(port))


class TestDriver(AgentTestCase):

    def setUp(self):
        super().setUp()
        mock.patch.object(dhcp.agent_common_utils,
                          'load_interface_driver').start()
        mock.patch.dict(dhcp.Dnsmasq._interfaces, clear=True).start()
        self.delete_namespace = mock.patch.object(
            dhcp.ip_lib, 'delete_network_namespace').start()

    def driver(self, net):
        segment, part = per_segment._servers(net)[0]
        self.start_server(segment and segment.segmentation_id)
        return dhcp.Dnsmasq(cfg.CONF, part, mock.Mock(),
                            plugin=self.agent.plugin_rpc, segment=segment)

    def test_lone_server_keeps_local_service(self):
        cmd = self.driver(network(a=1))._build_cmdline_callback('pid')
        self.assertNotIn('--interface=tap1', cmd)

    def test_server_beside_another_keeps_to_its_interface(self):
        cmd = self.driver(network(a=1, b=2))._build_cmdline_callback('pid')
        self.assertIn('--interface=tap1', cmd)

    def test_namespace_stays_for_another_server(self):
        dhcp.Dnsmasq._add_running_interface('tap2', NETWORK_ID)
        self.driver(network(a=1, b=2)).disable()
        self.delete_namespace.assert_not_called()

    def test_hand_over(self):
        net = network([dhcp_port(None, 'a')], a=None)
        self.driver(net).hand_over(net.ports[0],
                                   dhcp.DictModel(segmentation_id=1))
        self.assertEqual(device_id(1), net.ports[0].device_id)
        self.assertEqual([], os.listdir(self.confs))
        self.agent.plugin_rpc.release_dhcp_port.assert_not_called()


class TestServer(base.BaseTestCase):

    def setUp(self):
        super().setUp()
        self.plugin = mock.MagicMock()
        self.plugin.get_dhcp_agents_hosting_networks.return_value = ['agent']
        self.plugin.get_subnets.return_value = [{'segment_id': 'segment'}]
        mock.patch.object(directory, 'get_plugin',
                          return_value=self.plugin).start()
        mock.patch.object(
            network_obj.NetworkSegment, 'get_objects',
            return_value=[mock.Mock(hosts=[HOST], segmentation_id=1)]).start()

    def is_updated(self, old_device_id, host=HOST, **changes):
        self.plugin.get_port.return_value = dict(dhcp_port(1, 'a'),
                                                 device_id=old_device_id)
        return bool(dhcp_rpc.DhcpRpcCallback().update_dhcp_port(
            context.get_admin_context(), host=host, port_id='port-a',
            port={'port': dict(changes, network_id=NETWORK_ID)}))

    def test_agent_updates_only_its_own_port(self):
        self.assertTrue(self.is_updated(device_id(1)))
        self.assertFalse(self.is_updated(device_id(1), host='other'))

    def test_reserved_port_stays_with_its_segment(self):
        reserved = constants.DEVICE_ID_RESERVED_DHCP_PORT
        self.assertTrue(self.is_updated(reserved, device_id=device_id(1)))
        self.assertFalse(self.is_updated(reserved, device_id=device_id(2)))
        self.assertFalse(self.is_updated(reserved, host='other',
                                         device_id=device_id(1, 'other')))

    @mock.patch.object(network_obj, 'NetworkDhcpAgentBinding')
    def test_removed_agents_port_is_reserved(self, _binding):
        ports = [dhcp_port(1, 'a'),
                 dict(dhcp_port(2, 'b'), device_id=device_id(2, 'other'))]
        self.plugin._get_agent.return_value = {'host': HOST}
        self.plugin.get_ports.side_effect = [[], ports]
        mixin = agentschedulers_db.DhcpAgentSchedulerDbMixin
        mixin.remove_network_from_dhcp_agent(self.plugin, mock.Mock(), 'agent',
                                             NETWORK_ID, notify=False)
        self.assertEqual(
            [constants.DEVICE_ID_RESERVED_DHCP_PORT, device_id(2, 'other')],
            [port['device_id'] for port in ports])
