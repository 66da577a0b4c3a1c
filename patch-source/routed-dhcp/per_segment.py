#    Licensed under the Apache License, Version 2.0 (the "License"); you may
#    not use this file except in compliance with the License. You may obtain
#    a copy of the License at
#
#         http://www.apache.org/licenses/LICENSE-2.0
#
#    Unless required by applicable law or agreed to in writing, software
#    distributed under the License is distributed on an "AS IS" BASIS, WITHOUT
#    WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied. See the
#    License for the specific language governing permissions and limitations
#    under the License.

"""Run one DHCP server for each segment of a routed network.

What has to be stopped is read from the servers' own files. The cache cannot
tell: by then it may have lost the subnet, or show it on another segment.
"""

import os

from neutron.agent.linux import dhcp
from neutron.common import utils

STARTING_ACTIONS = ('enable', 'restart')


def call_driver(agent, action, network, **kwargs):
    """Invoke an action on each DHCP server of a network."""
    servers = _servers(network)
    results = []
    if action in STARTING_ACTIONS + ('disable',):
        heirs = servers if action in STARTING_ACTIONS else []
        results += [_retire(agent, network, segment, heirs)
                    for segment in _obsolete(agent.conf, network, servers)]
    if action in STARTING_ACTIONS and len(servers) > 1:
        # One that was started alone listens on the others' interfaces too.
        results += [agent._call_driver('disable', part, segment=segment,
                                       retain_port=True, block=True)
                    for segment, part in servers]
    results += [agent._call_driver(action, part, segment=segment, **kwargs)
                for segment, part in servers]
    return all(results)


def applies(conf, action, network):
    """Whether the network is routed, or was when its servers were started."""
    if 'segments' in network and network.segments and network.subnets:
        return True
    return (action in STARTING_ACTIONS + ('disable',) and
            is_running(conf, network.id))


def is_running(conf, network_id):
    return any(segment is not None for segment in _running(conf, network_id))


def network_ids(conf):
    """Return those of the routed networks that have a server's files."""
    top = dhcp.DhcpLocalProcess.get_confs_dir(conf)
    return {network_id for name in _segment_folders(top)
            for network_id in os.listdir(os.path.join(top, name))
            if os.path.exists(os.path.join(top, name, network_id,
                                           'interface'))}


def layout(network):
    """Return what decides which server each routed subnet has."""
    return {subnet.id: _key(segment) for segment, part in _servers(network)
            if segment for subnet in part.subnets if subnet.enable_dhcp}


def is_segments_port(conf, port):
    """Whether this agent made the port for one segment of its network."""
    return port['device_id'].startswith('%s-' % utils.get_dhcp_agent_device_id(
        port['network_id'], conf.host))


def lacks_port(conf, network):
    """Whether one of a cached network's servers has lost its port."""
    return any(_find_port(conf, network, segment) is None
               for segment, part in _servers(network)
               if any(subnet.enable_dhcp for subnet in part.subnets))


def _find_port(conf, network, segment):
    device_id = utils.get_dhcp_agent_device_id(
        network.id, conf.host, segment.segmentation_id if segment else None)
    return next((p for p in network.ports if p.device_id == device_id), None)


def _servers(network):
    """Return each server's segment, and the network as that server sees it."""
    segments = {s.id: s for s in network.get('segments') or ()}
    groups = {}
    for subnet in network.subnets if segments else ():
        groups.setdefault(subnet.get('segment_id'), []).append(subnet)
    if len(groups) < 2:
        return [(segments.get(next(iter(groups), None)), network)]

    servers = []
    for segment_id, subnets in groups.items():
        part = dhcp.NetModel(network)
        # The same list, so that no server takes another's new port for stale.
        part.ports = network.ports
        part.subnets = subnets
        part.non_local_subnets = network.get('non_local_subnets', []) + [
            s for s in network.subnets if s.get('segment_id') != segment_id]
        part.shares_namespace = True
        servers.append((segments.get(segment_id), part))
    return servers


def _key(segment):
    return str(segment.segmentation_id) if segment else None


def _segment_folders(top):
    if not os.path.isdir(top):
        return []
    # A flat segment has no segmentation ID.
    return [name for name in os.listdir(top)
            if name.isdigit() or name == 'None']


def _running(conf, network_id):
    """Return each server's segment, or None for that of a plain network."""
    top = dhcp.DhcpLocalProcess.get_confs_dir(conf)
    segments = {name: dhcp.DictModel(
        segmentation_id=int(name) if name.isdigit() else None)
        for name in _segment_folders(top)}
    segments[''] = None
    return [segment for name, segment in segments.items()
            if os.path.exists(os.path.join(top, name, network_id,
                                           'interface'))]


def _obsolete(conf, network, servers):
    wanted = {_key(segment) for segment, part in servers
              if any(subnet.enable_dhcp for subnet in part.subnets)}
    return [segment for segment in _running(conf, network.id)
            if _key(segment) not in wanted]


def _retire(agent, network, segment, heirs):
    """Stop a server. If its subnets have moved, its port moves with them.

    The port's address is the DNS server in the leases that are out.
    """
    port = _find_port(agent.conf, network, segment)
    subnet_ids = {ip.subnet_id for ip in port.fixed_ips} if port else set()
    for heir, part in heirs:
        if _find_port(agent.conf, network, heir) in (None, port) and any(
                s.enable_dhcp and s.id in subnet_ids for s in part.subnets):
            return agent._call_driver('hand_over', network, segment=segment,
                                      port=port, heir=heir)
    return agent._call_driver('disable', network, segment=segment, block=True)
