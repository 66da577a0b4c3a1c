"""Neutron's API, with what only its agents and drivers can ask for.

Neutron's own Python runs this. A POST to /call/NAME calls that function.
"""

import json

from neutron.objects import network
from neutron.wsgi import api
from neutron_lib import context
from neutron_lib.plugins import directory


def report_agent(plugin, admin, agent_type, host, configurations):
    plugin.create_or_update_agent(admin, {
        'agent_type': agent_type, 'binary': 'agent', 'host': host,
        'topic': 'N/A', 'start_flag': True, 'configurations': configurations})


def start_agent(plugin, admin, host, other_segment):
    report_agent(plugin, admin, 'Open vSwitch agent', host,
                 {'bridge_mappings': {'physnet0': 'br'}})
    # Neutron only logs a failure to map the host.
    assert network.SegmentHostMapping.get_objects(
        admin, host=host, segment_id=other_segment)


def allocate_dynamic(plugin, admin, network_id):
    plugin.type_manager.allocate_dynamic_segment(admin, network_id, {
        'network_type': 'vlan', 'physical_network': 'physnet1'})


def release_dynamic(plugin, admin, segment_id):
    plugin.type_manager.release_dynamic_segment(admin, segment_id)


def bind_distributed(plugin, admin, port_id, host, router_id):
    plugin.update_distributed_port_binding(admin, port_id, {
        'port': {'binding:host_id': host, 'device_id': router_id}})


def application(environ, start_response):
    folder, _, name = environ['PATH_INFO'].rpartition('/')
    if folder != '/call':
        return api.application(environ, start_response)
    globals()[name](directory.get_plugin(), context.get_admin_context(),
                    **json.load(environ['wsgi.input']))
    start_response('204 No Content', [])
    return []
