"""Only Neutron's own wrong answer breaks a rule; nothing erases that."""

import ddt

from neutron_segdel_tempest import catalog
from tests import base as outer
from tests.lab.inside import check
from tests.lab.inside import proxy
from tests.lab.inside import side_server

DELETE = 'DELETE /v2.0/segments/'
UNAVAILABLE = (503, {'Content-Type': 'text/html', 'Retry-After': '0'}, b'busy')
ONE_OF_EACH = f'{check.LEFTOVER} test_user_port_blocks test_subnet_blocks'


class FaultTest(check.CheckTest):
    def through(self, server, status, only=check.LEFTOVER):
        return self.verdict(status=status, only=only,
                            OS_NETWORK_ENDPOINT_OVERRIDE=server.url)

    def on_delete(self, answer):
        return self.useFixture(proxy.Proxy(
            lambda request, _: answer if request.startswith(DELETE) else None))


class Unfixed(FaultTest):
    def test_failed_clean_up_keeps_the_verdict(self):
        front = self.useFixture(proxy.Proxy(
            lambda request, count: UNAVAILABLE if count(DELETE) and
            request.startswith('DELETE /v2.0/networks/') else None))
        said = self.check('--yes', '--json=out.json', status=1,
                          only=check.LEFTOVER,
                          OS_NETWORK_ENDPOINT_OVERRIDE=front.url).stdout
        for network in self.networks():
            self.addCleanup(self.delete_network, network)
            self.assertRegex(said, f'Left behind: network .*{network}')
            self.assertIn(network, ''.join(self.json()['left_behind']))
        self.assertRegex(said, r'auto-delete +\| bug')
        self.assertEqual({'auto-delete': 'bug'}, self.json()['rules'])
        # The scenario's, and that of the question to the servers.
        self.assertEqual(2, len(self.json()['left_behind']))


@ddt.ddt
class Stock(FaultTest):
    @ddt.data((UNAVAILABLE, '-> 503'), (proxy.DROP, 'no answer'),
              ((500, {'Content-Type': 'text/html'}, b'nginx'), '-> 500'))
    @ddt.unpack
    def test_proxys_answer_is_no_verdict(self, answer, words):
        front = self.on_delete(answer)
        self.assertEqual({'auto-delete': 'error'}, self.through(front, 2))
        self.assertIn(words, self.result.stderr)
        self.assertNotIn('patch apply', self.result.stdout)
        deletes = [each for each in front.seen if each.startswith(DELETE)]
        self.assertEqual(1, front.count(deletes[0]))
        self.assertEqual('unknown', self.json()['servers_patched'])

    @ddt.data(
        (409, 'SegmentInUse', 'still associated with subnet(s) a'),
        (500, 'HTTPInternalServerError', 'Request Failed'))
    def test_other_wrong_answer_is_not_the_bug(self, error):
        self.assertEqual({'auto-delete': 'broken'}, self.through(
            self.on_delete(proxy.neutron_error(*error)), 1))

    def test_pages_and_then_a_policy(self):
        policy = self.tmp / 'policy.yaml'
        policy.write_text('{}')
        server = self.useFixture(side_server.Server(
            '[DEFAULT]\npagination_max_limit = 1\n'
            f'[oslo_policy]\npolicy_file = {policy}\n'))
        self.assertEqual(
            dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'),
            self.through(server, 0, ONE_OF_EACH))

        policy.write_text('{"delete_segment": "!"}')
        self.assertEqual(dict.fromkeys(catalog.UPSTREAM_RULES, 'error'),
                         self.through(server, 2, ONE_OF_EACH))
        self.assertRegex(self.result.stderr, r'-> 40[34] \w+')

    @ddt.data('user ports block', 'subnets block')
    def test_mutant_breaks_its_own_rule(self, rule):
        server = self.useFixture(side_server.Server(
            mutant=outer.CHECKOUT / 'tests/lab/mutants' /
            f'{rule.replace(" ", "-")}.diff'))
        self.assertEqual(
            {**dict.fromkeys(catalog.UPSTREAM_RULES, 'holds'), rule: 'broken'},
            self.through(server, 1, ONE_OF_EACH))
