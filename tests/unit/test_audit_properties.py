"""Generated clouds. Values are those of neutron-lib's API definitions."""

import itertools

import hypothesis
from hypothesis import strategies

from neutron_segdel.audit import report
from neutron_segdel.audit.retire import blockers
from tests import base
from tests.unit import listed_cloud
from tests.unit.listed_cloud import key

pick = strategies.sampled_from
HOSTS, PHYSNETS = ['a', 'b', 'c'], ['p', 'q', 'r']
TUNNELS = ['vxlan', 'gre', 'geneve']
VIF_TYPES = ['unbound', 'binding_failed', 'distributed', 'ovs', 'bridge',
             'tap', 'other', 'macvtap', 'agilio_ovs', 'hw_veb', 'vhostuser',
             'hostdev_physical']
VNIC_TYPES = ['normal', 'direct', 'macvtap', 'baremetal', 'direct-physical',
              'vdpa', 'smart-nic', 'virtio-forwarder', 'remote-managed',
              'accelerator-direct', 'accelerator-direct-physical']
OWNERS = ['', 'compute:nova', 'baremetal:none', 'trunk:subport', *(
    f'network:{name}' for name in (
        'dhcp', 'distributed', 'floatingip', 'floatingip_agent_gateway',
        'router_gateway', 'router_interface', 'router_interface_distributed'))]
# Driver: its agent's type, its vif_type, and where that agent lists physnets.
DRIVERS = {
    'openvswitch': ('Open vSwitch agent', 'ovs', 'bridge_mappings'),
    'linuxbridge': ('Linux bridge agent', 'bridge', 'interface_mappings'),
    'sriovnicswitch': ('NIC Switch agent', 'hw_veb', 'device_mappings'),
    'macvtap': ('Macvtap agent', 'macvtap', 'interface_mappings'),
    'ovn': ('OVN Controller agent', 'ovs', 'bridge-mappings'),
    'genericswitch': ('Baremetal Node', 'other', 'bridge_mappings')}
MAPPINGS = strategies.dictionaries(pick(PHYSNETS), strategies.just('br'))
ADDRESSES = pick(['10.0.0.1', '10.0.0.2', '10.0.0.3', '2001:db8::1'])
IPV6_MODES = pick(['slaac', 'dhcpv6-stateful', 'dhcpv6-stateless'])
IDS = strategies.integers(0, 3).map(key)
READING = ('mysql neutron -e "SELECT ', 'openstack port show ',
           'openstack network agent list ', 'pgrep ')


def sparse(required, **optional):
    """Each optional field may also be null or absent."""
    return strategies.fixed_dictionaries(required, optional={
        name.replace('binding_', 'binding:'): strategies.none() | values
        for name, values in optional.items()})


def resources(required=(), **optional):
    return strategies.lists(sparse(
        {'id': IDS, **dict(required)}, name=strategies.text(max_size=3),
        project_id=pick(['', 'p']), updated_at=pick(['2026-01-01T00:00:00Z']),
        **optional), max_size=4, unique_by=lambda each: each['id'])


ANY_CLOUD = strategies.fixed_dictionaries({
    'agents': resources({
        'agent_type': pick(['DHCP agent', 'L3 agent',
                            *(each[0] for each in DRIVERS.values())]),
        'host': pick(HOSTS), 'alive': strategies.booleans(),
        'admin_state_up': strategies.booleans()}, configurations=sparse(
            {}, tunnel_types=strategies.lists(pick(TUNNELS)),
            bridge_mappings=MAPPINGS, interface_mappings=MAPPINGS,
            device_mappings=MAPPINGS,
            **{'bridge-mappings': pick(['', 'p:br', 'p:br, q:br2'])})),
    'networks': resources(admin_state_up=strategies.booleans()),
    'segments': resources(
        {'network_id': IDS,
         'network_type': pick(['vlan', 'flat', 'local', *TUNNELS])},
        physical_network=pick(PHYSNETS), segmentation_id=pick([1, 2])),
    'subnets': resources(
        {'network_id': IDS}, segment_id=IDS, ipv6_ra_mode=IPV6_MODES,
        enable_dhcp=strategies.booleans(), ipv6_address_mode=IPV6_MODES,
        allocation_pools=strategies.lists(pick([
            {'start': '10.0.0.2', 'end': '10.0.0.2'},
            {'start': '2001:db8::', 'end': '2001:db8::ffff:0:0:0'}]))),
    'ports': resources(
        {'network_id': IDS}, device_owner=pick(OWNERS),
        device_id=pick(['', 'reserved_dhcp_port']),
        fixed_ips=strategies.lists(strategies.fixed_dictionaries(
            {'subnet_id': IDS, 'ip_address': ADDRESSES})),
        binding_host_id=pick(['', *HOSTS]), binding_vif_type=pick(VIF_TYPES),
        binding_vnic_type=pick(VNIC_TYPES), binding_vif_details=sparse(
            {}, bound_drivers=strategies.dictionaries(pick('01'),
                                                      pick(list(DRIVERS))))),
    'dhcp-agents': resources()})


