"""The audit command, on healthy clouds and behind proxies."""

import json
import os
import re

import ddt

from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import check
from tests.lab.inside import proxy
from tests.lab.inside import side_server

JSON = {'Content-Type': 'application/json'}
ENDLESS = json.dumps({'ports': [], 'ports_links': [
    {'rel': 'next', 'href': 'http://neutron/v2.0/ports?marker=a'}]}).encode()
[NIGHTLY_LOGIN] = re.findall(
    r'(?ms)^\$ (openstack application credential .*?)^```',
    (outer.CHECKOUT / 'docs/audit.md').read_text())
READER = """
openstack project create audits
openstack user create --password "$OS_PASSWORD" reader
openstack role add --user reader --project audits reader
"""


class AuditTest(check.CheckTest):
    def audit(self, *flags, status, answer='', **changes):
        # Spares the minute that an audit gives to a new subnet.
        base.query("UPDATE standardattributes SET updated_at = '2020-01-01' "
                   "WHERE resource_type IN ('networks', 'subnets')")
        self.said = self.call(
            outer.SEGDEL, 'audit', '--json=out.json', *flags, status=status,
            input=answer, env=self.environ(**changes), cwd=self.tmp)
        self.assert_no_secret(self.said.stdout + self.said.stderr)
        return sorted((each['kind'], each['id'], each['guess'])
                      for each in self.json().get('findings', ()))

    def paste(self, status=0, **placeholders):
        """Run the commands that the last audit printed, as they stand."""
        printed = self.said.stdout.partition('--sql describes the')[0]
        script = '\n'.join(re.findall(r'(?m)^    .*', printed))
        self.assertTrue(script, printed)
        for name, value in placeholders.items():
            script = script.replace(name, value)
        (self.tmp / '.my.cnf').write_text(
            '[client]\nhost = 127.0.0.1\nuser = root\n')
        environ = self.environ(PATH=f'{outer.SCRIPTS}:{os.environ["PATH"]}')
        return self.call('bash', '-ec', 'mysql() { mariadb "$@"; }\n' + script,
                         status=status, env=environ, input='y\n')

    def sql(self, words):
        [query] = [query for what, query in self.json()['sql'].items()
                   if words in what]
        return base.query(query)


class Healthy(AuditTest):
    """On any backend."""

    def test_no_false_alarm(self):
        live, down, unreached = (self.create_network(physnet) for physnet in (
            'physnet0', 'physnet0', 'physnet1'))
        self.api.update_network(down, {'network': {'admin_state_up': False}})
        self.create_port(live, 'lab')
        self.create_port(unreached, 'lab')
        for network in (down, unreached, live):
            self.create_subnet(network)

        self.assertEqual([], self.audit(status=0))

        self.assertEqual(3, self.json()['read']['networks'])
        [line] = (self.said.stdout + self.said.stderr).splitlines()
        self.assertIn('Did not look at Placement and Nova, as the', line)
        said = self.segdel('audit', '--sql', '--json=-')
        for what in json.loads(said.stdout)['cannot_see']:
            self.assertIn(what, said.stderr)
        for query in self.json()['sql'].values():
            self.assertIn(query, said.stderr)
            self.assertEqual((), base.query(query))


