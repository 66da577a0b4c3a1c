"""Write into each network's record what a user can see of it."""

import json
import sys

from neutron_segdel.lab import places
from tests.lab.histories import clients as client_program
from tests.lab.histories import network as networks
from tests.lab.inside import base

KINDS = {None: 'dhcpv6',
         **{mode: kind for kind, mode in networks.IPV6_MODES.items()}}
DESTINATIONS = {'0.0.0.0/0': 'anywhere', '169.254.169.254/32': 'metadata',
                networks.HOST_ROUTES[4]: 'its host route'}


class View:
    """A network at the end of its history, with a new port on each subnet.

    It may have old ports too, which stand for servers that are running.
    """

    def __init__(self, network):
        self.network, self.record = network, network.record
        self.segments = network.list('segments')
        self.subnets = {each['id']: each for each in network.list('subnets')}
        self.served = [each for each in self.subnets.values()
                       if each['enable_dhcp']]
        self.ports, self.old_ports = {}, network.list('ports', 'name=client')
        # The subnets on which a new port has asked for a lease.
        self.asked = set()
        for subnet in self.served:
            response = network.cloud.request('POST', 'ports', {'port': {
                'name': 'client', 'network_id': network.id,
                'security_groups': [],
                'fixed_ips': [{'subnet_id': subnet['id']}]}})
            if response.ok:
                self.ports[subnet['id']] = response.json()['port']

    def clients(self, physnets, switch_ports):
        """One for each port, on each of its segments that a host reaches."""
        old = [(port['fixed_ips'][0]['subnet_id'], port)
               for port in self.old_ports if port['fixed_ips']]
        for key, port in [*self.ports.items(), *old]:
            subnet = self.subnets[key]
            if subnet not in self.served:
                continue
            name = 'old port of ' * (port in self.old_ports) + subnet['name']
            [address] = [ip['ip_address'] for ip in port['fixed_ips']
                         if ip['subnet_id'] == key]
            kind = ('ipv4' if subnet['ip_version'] == 4
                    else KINDS[subnet['ipv6_address_mode']])
            for segment in self.segments:
                way_in = _way_in(segment, physnets, switch_ports)
                if (way_in and kind != 'slaac' and
                        subnet['segment_id'] in (None, segment['id'])):
                    self.asked.update([key] * (port not in self.old_ports))
                    yield name, {'mac': port['mac_address'], 'kind': kind,
                                 'address': address, **way_in}

    def note_answers(self, host, client, facts):
        host = self.network.cloud.name_of(host)
        names = {**DESTINATIONS, **{each['cidr']: each['name']
                                    for each in self.subnets.values()}}
        for fact in facts:
            if fact.startswith('route to '):
                # A route to a subnet that is gone is of no use.
                if not (name := names.get(fact.removeprefix('route to '))):
                    continue
                fact = f'route to {name}'
            if fact in ('open DNS', 'dead DNS'):
                self.record.bad.append(f'{fact} on {host}')
            else:
                self.record.good.append(f'{fact} for {client} on {host}')

    def note_dhcp_ports(self, bound_to):
        for port in self.network.list('ports', 'device_owner=network:dhcp'):
            if port['device_id'] == 'reserved_dhcp_port':
                continue
            host = self.network.cloud.name_of(port['binding:host_id'])
            subnets = [self.subnets[ip['subnet_id']]
                       for ip in port['fixed_ips']]
            if {each['segment_id'] for each in subnets} - {
                    None, bound_to.get(port['id'])} and port['id'] in bound_to:
                self.record.bad.append(f'port on a wrong segment on {host}')
            if not any(each['enable_dhcp'] for each in subnets):
                self.record.bad.append(f'idle port on {host}')

    def note_processes(self, host):
        wanted = {subnet['segment_id'] for subnet in self.served}
        if len(_processes('dnsmasq', host, self.network)) > len(wanted):
            self.record.bad.append(
                f'idle dnsmasq on {self.network.cloud.name_of(host)}')


def _way_in(segment, physnets, switch_ports):
    if segment['physical_network'] in physnets:
        return {'bridge': f'br-{segment["physical_network"]}',
                'vlan': segment['segmentation_id']}
    tunnel = {'net_uuid': segment['network_id'], 'network_type': 'vxlan',
              'segmentation_id': str(segment['segmentation_id'])}
    for notes in switch_ports.values():
        if tunnel.items() <= notes.items():
            return {'bridge': 'br-int', 'vlan': int(notes['tag'])}
    return None


def _processes(program, host, network):
    return base.processes(f'{program} .*{places.ROOT}/{host}/.*{network.id}')


def observe(cloud, views):
    for host, physnets in cloud.physnets.items():
        switch_ports = cloud.switch_ports(host)
        visits = [(view, *each) for view in views
                  for each in view.clients(physnets, switch_ports)]
        answers = cloud.call(
            host, sys.executable, '-m', client_program.__name__,
            stdin=json.dumps([client for *_, client in visits]))
        for (view, name, _), facts in zip(visits, json.loads(answers),
                                          strict=True):
            view.note_answers(host, name, facts)
        for view in views:
            view.note_processes(host)
    bound_to = dict(base.query(
        'SELECT port_id, segment_id FROM ml2_port_binding_levels'))
    for view in views:
        view.note_dhcp_ports(bound_to)


def note_leftovers(cloud, deleted):
    for host in cloud.physnets:
        namespaces = cloud.namespaces(host)
        for network in deleted:
            left = [program for program in ('dnsmasq', 'haproxy')
                    if _processes(program, host, network)]
            left += ['namespace'] * (f'qdhcp-{network.id}' in namespaces)
            network.record.bad += [f'{name} left on {cloud.name_of(host)}'
                                   for name in left]
