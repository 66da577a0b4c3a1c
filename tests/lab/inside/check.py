"""The check command, against the lab that these tests run in."""

import json
import os
import signal
import subprocess

import ddt

from neutron_segdel_tempest import catalog
from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import tls


class CheckTest(base.TestCase):
    def environ(self, **changes):
        return {**os.environ, 'TMPDIR': str(self.tmp), 'HOME': str(self.tmp),
                **changes}

    def check(self, *flags, status, answer='', **changes):
        result = self.segdel('check', *flags, status=status, input=answer,
                             env=self.environ(**changes), cwd=self.tmp)
        self.assert_no_secret(result.stdout + result.stderr)
        return result

    def assert_no_secret(self, said=''):
        said += ''.join(path.read_text(errors='replace')
                        for path in self.tmp.rglob('*')
                        if path.is_file() and path.name != 'clouds.yaml')
        self.assertNotIn(os.environ['OS_PASSWORD'], said)
        self.assertNotIn('gAAAA', said)  # How every Fernet token starts.

    def networks(self):
        return [net['id'] for net in self.api.list_networks()['networks']]

    def verdict(self, *flags, status, **changes):
        said = self.check('--json=out.json', *flags, answer='y\n',
                          status=status, **changes).stdout
        self.assertEqual('--strict' in flags, 'HTTP 500' in said)
        self.assertEqual([], self.networks())
        return json.loads((self.tmp / 'out.json').read_text())['rules']


class Unfixed(CheckTest):
    def test_strict_verdict(self):
        rules = self.verdict('--strict', status=1)
        self.assertEqual(['bug', 'holds', 'holds', 'holds'],
                         [rules[rule] for rule in catalog.RULES[:4]])


class Patched(CheckTest):
    def test_strict_verdict(self):
        self.assertEqual(dict.fromkeys(catalog.RULES, 'holds'),
                         self.verdict('--strict', status=0))


class Stock(CheckTest):
    def test_strict_verdict(self):
        rules = self.verdict('--strict', status=1)
        self.assertEqual(['holds', 'holds', 'holds', 'broken', 'broken'],
                         [rules[rule] for rule in catalog.RULES[:5]])


@ddt.ddt
class Safety(CheckTest):
    """On a Neutron that keeps the upstream rules."""

    def test_default_makes_no_user_and_no_routed_ipv4_subnet(self):
        base.query('CREATE TABLE routed (version INT)')
        base.query('CREATE TRIGGER note AFTER INSERT ON subnets FOR EACH ROW '
                   'INSERT INTO routed SELECT NEW.ip_version FROM DUAL '
                   'WHERE NEW.segment_id IS NOT NULL')
        base.query('CREATE TRIGGER keystone.note AFTER INSERT ON '
                   'keystone.user FOR EACH ROW '
                   'INSERT INTO neutron.routed VALUES (0)')
        self.addCleanup(base.query, 'DROP TRIGGER keystone.note')
        self.assertEqual(dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'),
                         self.verdict(status=0))
        self.assertEqual(((6,),), base.query('SELECT DISTINCT * FROM routed'))

    def test_region_interface_and_ca_file(self):
        certificate = tls.make_certificate(self.tmp)
        keystone = self.useFixture(tls.Front(5000, certificate))
        neutron = self.useFixture(tls.Front(9696, certificate))
        login, url = base.login(), os.environ['OS_AUTH_URL']
        [service] = login.get(
            f'{url}/services?type=network').json()['services']
        login.post(f'{url}/regions', json={'region': {'id': 'Two'}})
        for interface, address in (('admin', 'http://127.0.0.1:9'),
                                   ('internal', neutron.url)):
            login.post(f'{url}/endpoints', json={'endpoint': {
                'service_id': service['id'], 'region_id': 'Two',
                'interface': interface, 'url': address}})
        where = {'OS_AUTH_URL': keystone.url, 'OS_REGION_NAME': 'Two',
                 'OS_INTERFACE': 'internal'}

        [line] = self.check('--yes', status=2, **where).stderr.splitlines()
        self.assertIn('OS_CACERT', line)
        self.assertEqual(
            dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'),
            self.verdict(status=0, OS_CACERT=str(certificate), **where))
        self.assertIn(b'DELETE /v2.0/segments/', neutron.sent)

    def test_asks_first(self):
        self.assertIn('on physnet0', self.check('--dry-run', status=0).stdout)
        self.assertIn('nothing was done', self.check(status=2).stderr)

    def test_clouds_yaml(self):
        auth = {name[3:].lower(): os.environ[name] for name in os.environ
                if name.startswith(('OS_AUTH', 'OS_USER', 'OS_P'))}
        (self.tmp / 'clouds.yaml').write_text(
            json.dumps({'clouds': {'mine': {'auth': auth}}}))
        self.assertIn('As admin', self.check(
            '--os-cloud=mine', '--dry-run', status=0).stdout)

    @ddt.data(
        ([], {'OS_PASSWORD': 'wrong'}, 'refused the login'),
        ([], {'OS_USERNAME': ''}, 'has no user'),
        ([], {'OS_CACERT': 'absent.pem',
              'OS_AUTH_URL': 'https://127.0.0.1:5000'}, 'absent.pem'),
        ([], {'OS_AUTH_URL': 'http://127.0.0.1:9'}, 'cannot reach'),
        ([], {'OS_REGION_NAME': 'Mars'}, 'check the region'),
        ([], {'OS_AUTH_TYPE': 'v3oidcpassword'}, 'by password only'),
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

    def interrupt(self, number):
        process = subprocess.Popen(
            [outer.SEGDEL, 'check', '--yes'], env=self.environ(),
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.wait_for('subnet', lambda: self.api.list_subnets()['subnets'])
        process.send_signal(number)
        return process.wait(120)

    def test_ctrl_c_leaves_nothing(self):
        self.assertEqual(130, self.interrupt(signal.SIGINT))
        self.assertEqual([], self.networks())

    def test_cleanup_after_a_kill_spares_other_networks(self):
        other = self.create_network()
        self.interrupt(signal.SIGKILL)
        self.assert_no_secret()
        self.assertEqual(2, len(self.networks()))
        self.check('--cleanup', '--yes', status=0)
        self.assertEqual([other], self.networks())
