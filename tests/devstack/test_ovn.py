"""A stack with Q_AGENT=ovn."""

import ddt

from tests.devstack import base


@ddt.ddt
class OvnTest(base.TestCase):
    @ddt.data(
        ('', 'public:br-ex,physnet0:br-physnet0'),
        ('NEUTRON_CREATE_INITIAL_NETWORKS=False', 'physnet0:br-physnet0'),
        ('OVN_BRIDGE_MAPPINGS="blue:br-a, physnet0:br-b,"',
         'blue:br-a,physnet0:br-b'))
    @ddt.unpack
    def test_same_physnets(self, localrc, mappings):
        self.stack('25.2.3', localrc=localrc, Q_AGENT='ovn')
        ml2 = self.ini('ml2_conf.ini')
        self.assertEqual(
            ['ovn,sriovnicswitch', 'local,flat,vlan,geneve', 'geneve',
             'public,physnet0:200:400,physnet1:200:400'],
            [*ml2['ml2'].values(), *ml2['ml2_type_vlan'].values()])
        self.assertEqual(f'"{mappings}"\n', (self.tmp / 'etc/ovn').read_text())
        self.assertEqual('ovn', self.ini('tempest.conf')['segdel']['backend'])
        services = self.ini('variables')['shell']['services']
        self.assertIn('ovn-controller', services)
        self.assertNotIn('q-agt', services)

        bridge = self.tmp / 'bridges' / mappings.rpartition(':')[2]
        self.assertTrue(bridge.exists())
        self.devstack('clean', localrc=localrc, Q_AGENT='ovn')
        self.assertFalse(bridge.exists())

    @ddt.data(('False', False), ('True', True))
    @ddt.unpack
    def test_unstack_deletes_the_bridge_if_it_stops_ovn(self, skip, left):
        self.stack('25.2.3', Q_AGENT='ovn')
        self.devstack('unstack', Q_AGENT='ovn', SKIP_STOP_OVN=skip)
        self.assertEqual(left, (self.tmp / 'bridges/br-physnet0').exists())

    @ddt.data(
        ('OVN_BRIDGE_MAPPINGS=physnet1:br-a', 'OVN_BRIDGE_MAPPINGS is'),
        ('PHYSICAL_NETWORK=physnet1', 'PHYSICAL_NETWORK is'),
        ('Q_ML2_PLUGIN_MECHANISM_DRIVERS=openvswitch', 'must have ovn'),
        ('disable_service ovn-controller ovn-northd', 'services are off'))
    @ddt.unpack
    def test_refusal_names_the_setting(self, localrc, words):
        self.assertIn(words, self.stack(
            localrc=localrc, Q_AGENT='ovn', status=1).stderr)
