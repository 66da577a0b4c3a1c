"""Tests that run inside a lab. They share no code with the scenarios."""

from concurrent import futures
import logging
import os
import pathlib
import re
import subprocess
import time

from keystoneauth1 import loading
from keystoneauth1 import session
from neutronclient.v2_0 import client
import psutil
import pymysql

from tests import base

SCENARIOS = 'neutron_segdel_tempest.tests.scenario.test_segment_'
HEADLINE = 'auto_delete.AutoDeleteTest.test_subnet_then_segment'

# The library announces its deprecation whenever a client is made.
logging.getLogger('neutronclient').setLevel(logging.ERROR)


def login():
    options = {name: os.environ[f'OS_{name.upper()}'] for name in (
        'auth_url', 'username', 'password', 'project_name',
        'user_domain_name', 'project_domain_name')}
    auth = loading.get_plugin_loader('password').load_from_options(**options)
    return session.Session(auth)


def grant_service_role():
    """Give the admin the role that may add a second binding to a port."""
    admin, url = login(), os.environ['OS_AUTH_URL']
    [role] = admin.get(f'{url}/roles?name=service').json()['roles']
    admin.put(f'{url}/projects/{admin.get_project_id()}/users/'
              f'{admin.get_user_id()}/roles/{role["id"]}')


def neutron_client():
    return client.Client(session=login())


def database(port=3306):
    return pymysql.connect(host='127.0.0.1', port=port, database='neutron',
                           user='root', ssl_disabled=True)


def query(statement, *args, port=3306):
    with database(port) as connection, connection.cursor() as cursor:
        cursor.execute(statement, args or None)
        connection.commit()
        return cursor.fetchall()


def processes(pattern):
    """List the live processes whose command line starts with those words."""
    return [process for process in psutil.process_iter(['cmdline'])
            if re.match(pattern, ' '.join(process.info['cmdline'] or ()))]


def _interface(port):
    return f'vm{port["id"][:8]}'


def plug(port):
    name = _interface(port)
    subprocess.check_call([
        'ovs-vsctl', 'add-port', 'br-int', name, '--', 'set', 'interface',
        name, 'type=internal', f'external_ids:iface-id={port["id"]}',
        f'external_ids:attached-mac={port["mac_address"]}'])
    subprocess.check_call(['ip', 'link', 'set', name, 'address',
                           port['mac_address'], 'up'])


def unplug(port):
    subprocess.check_call(['ovs-vsctl', 'del-port', _interface(port)])


def dhcp_client(port, seconds):
    """The command that asks for a lease on a port that is plugged."""
    return ['busybox', 'udhcpc', '-i', _interface(port), '-f', '-n', '-q',
            '-t', str(seconds), '-T', '1', '-s', '/bin/true']


class TestCase(base.TestCase):
    lease_seconds = 10

    def setUp(self):
        super().setUp()
        self.api = neutron_client()

    def wait_for(self, condition, look, interval=0.2):
        deadline = time.monotonic() + 60
        while not (found := look()):
            self.assertLess(time.monotonic(), deadline, f'no {condition}')
            time.sleep(interval)
        return found

    def create_network(self, physnet='physnet1'):
        network = self.api.create_network({'network': {
            'provider:network_type': 'vlan',
            'provider:physical_network': physnet}})['network']['id']
        self.addCleanup(self.delete_network, network)
        return network

    def delete_network(self, network):
        for port in self.api.list_ports(network_id=network)['ports']:
            if port['device_owner'] != 'network:dhcp':
                self.api.delete_port(port['id'])
        self.api.delete_network(network)

    def create_segment(self, network, physnet='physnet0'):
        return self.api.create_segment({'segment': {
            'network_id': network, 'network_type': 'vlan',
            'physical_network': physnet}})['segment']['id']

    def create_subnet(self, network, **fields):
        return self.api.create_subnet({'subnet': {
            'network_id': network, 'ip_version': 4, 'cidr': '10.0.4.0/24',
            **fields}})['subnet']['id']

    def create_port(self, network, host='', **fields):
        return self.api.create_port({'port': {
            'network_id': network, 'binding:host_id': host, **fields}})['port']

    def dhcp_port(self, network):
        return self.wait_for('ACTIVE DHCP port', lambda: self.api.list_ports(
            network_id=network, device_owner='network:dhcp',
            status='ACTIVE')['ports'])[0]['id']

    def plug_after_dhcp(self, port):
        # If the DHCP and the L2 agent report a port at once, Neutron 29's
        # provisioning_complete() leaves it DOWN.
        self.wait_for('report by the DHCP agent', lambda: not query(
            'SELECT 1 FROM provisioningblocks JOIN ports USING '
            "(standard_attr_id) WHERE id = %s AND entity = 'DHCP'",
            port['id']))
        plug(port)

    def assert_lease(self, network, subnet=None):
        """Assert that a new port gets a lease, and delete that port."""
        port = self.create_port(network, 'lab', **(
            {'fixed_ips': [{'subnet_id': subnet}]} if subnet else {}))
        self.plug_after_dhcp(port)
        self.assert_leased(port)
        unplug(port)
        self.api.delete_port(port['id'])

    def assert_leased(self, port):
        [active] = self.wait_for(
            'ACTIVE client port', lambda: self.api.list_ports(
                id=port['id'], status='ACTIVE')['ports'])
        said = self.call(*dhcp_client(port, self.lease_seconds)).stderr
        self.assertIn(f'lease of {active["fixed_ips"][0]["ip_address"]} ',
                      said)

    def run_scenario(self, name, config, status):
        # In oslo.config, the last value wins.
        (self.tmp / 'tempest.conf').write_text(
            pathlib.Path('etc/tempest.conf').read_text() + config)
        said = self.call(
            'python', '-m', 'unittest', '-v', SCENARIOS + name, status=status,
            env={**os.environ, 'TEMPEST_CONFIG_DIR': str(self.tmp)}).stderr
        self.assertEqual([], self.api.list_networks()['networks'])
        return said

    def queued_behind_row(self, table, row_id, *requests, meanwhile=None):
        """Stop requests at a locked row, then let them go on in order.

        Return their futures, done.
        """
        def waiting():
            return query("SELECT COUNT(*) FROM information_schema.innodb_trx "
                         "WHERE trx_state = 'LOCK WAIT'")[0][0]

        sent = []
        with futures.ThreadPoolExecutor() as pool, database() as holder:
            holder.cursor().execute(
                f'SELECT id FROM {table} WHERE id = %s FOR UPDATE', [row_id])
            for request in requests:
                sent.append(pool.submit(request))
                self.wait_for('wait for the lock',
                              lambda: waiting() >= len(sent))
            if meanwhile:
                meanwhile()
        return sent
