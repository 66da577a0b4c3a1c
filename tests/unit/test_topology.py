"""A lab as a function of its description."""

import ddt

from neutron_segdel.lab import services
from neutron_segdel.lab import spec
from neutron_segdel.lab import topology as topologies
from tests import base


@ddt.ddt
class TopologyTest(base.TestCase):
    @ddt.data(([], 1), (['second-host'], 2),
              (['second-host', 'linuxbridge'], 1),
              (['linuxbridge', 'second-host'], 1))
    @ddt.unpack
    def test_neutron_and_tempest_agree_on_dhcp_agents(self, extras, count):
        topology = topologies.describe(spec.Spec(extras=extras))
        self.assertEqual([count, count],
                         [topology.dhcp_agents_per_network,
                          topology.tempest['dhcp_agents_per_network']])

    @ddt.data(['heat', 'sriov', 'second-host', 'linuxbridge'],
              ['heat', 'sriov', 'ovn', 'galera', 'nova'])
    def test_each_service_comes_after_those_that_it_needs(self, extras):
        order = topologies.describe(spec.Spec(extras=extras)).order
        for index, after in enumerate(order.values()):
            self.assertLessEqual(set(after), set(list(order)[:index]))

    def test_misspelt_dependency_is_an_error(self):
        self.patch(topologies, 'BASE', {**topologies.BASE, 'neutron': ['sql']})
        self.assertRaises(KeyError, topologies.describe, spec.Spec())

    @ddt.data(
        ([], 'keystone', ['mariadb']),
        (['galera'], 'keystone', ['galera']),
        (['ovn'], 'neutron', ['libraries', 'mariadb', 'ovn-central']),
        (['galera'], 'neutron-api', ['neutron', 'keystone', 'haproxy']),
        (['nova'], 'nova', ['rabbitmq', 'placement']))
    @ddt.unpack
    def test_waits_for_the_services_that_this_lab_has(self, extras, name,
                                                      after):
        self.assertEqual(
            after, topologies.describe(spec.Spec(extras=extras)).order[name])

    def test_every_service_has_its_place(self):
        self.assertEqual(
            {service.name for service in services.ALL},
            set(topologies.BASE).union(*topologies.ADDED.values()))

    @ddt.data(('second-host', 'second-switch'),
              ('linuxbridge', 'bridged-host'))
    @ddt.unpack
    def test_another_host_has_the_labs_neutron_mounted(self, extra, service):
        order = topologies.describe(spec.Spec(extras=[extra])).order
        self.assertIn('neutron-tree', order[service])

    @ddt.data('heat', 'sriov', 'nova')
    def test_tempest_is_told_of_an_extra(self, extra):
        tempest = topologies.describe(spec.Spec(extras=[extra])).tempest
        self.assertEqual([extra], [name for name in ('heat', 'sriov', 'nova')
                                   if tempest[name]])

    @ddt.data('unfixed', 'stock', 'patched')
    def test_only_the_patch_is_held_to_the_strict_rules(self, state):
        self.assertIs(
            state == 'patched',
            topologies.describe(spec.Spec(state=state)).tempest['strict'])

    def test_tempest_is_given_physnets_that_the_hosts_map(self):
        topology = topologies.describe(
            spec.Spec(extras=['second-host', 'linuxbridge']))
        tempest, nodes = topology.tempest, topology.nodes

        def hosts(physnet):
            return [name for name in nodes if physnet in nodes[name].physnets]

        single = tempest['single_host_physnets'].split(',')
        self.assertEqual([['lab'], ['second']], list(map(hosts, single)))
        self.assertEqual([], hosts(tempest['network_physnet']))
        self.assertEqual(
            (['bridged'], 'bridge', 'flat'),
            (hosts(tempest['segment_physnet']), tempest['dhcp_vif_type'],
             tempest['segment_network_type']))
        self.assertEqual(['192.0.2.1', '192.0.2.2', '192.0.2.3'],
                         [node.address for node in nodes.values()])
        self.assertEqual([f'physnet{n}' for n in range(4)],
                         topology.vlan_physnets)

    @ddt.data(([], [('neutron', 'lab', 9696, 2, 3306)]),
              (['galera'], [('neutron-1', 'controller1', 9797, 1, 3306),
                            ('neutron-2', 'controller2', 9798, 1, 3307),
                            ('neutron-3', 'controller3', 9799, 1, 3308)]))
    @ddt.unpack
    def test_each_controller_has_its_own_database_node(self, extras, wanted):
        self.assertEqual([topologies.Controller(*each) for each in wanted],
                         topologies.describe(spec.Spec(extras=extras))
                         .controllers)

    def test_only_ovn_changes_the_backend(self):
        usual, ovn = (topologies.describe(spec.Spec(extras=extras))
                      for extras in ([], ['ovn']))
        self.assertEqual({}, usual.neutron)
        self.assertIn('ovn', ovn.neutron['ml2']['mechanism_drivers'])
        self.assertEqual('ovn', ovn.tempest['backend'])
        self.assertNotIn('backend', usual.tempest)
