import ddt

from neutron_segdel.console import ini
from neutron_segdel.lab import spec
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import neutron
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from neutron_segdel_tempest import config
from tests.base import edit
from tests.base import snapshot
from tests.devstack import base
from tools import patch_texts

DRIVERS = 'Q_ML2_PLUGIN_MECHANISM_DRIVERS'


@ddt.ddt
class StackTest(base.TestCase):
    def state(self):
        found = inspection.of(self.tmp / 'neutron')
        return ' '.join(name for name, topic in found.topics.items()
                        if topic.state == states.PATCHED) or found.state

    def services(self):
        return set(self.ini('variables')['shell']['services'].split(','))

    def names(self, folder):
        return sorted(path.name for path in (self.tmp / folder).iterdir())

    @ddt.data('16.0.0', '25.2.3', NEWEST)
    def test_same_ml2_values_as_the_lab(self, version):
        self.stack(version)
        topology = topologies.describe(spec.Spec(version))
        lab = ini.new(neutron.ml2_config(topology.source.has_linuxbridge,
                                         topology.vlan_ranges),
                      openvswitch.CONFIG)
        [physnet] = topology.nodes['lab'].physnets
        ours = self.ini('ml2_conf.ini')
        for section, option in (
                ('ml2', 'mechanism_drivers'), ('ml2', 'tenant_network_types'),
                ('agent', 'tunnel_types'), ('agent', 'l2_population')):
            self.assertEqual(lab[section][option],
                             ours[section][option].lower())
        self.assertEqual(
            f'public,{lab["ml2_type_vlan"]["network_vlan_ranges"]}',
            ours['ml2_type_vlan']['network_vlan_ranges'])
        self.assertEqual(f'public:br-ex,{physnet}:br-{physnet}',
                         ours['ovs']['bridge_mappings'])
        self.assertEqual(version == '25.2.3',
                         'experimental' in self.ini('neutron.conf'))

    @ddt.data((NEWEST, 'n-api,placement-api', True),
              (NEWEST, 'n-api', False),
              ('24.2.2', 'n-api,placement-api', False))
    @ddt.unpack
    def test_inventory_scenarios(self, version, more, is_on):
        self.stack(version, localrc=f'ENABLED_SERVICES+=,{more}')
        self.assertEqual(is_on,
                         self.ini('tempest.conf').getboolean('segdel', 'nova'))
        self.assertEqual(is_on, self.ini('nova.conf').getboolean(
            'scheduler', 'query_placement_for_routed_network_aggregates',
            fallback=False))

    def test_neutron_takes_the_name_of_the_fake_compute_host(self):
        self.stack(localrc='enable_service n-cpu', HOSTNAME='box',
                   VIRT_DRIVER='fake', Q_AGENT='ovn')
        self.assertEqual('box1', self.ini('neutron.conf')['DEFAULT']['host'])
        self.assertEqual('box1\n', (self.tmp / 'etc/chassis').read_text())

    def test_one_line_gives_the_cloud(self):
        said = self.stack().stdout
        self.assertEqual('delete dhcp', self.state())
        self.assertEqual({'key', 'mysql', 'rabbit', 'tempest', 'q-svc',
                          'q-agt', 'q-dhcp', 'q-l3', 'q-meta'},
                         self.services())
        self.assertEqual('router,segments', self.ini('neutron.conf')[
            'DEFAULT']['service_plugins'])
        self.assertEqual(['br-physnet0'], self.names('bridges'))
        self.assertEqual([], self.names('running'))
        self.assertEqual(1, said.count('no linuxbridge driver'))
        self.assertIn('has these topics of the patch: delete, dhcp\n', said)
        self.assertNotRegex(said, 'partial|Restart')
        command = said.splitlines()[-1].partition('To test it: ')[2]
        self.assertIn(f'$ {command}\n'.replace(str(self.tmp), '/opt/stack'),
                      (base.CHECKOUT / 'README.md').read_text())

        tempest = self.ini('tempest.conf')
        self.assertEqual('router,segment',
                         tempest['network-feature-enabled']['api_extensions'])
        defaults = {opt.name: str(opt.default) for opt in config.OPTIONS}
        self.assertEqual({**defaults, 'strict': 'True'},
                         {**defaults, **tempest['segdel']})

    def test_state_changes_between_runs(self):
        for state in ('patched', 'patched', 'unfixed', 'stock'):
            self.stack(SEGDEL_NEUTRON_STATE=state)
            self.assertEqual(state.replace('patched', 'delete dhcp'),
                             self.state())
            self.assertEqual(str(state == 'patched'),
                             self.ini('tempest.conf')['segdel']['strict'])

    def test_tree_that_does_not_fit(self):
        edit(self.neutron_tree(NEWEST, 'neutron') / marks.GUARD_FILE,
             'ill bound')
        self.assertIn('SEGDEL_NEUTRON_STATE=as-is',
                      self.stack(status=1).stderr)
        self.stack(SEGDEL_NEUTRON_STATE='stock')

    def test_drift_stops_only_a_stack_that_runs_that_code(self):
        edit(self.neutron_tree(NEWEST, 'neutron') / 'neutron/plugins/ml2/'
             'drivers/ovn/mech_driver/mech_driver.py', 'segment')
        self.stack(localrc='ENABLED_SERVICES+=,n-api,placement-api')
        self.assertEqual('delete dhcp placement', self.state())
        self.assertIn('The topic ovn does not fit',
                      self.stack(Q_AGENT='ovn', status=1).stderr)

    @ddt.data('Auto-deleting', 'Removing')
    def test_change_that_has_our_commits_is_tested_as_it_is(self, word):
        tree = self.neutron_tree(NEWEST, 'neutron')
        patch_texts.write(tree, states.PATCHED)
        module = tree / 'neutron/services/segments/safe_delete.py'
        module.write_text(module.read_text().replace('Auto-deleting', word))
        change = snapshot(tree)
        for action in ('stack', 'unstack', 'clean'):
            self.devstack(action, SEGDEL_NEUTRON_STATE='as-is')
            self.assertEqual(change, snapshot(tree))
        self.assertEqual('False', self.ini('tempest.conf')['segdel']['strict'])

    def test_users_variables_win(self):
        self.stack('25.2.3', **{DRIVERS: 'openvswitch'},
                   ML2_VLAN_RANGES='physnet0:5:9', Q_TUNNEL_TYPES='geneve',
                   OVS_BRIDGE_MAPPINGS='physnet0:br-mine',
                   Q_ML2_TENANT_NETWORK_TYPE='vlan', TEMPEST_PLUGINS='/other',
                   localrc='disable_service q-l3')
        self.assertEqual({
            'ml2': {'mechanism_drivers': 'openvswitch',
                    'tenant_network_types': 'vlan'},
            'ml2_type_vlan': {
                'network_vlan_ranges': 'physnet0:5:9,physnet1:200:400'},
            'ml2_type_flat': {'flat_networks': 'public,'},
            'ovs': {'bridge_mappings': 'physnet0:br-mine',
                    'local_ip': '127.0.0.1'},
            'agent': {'tunnel_types': 'geneve'},
        }, {name: dict(section) for name, section in
            self.ini('ml2_conf.ini').items() if name})
        self.assertEqual(['br-mine'], self.names('bridges'))
        self.assertNotIn('q-l3', self.services())
        self.assertEqual(f'/other {self.plugin}',
                         self.ini('variables')['shell']['tempest_plugins'])

    def test_tempest_plugin_is_listed_once(self):
        self.stack(TEMPEST_PLUGINS=f'{self.plugin}/')
        self.assertEqual(f'{self.plugin}/',
                         self.ini('variables')['shell']['tempest_plugins'])

    def test_linuxbridge_by_name_where_it_is_gone(self):
        self.assertIn('no linuxbridge driver', self.stack(
            status=1, **{DRIVERS: 'openvswitch,linuxbridge'}).stderr)

    def test_stack_with_the_agents_disabled_keeps_ovn(self):
        self.stack(localrc='disable_service q-agt q-l3 q-dhcp q-meta')
        self.assertIn('ovn-controller', self.services())
        self.assertEqual('ovn', self.ini('tempest.conf')['segdel']['backend'])

    @ddt.data(('openvswitch', 'q-dhcp'), ('openvswitch', 'q-agt'),
              ('', 'q-dhcp'), ('', 'q-agt ovn-controller ovn-northd'))
    @ddt.unpack
    def test_only_node_needs_both_agents(self, agent, services):
        settings = {'localrc': f'disable_service {services}', 'Q_AGENT': agent}
        self.assertIn(f'{services.split()[0]} is disabled',
                      self.stack(status=1, **settings).stderr)
        self.stack(MULTI_HOST='True', **settings)

    def test_subnode_gets_no_api(self):
        self.stack(ENABLED_SERVICES='n-cpu,ovn-controller,q-ovn-agent')
        self.assertEqual({'n-cpu', 'q-agt'}, self.services())
        self.assertEqual(['br-physnet0'], self.names('bridges'))
        self.assertNotIn('segdel', self.ini('tempest.conf'))

    def test_sample_is_a_working_stack(self):
        sample = (base.CHECKOUT / 'devstack/local.conf.sample').read_text()
        self.stack(localrc='function enable_plugin { :; }\n' +
                   sample.partition('[[local|localrc]]')[2])
        self.assertEqual({'key', 'mysql', 'rabbit', 'tempest', 'q-svc',
                          'q-agt', 'q-dhcp'}, self.services())

    @ddt.data(('heat,segdel', '', 'False'), ('segdel,heat', '', 'True'),
              ('segdel,heat', 'n-api', 'False'),
              ('heat,segdel', 'n-api', 'True'))
    @ddt.unpack
    def test_heat_stacks_with_its_scenario_on(self, plugins, nova, networks):
        self.stack(localrc=f'enable_service h-api h-eng {nova}',
                   DEVSTACK_PLUGINS=plugins,
                   NEUTRON_CREATE_INITIAL_NETWORKS=networks)
        tempest = self.ini('tempest.conf')
        self.assertEqual('True', tempest['segdel']['heat'])
        self.assertEqual((nova, networks) == ('n-api', 'True'),
                         tempest.has_option('service_available', 'heat'))

    def test_unstack_and_clean_undo_it(self):
        stock = snapshot(self.neutron_tree(NEWEST, 'neutron'))
        self.stack(SEGDEL_SRIOV_DEVICE_MAPPINGS='physnet1:ens5')
        self.assertEqual(['segdel-sriov-agt'], self.names('running'))
        self.assertEqual('physnet1:ens5', self.ini('segdel_sriov_agent.ini')[
            'sriov_nic']['physical_device_mappings'])
        self.assertEqual('True', self.ini('tempest.conf')['segdel']['sriov'])
        (self.tmp / 'bridges/br-users').touch()

        self.devstack('unstack')
        self.assertEqual([], self.names('running'))
        self.devstack('clean', SEGDEL_BRIDGE='br-users')
        self.assertEqual(['br-users'], self.names('bridges'))
        self.assertEqual(stock, snapshot(self.tmp / 'neutron'))

    def test_pasted_values_equal_clean_ones(self):
        clean = {
            'SEGDEL_NEUTRON_STATE': 'unfixed', 'SEGDEL_STRICT': 'True',
            'SEGDEL_VLAN_RANGE': '10:20', 'SEGDEL_SEGMENT_PHYSNET': 'a',
            'SEGDEL_SRIOV_DEVICE_MAPPINGS': 'physnet1:x,physnet1:y',
            DRIVERS: 'openvswitch,l2population', 'Q_AGENT': 'openvswitch'}
        self.stack(**clean)
        expected = snapshot(self.tmp / 'etc')
        pasted = {name: '\xa0' + value.replace(',', ', ') + ',\r'
                  for name, value in clean.items()}
        self.stack(**{**pasted, 'SEGDEL_NEUTRON_STATE': 'UnFixed\r',
                      'SEGDEL_STRICT': 'tRUE\xa0'})
        self.assertEqual(expected, snapshot(self.tmp / 'etc'))

    @ddt.data(
        ('Q_AGENT', 'linuxbridge'), (DRIVERS, 'ovn'),
        (DRIVERS, 'openvswitch, ovn'),
        ('SEGDEL_VLAN_RANGE', '400:200'), ('SEGDEL_VLAN_RANGE', '0:10'),
        ('SEGDEL_VLAN_RANGE', '1:4095'), ('SEGDEL_VLAN_RANGE', '200-400'),
        ('ML2_VLAN_RANGES', 'physnet0'), ('SEGDEL_BRIDGE', 'b' * 16),
        ('SEGDEL_NETWORK_PHYSNET', 'physnet0'),
        ('SEGDEL_SEGMENT_PHYSNET', '$(false)'),
        ('OVS_BRIDGE_MAPPINGS', 'physnet1:br-x'),
        ('SEGDEL_NEUTRON_STATE', 'fixed'), ('SEGDEL_STRICT', 'maybe'),
        ('SEGDEL_ROUNDS', '0'), ('SEGDEL_SRIOV_DEVICE_MAPPINGS', 'ens5'))
    @ddt.unpack
    def test_bad_setting_stops_only_the_stack(self, name, value):
        said = self.devstack('stack', status=1, **{name: value}).stderr
        self.assertIn(f'segdel: {name} is', said)
        self.assertFalse((self.tmp / 'etc').exists())
        self.devstack('unstack', **{name: value})
        self.devstack('clean', **{name: value})
