"""Each way to log in, and to say where Neutron is."""

import json
import os
import time
import uuid

import ddt

from neutron_segdel.lab.services import keystone
from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import check
from tests.lab.inside import proxy
from tests.lab.inside import tls

KEYSTONE = keystone.URL
NO_ENVIRON = {name: None for name in os.environ if name.startswith('OS_')}
PASSWORD = {name[3:].lower(): os.environ[name] for name in os.environ
            if name.startswith(('OS_AUTH', 'OS_USER', 'OS_P'))}
NOWHERE = 'http://127.0.0.1:9'


class LoginTest(check.CheckTest):
    def assert_holds(self, *flags, **changes):
        self.assertEqual({'auto-delete': 'holds'}, self.verdict(
            *flags, status=0, only=check.LEFTOVER,
            **{**NO_ENVIRON, **changes}))

    def write_cloud(self, **cloud):
        (self.tmp / 'clouds.yaml').write_text(
            json.dumps({'clouds': {'mine': {'auth': PASSWORD, **cloud}}}))

    def application_credential(self):
        login = base.login()
        made = login.post(
            f'{KEYSTONE}/users/{login.get_user_id()}/application_credentials',
            json={'application_credential': {'name': self.tmp.name}}
        ).json()['application_credential']
        self.secrets += (made['secret'],)
        return {'auth_url': KEYSTONE, 'application_credential_id': made['id'],
                'application_credential_secret': made['secret']}


@ddt.ddt
class Stock(LoginTest):
    def first_endpoint(self):
        login = base.login()
        return login.auth.get_access(login).service_catalog.get_endpoints(
            'network')['network'][0]

    def plan(self, *flags, **changes):
        return self.check('--os-cloud=mine', '--dry-run', *flags, status=0,
                          **{**NO_ENVIRON, **changes}).stdout

    def test_application_credential_and_token(self):
        self.write_cloud(auth_type='v3applicationcredential',
                         auth=self.application_credential())
        self.assert_holds('--os-cloud=mine')
        self.assert_holds(
            OS_AUTH_URL=KEYSTONE, OS_TOKEN=base.login().get_token(),
            OS_PROJECT_NAME='admin', OS_PROJECT_DOMAIN_NAME='Default',
            OS_USER_DOMAIN_NAME='Default')

    @outer.long_only
    def test_token_that_is_sent_as_it_is(self):
        self.assert_holds(
            OS_AUTH_TYPE='admin_token',
            OS_TOKEN=base.login().get_token(),
            OS_ENDPOINT='http://127.0.0.1:9696')

    def test_client_certificate_and_ca_file(self):
        certificate = tls.make_certificate(self.tmp)
        keystone, neutron = (self.useFixture(tls.Front(port, certificate))
                             for port in (5000, 9696))
        neutron.require_client_certificate(certificate)
        self.write_cloud(auth={**PASSWORD, 'auth_url': keystone.url},
                         network_endpoint_override=f'{neutron.url}/v2.0/')

        [line] = self.check('--os-cloud=mine', status=2).stderr.splitlines()
        self.assertIn('OS_CACERT', line)
        flags = ('--os-cloud=mine', f'--os-cacert={certificate}')
        self.check(*flags, status=2)
        self.assert_holds(*flags, f'--os-cert={certificate}',
                          f'--os-key={certificate.with_suffix(".key")}')
        self.assertIn(b'DELETE /v2.0/segments/', neutron.sent)

    @ddt.data(*outer.every(2, ['internal', ['internal', 'public']]))
    def test_interface_with_no_region(self, interface):
        inner = self.useFixture(proxy.Proxy(lambda *_: None))
        self.add_endpoints(self.tmp.name, 'network', internal=inner.url)
        # Keystone lists endpoints by their random ids.
        while self.first_endpoint()['interface'] == 'internal':
            self.add_endpoints(uuid.uuid4().hex, 'network', admin=NOWHERE)
        self.write_cloud(interface=interface)
        self.assert_holds('--os-cloud=mine')
        # The scenario's, and two questions to the servers.
        self.assertEqual(3, inner.count('DELETE /v2.0/segments/'))

    @outer.long_only
    def test_region_beside_a_named_cloud(self):
        two = self.useFixture(proxy.Proxy(lambda *_: None))
        self.add_endpoints('Two', 'network', public=two.url)
        self.write_cloud(region_name='RegionOne')
        self.assertIn('As admin, in project admin, at http://127.0.0.1:9696 '
                      '(region RegionOne)', self.plan())
        self.write_cloud()
        self.assertIn(f'{two.url} (region Two)',
                      self.plan(OS_REGION_NAME='Two'))
        self.assertIn('(region RegionOne)', self.plan(
            '--os-region-name=RegionOne', OS_REGION_NAME='Two'))

    def test_api_timeout_and_its_flag(self):
        slow = self.useFixture(proxy.Proxy(
            lambda request, _: time.sleep(3 * ('extensions' in request))))
        self.write_cloud(api_timeout=2, network_endpoint_override=slow.url)
        self.assertIn('timed out', self.check(
            '--os-cloud=mine', '--dry-run', status=2).stderr)
        self.plan('--timeout=60')
