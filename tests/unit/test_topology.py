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
