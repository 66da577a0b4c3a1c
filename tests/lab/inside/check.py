"""The check command, against the lab that these tests run in."""

from concurrent import futures
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading

import ddt
import psutil

from neutron_segdel.check import scenarios
from neutron_segdel.lab.services import keystone
from neutron_segdel_tempest import catalog
from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import proxy
from tests.lab.inside import routed_dhcp

LEFTOVER = 'test_leftover_dhcp_port'
# The whole command, with only the scenarios in argv[1] and few refusals.
TRIMMED = """\
import os, sys
from neutron_segdel import cli
from neutron_segdel.check import servers
from neutron_segdel_tempest import catalog, config
servers.QUESTIONS = int(os.environ.get('QUESTIONS', 2))
[rounds] = (each for each in config.OPTIONS if each.name == 'overlap_rounds')
rounds.default = int(os.environ.get('OVERLAP_ROUNDS', rounds.default))
for name in set(catalog.SCENARIOS) - set(sys.argv[1].split()):
    del catalog.SCENARIOS[name]
sys.exit(cli.main(sys.argv[2:]))
"""


class CheckTest(base.TestCase):
    secrets = (keystone.PASSWORD, 'gAAAA')  # How a token starts.

    def environ(self, **changes):
        environ = {**os.environ, 'TMPDIR': str(self.tmp),
                   'HOME': str(self.tmp), **changes}
        return {name: value for name, value in environ.items()
                if value is not None}

    def check(self, *flags, status, answer='', only='', **changes):
        segdel = ([sys.executable, '-c', TRIMMED, only] if only
                  else [outer.SEGDEL])
        self.result = self.call(
            *segdel, 'check', *flags, status=status, input=answer,
            env=self.environ(**changes), cwd=self.tmp)
        self.assert_no_secret(self.result.stdout + self.result.stderr)
        return self.result

    def assert_no_secret(self, said=''):
        said += ''.join(path.read_text(errors='replace')
                        for path in self.tmp.rglob('*')
                        if path.is_file() and path.name != 'clouds.yaml')
        for secret in self.secrets:
            self.assertNotIn(secret, said)

    def add_endpoints(self, region, service_type, **urls):
        login, keystone = base.login(), os.environ['OS_AUTH_URL']
        [service] = login.get(
            f'{keystone}/services?type={service_type}').json()['services']
        login.post(f'{keystone}/regions', json={'region': {'id': region}})
        for interface, url in urls.items():
            made = login.post(f'{keystone}/endpoints', json={'endpoint': {
                'service_id': service['id'], 'region_id': region,
                'interface': interface, 'url': url}}).json()['endpoint']
            self.addCleanup(login.delete, f'{keystone}/endpoints/{made["id"]}')

    def json(self):
        return json.loads((self.tmp / 'out.json').read_text())

    def networks(self):
        return [net['id'] for net in self.api.list_networks()['networks']]

    def dhcp_remains(self):
        return (os.listdir('/run/netns'),
                [process.cmdline() for process in psutil.process_iter(['name'])
                 if process.info['name'] == 'dnsmasq'])

    def verdict(self, *flags, status, **changes):
        said = self.check('--json=out.json', *flags, answer='y\n',
                          status=status, **changes).stdout
        self.assertEqual('--strict' in flags, 'WARNING' in said)
        self.assertEqual([], self.networks())
        return self.json()['rules']


class Unfixed(CheckTest):
    def test_strict_verdict(self):
        held = self.enterContext(contextlib.ExitStack())

        def let_the_agent_lose(request, _):
            if request.startswith('DELETE /v2.0/subnets/'):
                held.enter_context(routed_dhcp.agent_held())
            elif request.startswith('GET /v2.0/ports'):
                held.close()

        # "prove" and the Zuul tests run the other scenarios on this release.
        self.assertEqual({'auto-delete': 'bug'}, self.verdict(
            '--strict', status=1, only='test_subnet_then_segment',
            OS_NETWORK_ENDPOINT_OVERRIDE=self.useFixture(
                proxy.Proxy(let_the_agent_lose)).url))
        self.assertEqual('none', self.json()['servers_patched'])


class Patched(CheckTest):
    def test_strict_verdict(self):
        # Each overlap goes on until both sides have won, and the matrix forces
        # orders in this lab. "prove" plays all of the rounds.
        rules = self.verdict('--strict', status=0, OVERLAP_ROUNDS='2',
                             only=' '.join(catalog.SCENARIOS))
        self.assertEqual(dict.fromkeys(scenarios.RULES, 'holds'), rules)
        self.assertEqual('all', self.json()['servers_patched'])
        self.assertRegex(self.result.stdout,
                         'Servers patched: all; .* only the segment-delete')
        self.wait_for('end of dnsmasq and its namespaces',
                      lambda: self.dhcp_remains() == ([], []))


class Stock(CheckTest):
    def test_strict_verdict(self):
        # Safety runs the upstream rules in this lab. An overlap finds its
        # fault only by chance, so the matrix forces those orders.
        strict = {rule for rule in scenarios.RULES
                  if rule in catalog.STRICT_RULES and
                  (outer.IS_LONG or not rule.endswith(' race'))}
        rules = self.verdict('--strict', status=1, only=' '.join(
            name for name, scenario in catalog.SCENARIOS.items()
            if scenario.rule in strict))
        self.assertEqual(dict.fromkeys(strict, 'broken'), rules)


