"""Leases, processes and namespaces as a routed network changes.

Each of these fails on stock Neutron.
"""

import contextlib
import os

import psutil

from tests import base as outer
from tests.lab.inside import base


@contextlib.contextmanager
def agent_held():
    agent = base.processes(r'(\S*head_start.py .*)?neutron-dhcp-agent')
    assert agent, 'no DHCP agent was found'
    with contextlib.ExitStack() as stack:
        for process in agent:
            process.suspend()
            stack.callback(resume, process)
        yield


def resume(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        process.resume()


class RoutedDhcpTest(base.TestCase):
    # The agent may first have to resync, and to restart dnsmasq.
    lease_seconds = 30

    def setUp(self):
        super().setUp()
        self.network = self.create_network('physnet0')
        self.segment = self.api.list_segments(
            network_id=self.network)['segments'][0]['id']
        self.addCleanup(self.assert_teardown_leaves_nothing)

    def delete_network(self, network):
        if self.api.list_networks(id=network)['networks']:
            super().delete_network(network)

    def servers(self):
        return base.processes(f'dnsmasq .*{self.network}')

    def wait_for_servers(self, count):
        self.wait_for(f'{count} dnsmasq', lambda: len(self.servers()) == count)

    def assert_teardown_leaves_nothing(self):
        self.delete_network(self.network)
        self.wait_for_servers(0)
        self.wait_for('end of the namespace', lambda: not os.path.exists(
            f'/run/netns/qdhcp-{self.network}'))

    def subnet(self, index, segment):
        return self.create_subnet(self.network, segment_id=segment,
                                  cidr=f'10.0.{index}.0/24')

    def port_on(self, subnet):
        return self.wait_for('DHCP address', lambda: self.api.list_ports(
            device_owner='network:dhcp', status='ACTIVE',
            fixed_ips=f'subnet_id={subnet}')['ports'])[0]

    def live_subnet(self, index, segment):
        subnet = self.subnet(index, segment)
        self.port_on(subnet)
        self.assert_lease(self.network, subnet)
        return subnet

    def test_second_subnet(self):
        first = self.live_subnet(1, self.segment)
        second = self.live_subnet(2, self.segment)
        self.assert_lease(self.network, first)
        self.assertEqual(2, len(self.port_on(second)['fixed_ips']))
        self.assertEqual(1, len(self.servers()))

    @outer.long_only
    def test_deleted_port(self):
        subnet = self.live_subnet(1, self.segment)
        self.api.delete_port(self.port_on(subnet)['id'])
        self.port_on(subnet)
        self.assert_lease(self.network, subnet)

    @outer.long_only
    def test_port_deleted_behind_a_refresh(self):
        subnet = self.subnet(1, self.segment)
        port = self.port_on(subnet)
        with agent_held():
            self.api.update_subnet(subnet, {'subnet': {'name': 'refresh'}})
            self.api.delete_port(port['id'])
        self.port_on(subnet)
        self.assert_lease(self.network, subnet)

    def test_subnet_deleted_during_its_set_up(self):
        subnet = self.subnet(1, self.segment)
        self.wait_for('DHCP port', lambda: self.api.list_ports(
            network_id=self.network)['ports'])
        with agent_held():
            self.assertEqual([], self.servers(), 'the set-up is over')
            self.api.delete_subnet(subnet)
        self.api.delete_segment(self.segment)
        # Once a later network is served, the agent has passed this one.
        later = self.create_network('physnet0')
        self.create_subnet(later)
        self.dhcp_port(later)
        self.assert_teardown_leaves_nothing()

    def test_network_deleted_while_the_agent_is_down(self):
        self.live_subnet(1, self.segment)
        with agent_held():
            self.delete_network(self.network)
            self.segdel('restart')
        self.assert_teardown_leaves_nothing()

    def test_live_subnet_is_given_its_segment(self):
        subnet = self.live_subnet(1, None)
        before = self.port_on(subnet)
        self.api.update_subnet(subnet,
                               {'subnet': {'segment_id': self.segment}})
        self.assert_lease(self.network, subnet)
        self.assertEqual(before['id'], self.port_on(subnet)['id'])
        self.assertEqual(1, len(self.servers()))

    @outer.long_only
    def test_two_segments_on_one_host(self):
        other = self.create_segment(self.network)
        first = self.live_subnet(1, self.segment)
        second = self.live_subnet(2, other)
        self.assert_lease(self.network, first)
        self.wait_for_servers(2)
        kept = self.port_on(second)['id']

        self.api.delete_subnet(first)
        self.api.delete_segment(self.segment)

        self.wait_for_servers(1)
        self.assert_lease(self.network, second)
        self.assertEqual(kept, self.port_on(second)['id'])

    @outer.long_only
    def test_rescheduling(self):
        subnet = self.live_subnet(1, self.segment)
        [agent] = self.api.list_agents(binary='neutron-dhcp-agent')['agents']
        self.api.remove_network_from_dhcp_agent(agent['id'], self.network)
        self.wait_for_servers(0)
        self.api.add_network_to_dhcp_agent(agent['id'],
                                           {'network_id': self.network})
        self.assert_lease(self.network, subnet)
