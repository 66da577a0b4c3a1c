"""Each request that reads a segment and then writes, or refers to one.

A function prepares a network whose only segment has a DHCP port, and returns
its request. One that needs a port bound to the segment already, such as the
activation of a binding, is left out: that port refuses the delete outright.
"""

import uuid

BOUND = {'binding:host_id': 'lab'}
RIVALS = {}


def rival(prepare):
    RIVALS[prepare.__name__.replace('_', ' ')] = prepare
    return prepare


def subnet(case, index=0, **fields):
    return {'network_id': case.network, 'ip_version': 4,
            'cidr': f'10.0.{index}.0/24', 'enable_dhcp': False, **fields}


@rival
def bind_port(case):
    port = case.create('port', network_id=case.network)
    return 'PUT', f'v2.0/ports/{port}', {'port': BOUND}


@rival
def create_bound_port(case):
    return 'POST', 'v2.0/ports', {
        'port': {'network_id': case.network, **BOUND}}


@rival
def create_bound_ports_in_bulk(case):
    return 'POST', 'v2.0/ports', {
        'ports': [{'network_id': case.network, **BOUND}] * 2}


@rival
def remake_dhcp_port(case):
    return 'POST', 'v2.0/ports', {'port': {
        'network_id': case.network, 'device_owner': 'network:dhcp', **BOUND}}


@rival
def delete_dhcp_port(case):
    return 'DELETE', f'v2.0/ports/{case.dhcp_port}', None


@rival
def live_migration(case):
    port = case.create('port', network_id=case.network,
                       device_owner='compute:nova',
                       **{'binding:host_id': 'source'})
    return 'POST', f'v2.0/ports/{port}/bindings', {'binding': {'host': 'lab'}}


@rival
def set_router_gateway(case):
    case.send('PUT', f'v2.0/networks/{case.network}',
              {'network': {'router:external': True}})
    case.create('subnet', **subnet(case))
    return 'PUT', f'v2.0/routers/{case.create("router")}', {
        'router': {'external_gateway_info': {'network_id': case.network}}}


@rival
def create_subnet(case):
    return 'POST', 'v2.0/subnets', {
        'subnet': subnet(case, segment_id=case.segment)}


@rival
def create_subnet_with_dhcp(case):
    return 'POST', 'v2.0/subnets', {
        'subnet': subnet(case, segment_id=case.segment, enable_dhcp=True)}


@rival
def create_subnets_in_bulk(case):
    return 'POST', 'v2.0/subnets', {'subnets': [
        subnet(case, index, segment_id=case.segment) for index in (0, 1)]}


@rival
def give_subnet_the_segment(case):
    return 'PUT', f'v2.0/subnets/{case.create("subnet", **subnet(case))}', {
        'subnet': {'segment_id': case.segment}}


@rival
def change_vlan(case):
    return 'PUT', f'v2.0/networks/{case.network}', {
        'network': {'provider:segmentation_id': case.vlan + 1}}


@rival
def change_mtu(case):
    return 'PUT', f'v2.0/networks/{case.network}', {'network': {'mtu': 1400}}


@rival
def delete_network(case):
    return 'DELETE', f'v2.0/networks/{case.network}', None


@rival
def create_segment_with_that_vlan(case):
    return 'POST', 'v2.0/segments', {'segment': {
        'network_id': case.network, 'network_type': 'vlan',
        'physical_network': 'physnet0', 'segmentation_id': case.vlan}}


@rival
def rename_segment(case):
    return 'PUT', f'v2.0/segments/{case.segment}', {'segment': {'name': 'a'}}


@rival
def delete_segment(case):
    return 'DELETE', f'v2.0/segments/{case.segment}', None


@rival
def allocate_dynamic_segment(case):
    return 'POST', 'call/allocate_dynamic', {'network_id': case.network}


@rival
def release_dynamic_segment(case):
    # A driver releases it once no port is bound to it.
    case.send('DELETE', f'v2.0/ports/{case.dhcp_port}')
    case.may_delete = case.segment
    return 'POST', 'call/release_dynamic', {'segment_id': case.segment}


@rival
def map_a_new_host(case):
    other = case.create_network(case.vlan + 1)[1]
    return 'POST', 'call/start_agent', {'host': f'ghost-{uuid.uuid4()}',
                                        'other_segment': other}


def segment_range(case):
    return {'network_type': 'vlan', 'physical_network': 'physnet0',
            'shared': True, 'minimum': case.vlan, 'maximum': case.vlan + 1}


@rival
def create_segment_range(case):
    return 'POST', 'v2.0/network_segment_ranges', {
        'network_segment_range': segment_range(case)}


@rival
def shrink_segment_range(case):
    made = case.create('network_segment_range', **segment_range(case))
    return 'PUT', f'v2.0/network_segment_ranges/{made}', {
        'network_segment_range': {'minimum': case.vlan + 1}}


@rival
def delete_segment_range(case):
    made = case.create('network_segment_range', **segment_range(case))
    return 'DELETE', f'v2.0/network_segment_ranges/{made}', None
