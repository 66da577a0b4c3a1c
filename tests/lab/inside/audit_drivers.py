"""The audit, on ports that real drivers other than the lab's have bound."""

import os
import pathlib

from neutronclient.common import exceptions
from neutronclient.v2_0 import client

from tests.lab.inside import audit
from tests.lab.inside import base
from tests.lab.inside import side_server
from tests.lab.matrix import arena as arenas

NODE = '0c3f5c9e-7f51-4b52-9d0e-0a8d1f0f6b11'
CONFIG = """\
[DEFAULT]
enable_dvr = true

[ml2]
mechanism_drivers = openvswitch,genericswitch

[genericswitch:rack]
device_type = netmiko_fake
"""
DRIVER_CALLS = pathlib.Path(arenas.__file__).with_name('driver_calls.py')


class DriversTest(audit.AuditTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        base.grant_service_role()
        cls.server = side_server.Server(CONFIG, application=DRIVER_CALLS,
                                        venv=os.environ['NGS_ENVIRONMENT'])
        cls.server.setUp()
        cls.addClassCleanup(cls.server.cleanUp)

    def setUp(self):
        super().setUp()
        self.api = client.Client(session=base.login(),
                                 endpoint_override=self.server.url)
        self.network = self.create_network('physnet0')
        [segment] = self.api.list_segments()['segments']
        self.segment = segment['id']

    def in_server(self, function, **arguments):
        base.login().post(f'{self.server.url}/call/{function}', json=arguments)

    def assert_healthy(self, why_not_judged):
        self.assertEqual([], self.audit(status=0))
        [(why, count)] = self.json()['not_judged'].items()
        self.assertIn(why_not_judged, why)
        self.assertIn(f'segment of 1 port: {why}', self.said.stdout)

    def assert_named(self, port):
        self.assertRaises(exceptions.Conflict, self.api.delete_segment,
                          self.segment)
        self.create_segment(self.network, 'physnet1')
        self.assertEqual([], self.audit(f'--segment={self.segment}', status=0))
        self.assertEqual([port], self.json()['may_be_bound'])
        self.assertIn(port, *self.sql('that segment'))

    def test_bare_metal_port(self):
        # So ironic-neutron-agent reports a node whose ports have no physnet.
        self.in_server('report_agent', agent_type='Baremetal Node', host=NODE,
                       configurations={'bridge_mappings': {}})
        port = self.create_port(self.network, NODE, **{
            'binding:vnic_type': 'baremetal',
            'binding:profile': {'local_link_information': [
                {'switch_info': 'rack', 'port_id': 'eth7'}]}})
        self.assertEqual('other', port['binding:vif_type'])
        self.assert_healthy('genericswitch')
        self.assert_named(port['id'])

    def test_port_with_no_active_binding(self):
        self.in_server('report_agent', agent_type='Open vSwitch agent',
                       host='target',
                       configurations={'bridge_mappings': {'physnet0': 'br'}})
        port = self.create_port(self.network, 'lab',
                                device_owner='compute:nova')['id']
        self.api.create_port_binding(port, {'binding': {'host': 'target'}})
        self.api.delete_port_binding(port, 'lab')
        self.assert_healthy('no active binding')
        self.assert_named(port)

    def test_distributed_router_interface(self):
        subnet = self.create_subnet(self.network, enable_dhcp=False)
        router = self.api.create_router(
            {'router': {'distributed': True}})['router']['id']
        self.addCleanup(self.api.delete_router, router)
        port = self.api.add_interface_router(
            router, {'subnet_id': subnet})['port_id']
        self.addCleanup(self.api.remove_interface_router, router,
                        {'subnet_id': subnet})
        self.in_server('bind_distributed', port_id=port, host='lab',
                       router_id=router)
        self.assert_healthy('distributed')
        # Or its subnet would be left on a segment that no host reaches.
        self.in_server('report_agent', agent_type='Open vSwitch agent',
                       host='other',
                       configurations={'bridge_mappings': {'physnet1': 'br'}})
        self.assert_named(port)