class HealthyCloud:
    """Ports are bound as their drivers would, and ``bound_to`` says where."""

    def __init__(self, dice):
        self.dice, self.ids = dice, map(key, itertools.count(1))
        self.names_drivers = dice.random() < 0.7
        self.lists = {kind: [] for kind in (
            'agents', 'networks', 'segments', 'subnets', 'ports')}
        self.physnets, self.bound_to = {}, {}
        for host in HOSTS:
            for driver in dice.sample(list(DRIVERS), 2):
                self.add_agent(host, driver)
        self.add('agents', agent_type='DHCP agent', host='network', alive=True,
                 admin_state_up=True)
        self.add('agents', agent_type='Open vSwitch agent', host='network',
                 alive=True, configurations={
                     'bridge_mappings': dict.fromkeys(PHYSNETS, 'br')})
        for _ in range(2):
            self.add_network()

    def add(self, kind, **fields):
        self.lists[kind].append({'id': next(self.ids), **fields})
        return self.lists[kind][-1]

    def add_agent(self, host, driver):
        agent_type, _, setting = DRIVERS[driver]
        physnets = self.dice.sample(PHYSNETS, self.dice.randint(0, 3))
        self.physnets[host, driver] = physnets
        self.add('agents', agent_type=agent_type, host=host,
                 alive=self.dice.random() < 0.8, configurations={
                     setting: ','.join(f'{each}:br' for each in physnets)
                     if driver == 'ovn' else dict.fromkeys(physnets, 'br')})

    def add_network(self):
        network = self.add('networks', admin_state_up=True)['id']
        segments = [
            self.add('segments', network_id=network, network_type='vlan',
                     physical_network=physnet,
                     segmentation_id=len(self.lists['networks']))
            for physnet in self.dice.sample(PHYSNETS, self.dice.randint(1, 3))]
        subnets = [
            self.add('subnets', network_id=network, segment_id=home,
                     enable_dhcp=True)
            for home in self.dice.choice([[None],
                                          [each['id'] for each in segments]])]
        for subnet in subnets:
            self.add_port(subnet, device_owner='network:dhcp', status='ACTIVE',
                          **{'binding:vif_type': 'ovs',
                             'binding:host_id': 'network'})
            for host, driver in self.physnets:
                self.bind(subnet, segments, host, driver)

    def add_port(self, subnet, **fields):
        return self.add('ports', network_id=subnet['network_id'], fixed_ips=[
            {'subnet_id': subnet['id'], 'ip_address': '10.0.0.2'}], **fields)

    def bind(self, subnet, segments, host, driver):
        if driver != 'genericswitch':
            segments = [
                each for each in segments
                if each['physical_network'] in self.physnets[host, driver]
                if driver == 'ovn' or subnet['segment_id'] in (None,
                                                               each['id'])]
        if not segments:
            return
        binding = self.dice.choice([
            {'binding:host_id': host, 'binding:vif_type': DRIVERS[driver][1],
             'binding:vif_details': {'bound_drivers': {'0': driver}}
             if self.names_drivers else {}},
            {'binding:host_id': '', 'binding:vif_type': 'distributed'}, {}])
        port = self.add_port(subnet, device_owner='compute:nova', **binding)
        self.bound_to[port['id']] = self.dice.choice(segments)['id']

    def find(self):
        return listed_cloud.Api(**self.lists).find().found


HEALTHY = strategies.randoms(use_true_random=True).map(HealthyCloud)


class PropertyTest(base.TestCase):
    @base.SEEDED
    @hypothesis.given(ANY_CLOUD)
    def test_any_answer_is_reported_and_no_guess_writes(self, lists):
        networks = [each['id'] for each in lists['networks']]
        lists['segments'] = [each for each in lists['segments']
                             if each['network_id'] in networks]
        api = listed_cloud.Api(2, **lists)
        outcome = api.find()
        for found in [outcome.found, *(blockers.find(api.rack(each), None)
                                       for each in lists['segments'])]:
            said = report.text(found, outcome.view, {})
            for each in found:
                self.assertNotIn(None, each.as_json().values())
                for command in each.commands:
                    self.assertIn(command, said)
                    if not command.startswith(READING):
                        self.assertFalse(each.cure.guess, each)
                        self.assertTrue('agent add' in command or (
                            each.cure.interrupts and
                            each.cure.interrupts in said), each)

    @base.SEEDED
    @hypothesis.given(HEALTHY)
    def test_healthy_cloud_has_no_finding(self, cloud):
        self.assertEqual([], cloud.find())

    @base.SEEDED
    @hypothesis.given(HEALTHY)
    def test_every_port_that_is_bound_to_a_segment_is_named(self, cloud):
        for segment in cloud.lists['segments']:
            rack = listed_cloud.Api(**cloud.lists).rack(segment)
            self.assertLessEqual(
                {port for port, key in cloud.bound_to.items()
                 if key == segment['id']},
                {*blockers.may_be_bound(rack),
                 *(each.id for each in blockers.find(rack, None))})