@ddt.ddt
class Stock(Healthy):
    def test_blockers(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network, segment_id=segment,
                                    enable_dhcp=False)
        port = self.create_port(network, 'lab')['id']
        self.create_port(network)

        self.assertEqual(
            sorted(('blocks the segment', each, False)
                   for each in (subnet, port)),
            self.audit(f'--segment= {segment.upper()}', status=1))

        self.assertEqual(((port, 'lab'),), self.sql('that segment'))
        self.audit(f'--segment={network}', status=2)
        self.assertIn('there is no segment', self.said.stderr)
        _, *words = self.said.stderr.split('"')[1].split()
        self.assertIn(segment,
                      self.call(outer.SCRIPTS / 'openstack', *words).stdout)

    def test_login_for_a_nightly_job(self):
        self.create_network()
        made = json.loads(self.call('bash', '-ec', NIGHTLY_LOGIN).stdout)
        made = {name.lower(): value for name, value in made.items()}
        login = {
            **dict.fromkeys(name for name in os.environ if re.match(
                'OS_(USER|PASSWORD|PROJECT)', name)),
            'OS_AUTH_TYPE': 'v3applicationcredential',
            'OS_APPLICATION_CREDENTIAL_ID': made['id'],
            'OS_APPLICATION_CREDENTIAL_SECRET': made['secret']}
        self.audit(status=0, **login)
        self.assertEqual(1, self.json()['read']['networks'])
        self.call('openstack', 'network', 'create', 'refused', status=1,
                  env=self.environ(**login))

    def test_reader_who_may_see_agents_and_segments(self):
        segment = self.create_segment(self.create_network())
        (self.tmp / 'policy.yaml').write_text(
            'get_agent: role:reader\nget_segment: role:reader\n')
        server = self.useFixture(side_server.Server(
            f'[oslo_policy]\npolicy_file = {self.tmp}/policy.yaml\n'))
        self.call('bash', '-ec', READER)
        for flags in ([], [f'--segment={segment}']):
            self.audit(f'--os-network-endpoint-override={server.url}', *flags,
                       status=2, OS_USERNAME='reader',
                       OS_PROJECT_NAME='audits')
            self.assertEqual('', self.said.stdout)
            self.assertIn('not an admin', self.said.stderr)

    def test_a_few_reads_and_no_write(self):
        for _ in range(3):
            self.create_port(self.create_network('physnet0'), 'lab')
        front = self.useFixture(proxy.Proxy(lambda *_: None))
        self.audit(f'--os-network-endpoint-override={front.url}', status=0)
        self.assertEqual([6, 6, 4], [
            len(front.seen), front.count('GET '),
            sum('fields=' in request for request in front.seen)])

    @ddt.data(429, 503, 401)
    def test_one_refusal_does_not_end_the_night(self, status):
        self.create_network()
        front = self.useFixture(proxy.Proxy(lambda request, count: (
            status, {'Retry-After': '1'}, b'')
            if '/ports' in request and not count('GET /v2.0/ports') else None))
        self.audit(f'--os-network-endpoint-override={front.url}', status=0)
        self.assertEqual(2, front.count('GET /v2.0/ports'))

    @ddt.data(
        ('/ports', (503, {}, b''), 'GET /v2.0/ports gave 503'),
        ('/ports', (200, JSON, ENDLESS), 'list of ports never ends'),
        ('/ports', (200, JSON, b'{"status": "ok"}'), 'no list of ports'),
        ('/agents', (502, JSON, b'<html>'), 'gave 502'),
        ('/', (200, {'Content-Type': 'text/html'}, b'<html>'), 'text/html'))
    @ddt.unpack
    def test_wrong_answer_is_no_clean_bill(self, part, answer, cause):
        self.create_network()
        front = self.useFixture(proxy.Proxy(
            lambda path, _: answer if part in path else None))
        self.audit(f'--os-network-endpoint-override={front.url}', status=2)
        self.assertIn(cause, self.said.stderr)
        self.assertNotIn('please report', self.said.stderr)
        self.assertEqual('', self.said.stdout)
        self.assertIn(cause, self.json()['error'])

    def test_null_is_read_as_absent(self):
        network = self.create_network('physnet0')
        self.create_port(network, 'lab')
        [segment] = self.api.list_segments()['segments']
        for table in ('networks', 'ports'):
            base.query(f'UPDATE {table} SET project_id = NULL, name = NULL')
        self.assertEqual([('blocks the segment', segment['id'], False)],
                         self.audit(f'--segment={segment["id"]}', status=1))
        self.assertEqual('', self.json()['findings'][0]['project_id'])

    @outer.long_only
    def test_reads_every_page_although_a_marker_is_deleted(self):
        server = self.useFixture(side_server.Server(
            '[DEFAULT]\npagination_max_limit = 2\n'))
        ports = sorted(self.create_port(self.create_network())['id']
                       for _ in range(5))

        def delete_marker(request, _):
            if f'marker={ports[1]}' in request:
                self.api.delete_port(ports[1])

        front = self.useFixture(proxy.Proxy(delete_marker, server.port))
        self.audit(f'--os-network-endpoint-override={front.url}', status=0)
        self.assertEqual({'networks': 5, 'subnets': 0, 'segments': 5,
                          'ports': 5}, self.json()['read'])
        self.assertEqual(4, len(self.api.list_ports()['ports']))
