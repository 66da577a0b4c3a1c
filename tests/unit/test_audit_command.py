"""The audit's exit status and what it writes, on a stand-in for Neutron."""

import io
import json
import sys
from unittest import mock

import ddt
from keystoneauth1 import exceptions

from neutron_segdel import cli
from neutron_segdel.audit import command
from neutron_segdel.audit import findings
from neutron_segdel.audit import nova
from neutron_segdel.audit import repair
from neutron_segdel.audit import search
from neutron_segdel.console import errors
from tests import base
from tests.unit import listed_cloud
from tests.unit import test_audit as cloud

SERVING = cloud.port(address='10.0.0.2', device_owner='network:dhcp')


@ddt.ddt
class CommandTest(base.TestCase):
    """A subnet has lost its DHCP port, which an update brings back."""

    def setUp(self):
        super().setUp()
        self.api = listed_cloud.Api(
            networks=[{'id': cloud.NETWORK, 'admin_state_up': True,
                       'name': 'mine'}],
            agents=[cloud.DHCP, cloud.ovs('p')], segments=[cloud.P],
            subnets=[cloud.subnet(segment_id=cloud.P['id'])],
            **{'dhcp-agents': [cloud.DHCP]})
        self.remade = SERVING
        self.api.update_network = mock.Mock(
            side_effect=lambda *_, **__: self.api.lists.update(
                ports=[self.remade]))
        self.api.delete_port = mock.Mock()
        self.patch(command.logins, 'log_in', mock.Mock(
            return_value=mock.Mock(api=self.api, access=None, region='Two')))
        self.addCleanup(findings.REGION.set, findings.REGION.get())
        self.patch(nova, 'reader', mock.Mock(return_value=None))
        self.patch(search, 'SET_UP_TIME', -1)
        self.patch(repair, 'INTERVAL', 0.01)
        self.patch(cli.signal, 'signal', mock.Mock())

    def audit(self, *flags, status, answer=''):
        said = io.StringIO()
        with mock.patch.multiple(sys, stdin=io.StringIO(answer), stdout=said,
                                 stderr=said):
            ended = cli.main(['audit', f'--json={self.tmp}/json', *flags])
        self.said = said.getvalue()
        self.assertEqual(status, ended, self.said)
        return json.loads((self.tmp / 'json').read_text())

    @ddt.data([], ['--repair'])
    def test_no_write_without_consent(self, flags):
        self.audit(*flags, status=1, answer='n\n')
        self.api.update_network.assert_not_called()
        self.assertIn('audit --os-region-name=Two --repair', self.said)
        self.assertEqual([bool(flags)] * 2, [words in self.said for words in (
            'This will set', 'nothing was done')])
        self.assertNotIn('SELECT', self.said)

    @ddt.data((['--yes'], ''), ([], 'y\n'))
    @ddt.unpack
    def test_repair(self, flags, answer):
        self.assertEqual([cloud.SUBNET], self.audit(
            '--repair', *flags, status=0, answer=answer)['repaired'])
        self.api.update_network.assert_called_once_with(cloud.NETWORK,
                                                        admin_state_up=True)
        self.assertRegex(self.said, r'Restored the DHCP port .*\n$')

    @ddt.data({'status': 'DOWN'}, {'device_id': 'reserved_dhcp_port'})
    def test_port_that_does_not_serve_is_no_repair(self, fields):
        self.remade = {**SERVING, **fields}
        self.audit('--repair', '--yes', '--timeout=1', status=1)
        self.assertIn('still has no ACTIVE DHCP port', self.said)

    def test_network_that_was_set_down_meanwhile_stays_down(self):
        self.patch(command.consent, 'ask', lambda: self.api.lists[
            'networks'][0].update(admin_state_up=False))
        self.audit('--repair', status=1)
        self.api.update_network.assert_not_called()

    @ddt.data(True, False)
    def test_stuck_port_goes_only_if_that_was_agreed(self, was_listed):
        def stick():
            self.api.lists['ports'] = [cloud.port(**cloud.SEGMENTS_PORT)]

        if was_listed:
            stick()
        self.patch(command.consent, 'ask', stick)
        self.audit('--repair', status=0)
        self.assertEqual(was_listed, 'is deleted first' in self.said)
        self.assertEqual([mock.call(cloud.PORT)] * was_listed,
                         self.api.delete_port.mock_calls)

    def test_repaired_subnet_still_blocks_its_segment(self):
        document = self.audit(f'--segment={cloud.P["id"]}', '--repair',
                              '--yes', status=1)
        self.assertRegex(document['verdict'], '^no-go: ')
        self.assertEqual(document['verdict'], self.said.splitlines()[-1])

    def test_ignore(self):
        self.assertEqual({cloud.SUBNET: 1, 'typo': 0}, self.audit(
            f'--ignore= {cloud.SUBNET.upper()}', '--ignore=typo', '--repair',
            status=0)['ignored'])
        self.assertIn('Ignored 1 more. --ignore typo matched nothing.',
                      self.said)
        self.api.update_network.assert_not_called()

    def test_repair_waits_for_each_port_that_it_has_deleted(self):
        agents = self.api.lists['agents']
        agents += [{**each, 'host': 'b'} for each in agents]
        self.api.lists['ports'] = [
            cloud.port(id=key, host=host, **cloud.SEGMENTS_PORT)
            for key, host in ((cloud.PORT, 'a'), (cloud.key(5), 'b'))]
        self.assertEqual([], self.audit('--repair', '--yes', '--timeout=1',
                                        status=1)['repaired'])
        self.assertEqual(2, self.api.delete_port.call_count)

    def test_name_that_the_terminal_cannot_show(self):
        self.api.lists['subnets'][0]['name'] = '\u2603'
        said = io.TextIOWrapper(io.BytesIO(), 'ascii')
        with mock.patch.object(sys, 'stdout', said):
            self.assertEqual(1, cli.main(['audit']))
        self.assertIn(rb'\u2603', said.buffer.getvalue())

    def test_healthy_network(self):
        self.api.lists['ports'] = [SERVING]
        self.assertIn('other networks', self.audit(
            '--network=mine', '--repair', '--sql', status=0)['not_read'])
        self.assertRegex(self.said, '(?s)SELECT.*nothing to do')

    def test_failure_of_placement_keeps_the_findings(self):
        nova.reader.side_effect = errors.SegdelError('it gave 500')
        self.assertEqual(1, len(self.audit(status=2)['findings']))

    def test_no_verdict_when_nova_refuses(self):
        self.api.lists['subnets'] = []
        nova.reader.side_effect = exceptions.Forbidden
        self.assertNotIn('verdict',
                         self.audit(f'--segment={cloud.P["id"]}', status=2))
        self.assertNotIn('go:', self.said)

    @ddt.data([], [f'--segment={cloud.P["id"]}'])
    def test_login_that_cannot_see_a_network(self, flags):
        self.api.lists['networks'] = []
        self.assertIn('but not its network',
                      self.audit(*flags, status=2)['error'])

    def test_refusals(self):
        self.assertIn('give both', self.audit('--yes', status=2)['error'])
        self.api.lists['segments'] = [{**each, 'name': 'rack'}
                                      for each in (cloud.P, cloud.Q)]
        self.assertRegex(self.audit('--segment=rack', status=2)['error'],
                         'more than one segment .* network segment list')
        self.assertRegex(self.audit('--network= ', status=2)['error'],
                         'there is no network .*"openstack network list"')
        self.api.lists['agents'] = []
        self.assertIn('sees no agent', self.audit(status=2)['error'])
