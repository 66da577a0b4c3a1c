"""What a stack has without the plugin, it has with it, or the stack stops."""

import ddt

from tests import base as outer
from tests.devstack import base

OURS = 'physnet0:200:400,physnet1:200:400'
VLAN_OPTIONS = 'Q_ML2_PLUGIN_VLAN_TYPE_OPTIONS'
DRIVERS = 'Q_ML2_PLUGIN_MECHANISM_DRIVERS'
# The plugin's defaults for these replace DevStack's, which are OVN's.
OVS = {'Q_AGENT': 'openvswitch', DRIVERS: 'openvswitch',
       'Q_ML2_TENANT_NETWORK_TYPE': 'vxlan'}

KEPT = [
    ('', {'network_vlan_ranges': f'public,{OURS}'}),
    ('PHYSICAL_NETWORK=default',
     {'network_vlan_ranges': f'default,{OURS}',
      'bridge_mappings': 'default:br-ex,physnet0:br-physnet0'}),
    ('PHYSICAL_NETWORK=default TENANT_VLAN_RANGE=5:9',
     {'network_vlan_ranges': f'default:5:9,{OURS}'}),
    ('PHYSICAL_NETWORK=physnet0',
     {'network_vlan_ranges': OURS, 'bridge_mappings': 'physnet0:br-ex'}),
    ('PHYSICAL_NETWORK=physnet1 SEGDEL_NETWORK_PHYSNET=spare',
     {'network_vlan_ranges': 'physnet1,physnet0:200:400,spare:200:400'}),
    ('ML2_VLAN_RANGES=a,b:1:2,b:5:6 TENANT_VLAN_RANGE=7:8',
     {'network_vlan_ranges': f'a,b:1:2,b:5:6,{OURS}'}),
    (f'{VLAN_OPTIONS}=(network_vlan_ranges=blue:2001:3000)',
     {'network_vlan_ranges': f'blue:2001:3000,{OURS}'}),
    (f'{VLAN_OPTIONS}=network_vlan_ranges=blue ML2_VLAN_RANGES=ignored',
     {'network_vlan_ranges': f'blue,{OURS}'}),
    ('Q_ML2_PLUGIN_TYPE_DRIVERS=flat,vxlan',
     {'type_drivers': 'flat,vxlan,vlan'}),
    ('Q_ML2_PLUGIN_TYPE_DRIVERS=flat,vlan',
     {'type_drivers': 'flat,vlan,vxlan'}),
    ('Q_ML2_PLUGIN_FLAT_TYPE_OPTIONS=flat_networks=a,b',
     {'flat_networks': 'a,b'}),
    ('ENABLE_TENANT_TUNNELS=False ENABLE_TENANT_VLANS=True',
     {'tenant_network_types': 'vlan', 'tunnel_types': ''}),
    ('OVS_ENABLE_TUNNELING=False',
     {'tenant_network_types': 'vlan', 'tunnel_types': ''}),
    ('Q_ML2_TENANT_NETWORK_TYPE=local',
     {'tenant_network_types': 'gre', 'tunnel_types': 'gre'}),
    ('Q_ML2_TENANT_NETWORK_TYPE=vlan', {'tunnel_types': 'gre'}),
    ('Q_ML2_TENANT_NETWORK_TYPE=vlan,vxlan', {'tunnel_types': 'gre,vxlan'}),
    ('Q_ML2_TENANT_NETWORK_TYPE=vxlan Q_TUNNEL_TYPES=gre',
     {'tunnel_types': 'gre,vxlan'}),
    ('Q_SRV_EXTRA_OPTS=(tenant_network_types=gre)',
     {'tenant_network_types': 'gre', 'tunnel_types': 'gre'}),
    (f'Q_DVR_MODE=dvr_snat {DRIVERS}=openvswitch',
     {'mechanism_drivers':
      'openvswitch,linuxbridge,l2population,sriovnicswitch'}),
    ('OVS_PHYSICAL_BRIDGE=br-eth1',
     {'bridge_mappings': 'public:br-eth1,physnet0:br-physnet0'}),
    ('OVS_BRIDGE_MAPPINGS=a:br-a,b:br-b',
     {'bridge_mappings': 'a:br-a,b:br-b,physnet0:br-physnet0'}),
]

