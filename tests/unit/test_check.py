"""Clouds that no lab can be, through a stand-in for the Neutron client."""

import types
from unittest import mock

import ddt
from tempest.lib import exceptions

from neutron_segdel.check import heartbeat
from neutron_segdel.check import survey
from neutron_segdel.console import errors
from tests import base
from tests.unit import listed_cloud
from tests.unit.test_tempest_plugin import DHCP
from tests.unit.test_tempest_plugin import agent
from tests.unit.test_tempest_plugin import ovs


def cloud(agents, alias='segment'):
    neutron = mock.Mock()
    neutron.list_extensions.return_value = {'extensions': [{'alias': alias}]}
    neutron.list_agents.return_value = {'agents': agents}
    return types.SimpleNamespace(
        api=neutron, access=mock.Mock(role_names=['admin']))


@ddt.ddt
class SurveyTest(base.TestCase):
    @ddt.data(([DHCP, ovs('p')], 'router', 'no segments extension'),
              ([agent('OVN Controller agent')], 'segment', 'maps any physnet'),
              ([ovs('p')], 'segment', 'no DHCP agent is alive'),
              ([DHCP, ovs()], 'segment', 'maps any physnet'))
    @ddt.unpack
    def test_cloud_that_cannot_be_tested(self, agents, alias, words):
        self.assertIn(words, str(self.assertRaises(
            errors.SegdelError, survey.candidate_physnets,
            cloud(agents, alias), None)))

    def test_physnet_that_only_ovn_reaches_comes_last(self):
        login = cloud([DHCP, ovs('old'), *(
            agent('OVN Controller Gateway agent', host,
                  **{'bridge-mappings': mappings})
            for host, mappings in (('b', 'x:br-x, y:br-y'), ('c', 'y:br')))])
        self.assertEqual(
            [('old', 'agents'), ('y', 'ovn'), ('x', 'ovn')],
            [(physnet, survey.backend_of(login, physnet))
             for physnet in survey.candidate_physnets(login, None)])

    def test_physnet_with_no_vlan_range_is_passed_over(self):
        login = cloud([DHCP, ovs('public', 'tenant')])
        login.api.create_network.side_effect = [
            exceptions.UnexpectedResponseCode('NoNetworkAvailable',
                                              resp={'status': '503'}),
            {'network': {'id': 'n'}},
            exceptions.BadRequest(resp={'status': '400'})]
        login.api.list_dhcp_agents_on_hosting_network.return_value = {
            'agents': [DHCP, DHCP]}
        self.assertEqual(survey.Layout('tenant', 2), survey.probe(
            login, survey.candidate_physnets(login, None), 'name'))
        login.api.delete_network.assert_called_once_with('n')
        self.assertRaises(errors.SegdelError, survey.probe, login, ['a'], 'b')

    def test_proxys_503_is_named(self):
        login = cloud([])
        login.api.create_network.side_effect = (
            exceptions.UnexpectedResponseCode('busy', resp={'status': '503'}))
        self.assertIn('gave 503', str(self.assertRaises(
            OSError, survey.probe, login, ['a'], 'b')))

    def test_physnet_cannot_drive_the_terminal(self):
        self.assertIn(r'p\x1b', str(self.assertRaises(
            errors.SegdelError, survey.candidate_physnets,
            cloud([DHCP, ovs('p\x1b')]), 'q')))

    def test_running_check_on_the_second_page(self):
        scopes = [{'id': key, 'name': f'segdel-check-{key * 8}-beat-1'}
                  for key in 'ab']
        api = listed_cloud.Api(1, **{'address-scopes': scopes})
        self.patch(heartbeat, 'PATIENCE', 0)
        self.assertEqual((set(), scopes), heartbeat.listen(
            types.SimpleNamespace(api=api, project_filter={})))


class LoginTest(base.TestCase):
    def test_empty_region_is_none(self):
        (self.tmp / 'clouds.yaml').write_text(
            'clouds:\n  a:\n    region_name:\n    auth:\n      auth_url: x\n')
        self.assertIn('this login has no user', self.segdel(
            'check', '--os-cloud=a', cwd=self.tmp, status=2,
            env={'HOME': str(self.tmp)}).stderr)

    def test_broken_clouds_yaml_is_not_quoted(self):
        (self.tmp / 'clouds.yaml').write_text(
            'clouds:\n  a:\n    auth:\n      password: @hunter2\n')
        said = self.segdel('check', '--os-cloud=a', cwd=self.tmp, status=2,
                           env={'HOME': str(self.tmp)}).stderr
        self.assertIn('clouds.yaml, line 4', said)
        self.assertNotIn('hunter2', said)

    def test_flags_of_single_sign_on(self):
        self.assertIn('--os-identity-provider', self.segdel(
            'check', '--os-auth-type=v3oidcpassword', '--help').stdout)