@ddt.ddt
class Safety(CheckTest):
    """On a Neutron that keeps the upstream rules."""

    def test_default_is_harmless_and_says_what_it_left_out(self):
        base.query('CREATE TABLE routed (version INT, dhcp INT)')
        base.query('CREATE TRIGGER note AFTER INSERT ON subnets FOR EACH ROW '
                   'INSERT INTO routed SELECT NEW.ip_version, NEW.enable_dhcp '
                   'FROM DUAL WHERE NEW.segment_id IS NOT NULL')
        base.query('CREATE TRIGGER keystone.note AFTER INSERT ON '
                   'keystone.user FOR EACH ROW '
                   'INSERT INTO neutron.routed VALUES (0, 0)')
        self.addCleanup(base.query, 'DROP TRIGGER keystone.note')
        self.assertEqual(dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'),
                         self.verdict(status=0))
        self.assertEqual(((6, 0),),
                         base.query('SELECT DISTINCT * FROM routed'))
        self.wait_for('end of dnsmasq and its namespaces',
                      lambda: self.dhcp_remains() == ([], []))

        self.assertEqual(list(catalog.STRICT_RULES),
                         list(self.json()['not_checked']))
        self.assertEqual('none', self.json()['servers_patched'])
        self.assertRegex(self.result.stdout,
                         r'harmless refusal +\| not patched \| run "segdel aud'
                         r'.*live DHCP port(?s:.*)So this cloud has the fault')
        self.assertIn('Left out without --strict: test_routed_subnet',
                      self.result.stdout)
        self.assertRegex(self.result.stderr, r'test_\w+: holds \(5 to go\)')

    def test_asks_first(self):
        for flags, count in (([], 11), (['--strict'], 25)):
            self.assertRegex(self.check('--dry-run', *flags, status=0).stdout,
                             f'about {count} VLAN networks .* on physnet0')
        self.assertIn('nothing was done', self.check(status=2).stderr)

    @ddt.data(
        ([], {'OS_PASSWORD': 'wrong'}, 'refused the login'),
        ([], {'OS_USERNAME': ''}, 'has no user'),
        ([], {'OS_CACERT': 'absent.pem',
              'OS_AUTH_URL': 'https://127.0.0.1:5000'}, 'absent.pem'),
        ([], {'OS_AUTH_URL': 'http://127.0.0.1:9'}, 'cannot reach'),
        ([], {'OS_REGION_NAME': 'Mars'}, 'check the region'),
        ([], {'OS_AUTH_TYPE': 'magic'}, 'invalid auth-type'),
        (['--os-cloud=absent'], {}, 'absent'),
        (['--physnet=physnet1'], {}, 'maps physnet1'))
    @ddt.unpack
    def test_refusal_is_one_sentence(self, flags, changes, words):
        [line] = self.check('--yes', *flags, status=2,
                            **changes).stderr.splitlines()
        self.assertIn(words, line)

    def test_non_admin(self):
        login, url = base.login(), os.environ['OS_AUTH_URL']
        user = login.post(f'{url}/users', json={'user': {
            'name': 'member', 'password': 'pw'}}).json()['user']['id']
        [role] = login.get(f'{url}/roles?name=member').json()['roles']
        login.put(f'{url}/projects/{login.get_project_id()}/users/{user}'
                  f'/roles/{role["id"]}')
        self.assertIn('not an admin', self.check(
            '--yes', status=2, OS_USERNAME='member', OS_PASSWORD='pw').stderr)

    def interrupt(self, number, times=1):
        process = subprocess.Popen(
            [outer.SEGDEL, 'check', '--yes', '--json=out.json'], text=True,
            env=self.environ(), cwd=self.tmp, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE)
        self.wait_for('subnet', lambda: self.api.list_subnets()['subnets'])
        process.send_signal(number)
        if times == 2:
            self.assertTrue(any('once more' in line
                                for line in process.stderr))
            process.send_signal(number)
        self.said = process.communicate(timeout=120)
        return process.returncode

    @ddt.data((1, 'holds', ''), (2, 'error', 'interrupted'))
    @ddt.unpack
    def test_ctrl_c_tells_what_is_known(self, times, outcome, message):
        self.assertEqual(130, self.interrupt(signal.SIGINT, times))
        self.assertEqual([], self.networks())
        self.assertRegex(self.said[0], r'subnets block +\| missing')
        self.assertNotIn('fail', self.said[1])
        self.assertEqual([(outcome, message)], [
            (each['outcome'], each['message'])
            for each in self.json()['scenarios']
            if each['outcome'] != 'missing'])

    def test_cleanup_after_a_kill_spares_other_networks(self):
        other = self.create_network()
        self.interrupt(signal.SIGKILL)
        self.assert_no_secret()
        self.assertEqual(2, len(self.networks()))
        self.check('--cleanup', '--yes', status=0)
        self.assertEqual([other], self.networks())
        self.assertEqual([], self.api.list_address_scopes()['address_scopes'])

    def test_cleanup_spares_a_check_that_is_running(self):
        spared = threading.Event()

        def hold_the_delete(request, _):
            if request.startswith('DELETE /v2.0/segments'):
                spared.wait(120)

        front = self.useFixture(proxy.Proxy(hold_the_delete))
        with futures.ThreadPoolExecutor() as pool:
            running = pool.submit(
                self.verdict, status=0, only='test_subnet_blocks',
                OS_NETWORK_ENDPOINT_OVERRIDE=front.url)
            try:
                self.wait_for('subnet',
                              lambda: self.api.list_subnets()['subnets'])
                said = self.segdel('check', '--cleanup', '--yes').stdout
                self.assertEqual(1, len(self.networks()))
            finally:
                spared.set()
        self.assertIn('that check is still running', said)
        self.assertEqual('holds', running.result()['subnets block'])