REFUSED = [
    ('PHYSICAL_NETWORK=physnet1', "PHYSICAL_NETWORK is 'physnet1'",
     'set SEGDEL_NETWORK_PHYSNET'),
    ('PHYSICAL_NETWORK=a,b', "PHYSICAL_NETWORK is 'a,b'", 'one name'),
    ('TENANT_VLAN_RANGE=5-9', "TENANT_VLAN_RANGE is '5-9'", 'LOW:HIGH'),
    ('PHYSICAL_NETWORK=physnet0 TENANT_VLAN_RANGE=9:5',
     "TENANT_VLAN_RANGE is '9:5'", 'LOW <= HIGH'),
    ('ML2_VLAN_RANGES=a:1:2b:3:4', "ML2_VLAN_RANGES is 'a:1:2b:3:4'",
     'commas'),
    (f'{VLAN_OPTIONS}=(network_vlan_ranges=physnet1)',
     f"{VLAN_OPTIONS} is 'network_vlan_ranges=physnet1'", 'LOW:HIGH'),
    (f'{VLAN_OPTIONS}=(blue:1:2)', f"{VLAN_OPTIONS} is 'blue:1:2'",
     'network_vlan_ranges='),
    ('OVS_BRIDGE_MAPPINGS=physnet0:br-aphysnet1:br-b',
     "OVS_BRIDGE_MAPPINGS is 'physnet0:br-aphysnet1:br-b'", 'commas'),
    ('SEGDEL_SRIOV_DEVICE_MAPPINGS=physnet1:ens5physnet2:ens6',
     'SEGDEL_SRIOV_DEVICE_MAPPINGS is', 'PHYSNET:DEVICE'),
    ('OVS_BRIDGE_MAPPINGS=a:br-a,b:br-a', 'OVS_BRIDGE_MAPPINGS is',
     'br-a has another use'),
    ('SEGDEL_BRIDGE=br-ex', 'SEGDEL_BRIDGE is', 'br-ex has another use'),
    ('SEGDEL_BRIDGE=br-int', 'SEGDEL_BRIDGE is', 'br-int has another use'),
    (f'OVS_PHYSICAL_BRIDGE={"b" * 16}', 'OVS_PHYSICAL_BRIDGE is', '15'),
    ('OVN_BRIDGE_MAPPINGS=public:br-ex,blue:br-blue',
     'OVN_BRIDGE_MAPPINGS is', 'blue:br-blue in OVS_BRIDGE_MAPPINGS'),
    ('ML2_L3_PLUGIN=ovn-router', 'ML2_L3_PLUGIN is', 'no OVN'),
    ('Q_PLUGIN=vmware_nsx', 'Q_PLUGIN is', 'ml2'),
    ('Q_SRV_EXTRA_OPTS=(type_drivers=flat)', 'Q_SRV_EXTRA_OPTS is',
     'Q_ML2_PLUGIN_TYPE_DRIVERS'),
]


@ddt.ddt
class LocalConfTest(base.TestCase):
    def ml2(self):
        return {option: value
                for section in self.ini('ml2_conf.ini').values()
                for option, value in section.items()}

    def assert_written(self, expected):
        written = self.ml2()
        self.assertEqual(expected,
                         {option: written.get(option) for option in expected})

    @ddt.idata(outer.every(2, KEPT))
    @ddt.unpack
    def test_written_values(self, localrc, expected):
        self.stack('16.0.0', localrc=localrc)
        self.assert_written(expected)

    @ddt.idata(localrc for localrc, _ in outer.every(4, KEPT))
    def test_nothing_is_lost(self, localrc):
        localrc = ''.join(f'{name}={value}\n'
                          for name, value in OVS.items()) + localrc
        self.stack('16.0.0', localrc=localrc)
        ours = self.ml2()
        self.plugin = ''
        self.stack('16.0.0', localrc=localrc)
        for option, value in self.ml2().items():
            items = ours[option].split(',')
            # A physnet with a range allows all that a bare one does.
            items += [item.partition(':')[0] for item in items]
            self.assertLessEqual(set(value.split(',')) - {''}, set(items))

    @ddt.idata(outer.every(2, REFUSED))
    @ddt.unpack
    def test_refused_by_name(self, localrc, cause, remedy):
        said = self.devstack('stack', localrc, status=1).stderr
        self.assertIn(f'segdel: {cause}', said)
        self.assertIn(remedy, said)
        self.assertFalse((self.tmp / 'etc').exists())
        self.devstack('unstack', localrc)
        self.devstack('clean', localrc)

    def test_ovns_public_bridge_stays(self):
        self.stack(PUBLIC_BRIDGE='br-out', OVN_BRIDGE_MAPPINGS='public:br-out')
        self.assert_written(
            {'bridge_mappings': 'public:br-out,physnet0:br-physnet0'})

    def test_another_plugins_driver_stays(self):
        # Stands for a plugin that appends its driver in an earlier phase.
        self.stack('16.0.0', localrc=f'''
            function mkdir {{ {DRIVERS}+=,baremetal; command mkdir "$@"; }}''')
        self.assert_written({'mechanism_drivers': (
            'openvswitch,linuxbridge,sriovnicswitch,l2population,baremetal')})

    @ddt.idata(outer.every(3, [
        ('/$Q_PLUGIN_CONF_FILE', 'network_vlan_ranges = a:1:2', OURS),
        ('/$NEUTRON_CORE_PLUGIN_CONF', 'bridge_mappings=a:br-a',
         'physnet0:br-physnet0'),
        ('/etc/neutron/plugins/ml2/ml2_conf.ini', 'type_drivers = flat',
         'vlan'),
        ('$NEUTRON_CONF', 'service_plugins = router', 'segments')]))
    @ddt.unpack
    def test_post_config_must_keep_ours(self, file, line, ours):
        conf = self.tmp / 'local.conf'
        conf.write_text(f'[[post-config|{file}]]\n[section]\n{line}')
        said = self.devstack('stack', status=1).stderr
        self.assertIn(f'[[post-config|{file}]]', said)
        self.assertIn(f'Add {ours.split(",")[0]} to it', said)

        conf.write_text(f'{conf.read_text()}, {ours}\n')
        self.stack()
