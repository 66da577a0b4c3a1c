"""One history's network: a method for each step, and what came of them."""

import dataclasses
import ipaddress
import uuid

IPV6_MODES = {'dhcpv6': 'dhcpv6-stateful', 'stateless': 'dhcpv6-stateless',
              'slaac': 'slaac'}
HOST_ROUTES = {4: '203.0.113.0/24', 6: '2001:db8:ffff::/64'}
SPOILED = {'disabled': {'admin_state_up': False},
           'unbound': {'binding:host_id': ''},
           'failed': {'binding:host_id': 'nowhere'}}


@dataclasses.dataclass
class Record:
    # The HTTP status of each step, or 0 for one that made no request.
    statuses: list = dataclasses.field(default_factory=list)
    # What works at the end, and what is wrong.
    good: list = dataclasses.field(default_factory=list)
    bad: list = dataclasses.field(default_factory=list)


class Missing(Exception):
    """A step names what is not there, as after shrinking."""


class Network:
    RESERVE = 100

    def __init__(self, cloud, slot, flat_physnets):
        self.cloud, self.flat_physnets = cloud, flat_physnets
        self.first_id = 1000 + 10 * slot
        self.id, self.ids, self.record = None, {}, Record()
        self.is_over = False
        # What the operator has made in Nova and Placement, by segment.
        self.racks, self.reserves = {}, set()
        self.holds_reports = False

    def take(self, step):
        verb, *words = step.split()
        try:
            if not self.id and verb != 'add-segment':
                raise Missing
            response = getattr(self, verb.replace('-', '_'))(*words)
            status = 0 if response is None else response.status_code
        except Missing:
            status = 0
        self.record.statuses.append(status)

    def list(self, kind, query=''):
        return self.cloud.get(kind, f'network_id={self.id}&{query}')

    def delete_clients(self):
        for port in self.list('ports', 'name=client'):
            self.cloud.request('DELETE', f'ports/{port["id"]}')

    def delete(self):
        self.is_over = True
        if self.id:
            self.delete_clients()
            self.cloud.request('DELETE',
                               f'networks/{self.id}').raise_for_status()

    def add_segment(self, name, place, number):
        fields = {'network_type': 'vlan', 'physical_network': place,
                  'segmentation_id': self.first_id + int(number)}
        if place == 'flat':
            fields = {'network_type': 'flat',
                      'physical_network': self.flat_physnets.pop()}
        elif place in ('vxlan', 'geneve'):
            fields['network_type'] = fields.pop('physical_network')
        if self.id:
            return self._create('segment', name, fields)
        response = self.cloud.request('POST', 'networks', {'network': {
            'mtu': 1400,
            **{f'provider:{key}': value for key, value in fields.items()}}})
        response.raise_for_status()
        self.id = response.json()['network']['id']
        self.ids[name] = self.list('segments')[0]['id']
        return response

    def add_subnet(self, name, kind, segment, dhcp):
        number = len(self.ids)
        fields = {'name': name, 'enable_dhcp': dhcp == 'on', 'ip_version': 4,
                  'cidr': f'10.0.{number}.0/24'}
        if kind != 'ipv4':
            fields.update(ip_version=6, cidr=f'2001:db8:{number}::/64')
            if dhcp == 'on':
                fields['ipv6_address_mode'] = IPV6_MODES[kind]
        if segment != '-':
            fields['segment_id'] = self._id(segment)
        return self._create('subnet', name, fields)

    def delete_segment(self, name):
        return self.cloud.request('DELETE', f'segments/{self._id(name)}')

    def delete_subnet(self, name):
        return self.cloud.request('DELETE', f'subnets/{self._id(name)}')

    def set_dhcp(self, name, dhcp):
        return self._update('subnet', self._id(name), enable_dhcp=dhcp == 'on')

    def give_segment(self, name, segment):
        return self._update('subnet', self._id(name),
                            segment_id=self._id(segment))

    def add_route(self, name):
        for subnet in self.list('subnets', f'name={name}'):
            return self._update('subnet', subnet['id'], host_routes=[
                *subnet['host_routes'],
                {'destination': HOST_ROUTES[subnet['ip_version']],
                 'nexthop': subnet['gateway_ip']}])
        raise Missing

    def drop_pool(self, name):
        return self._update('subnet', self._id(name), allocation_pools=[])

    def add_port(self, name):
        for subnet in self.list('subnets', f'name={name}'):
            address = ipaddress.ip_network(subnet['cidr'])[
                200 + len(self.record.statuses)]
            return self._create('port', 'port', {
                'name': 'client', 'security_groups': [],
                'fixed_ips': [{'ip_address': str(address)}]})
        raise Missing

    def use_port(self):
        """Create a port and delete it, as a server that comes and goes."""
        response = self._create('port', 'port', {'security_groups': []})
        if response.ok:
            return self.cloud.request('DELETE', f'ports/{self.ids["port"]}')
        return response

    def reserve_port(self):
        """Make a DHCP port with no address, for an agent to adopt."""
        return self._create('port', 'port', {
            'device_owner': 'network:dhcp', 'device_id': 'reserved_dhcp_port',
            'fixed_ips': []})

    def rename(self):
        return self._update('network', self.id, name=str(uuid.uuid4()))

    def hold_reports(self):
        """What Neutron tells Nova of the next steps goes in one batch."""
        self.holds_reports = True

    def send_reports(self):
        self.holds_reports = False

    def join_zone(self, name):
        """Put a segment's provider in the availability zone of its hosts."""
        for segment in self.list('segments', f'id={self._id(name)}'):
            for host in self.cloud.reaching(segment) & set(self.cloud.zones):
                self._nova.make_provider(segment['id'], segment['id'])
                return self._nova.set_aggregates(segment['id'],
                                                 [self.cloud.zones[host]])
        raise Missing

    def own_aggregate(self, name):
        for segment in self.list('segments', f'id={self._id(name)}'):
            rack, hosts = f'rack-{uuid.uuid4()}', self.cloud.reaching(segment)
            response = self._nova.put_in_a_rack(segment['id'], rack, hosts)
            self.racks[name] = rack, hosts
            return response
        raise Missing

    def lose_aggregate(self, name):
        aggregate = f'Neutron segment id {self._id(name)}'
        if not self._nova.aggregate(aggregate):
            raise Missing
        return self._nova.delete_aggregate(aggregate)

    def reserve(self, name):
        if name in self.reserves or not self._nova.inventory(self._id(name)):
            raise Missing
        self.reserves.add(name)
        return self._nova.reserve(self._id(name), self.RESERVE)

    def set_network(self, state):
        return self._update('network', self.id, admin_state_up=state == 'up')

    def set_vlan(self, number):
        return self._update('network', self.id, **{
            'provider:segmentation_id': self.first_id + int(number)})

    def drain(self, host):
        return self.cloud.request('DELETE', f'{self._hosted(host)}/{self.id}')

    def host(self, host):
        return self.cloud.request('POST', self._hosted(host),
                                  {'network_id': self.id})

    def delete_port(self, host):
        """Every DHCP port there, as their number may differ from stock's."""
        for port in self.list('ports', f'binding:host_id={host}'):
            self.cloud.request('DELETE', f'ports/{port["id"]}')
        return self.cloud.request('GET', f'networks/{self.id}?fields=id')

    def spoil_port(self, host, how):
        """Leave each DHCP port there as an operator or a failure might."""
        for port in self.list('ports', f'binding:host_id={host}'):
            self._update('port', port['id'], **SPOILED[how])
        return self.cloud.request('GET', f'networks/{self.id}?fields=id')

    @property
    def _nova(self):
        if self.cloud.outages:
            raise Missing
        return self.cloud.nova

    def _hosted(self, host):
        if not (key := self.cloud.agent_ids.get(host)):
            raise Missing
        return f'agents/{key}/dhcp-networks'

    def _id(self, name):
        if name not in self.ids:
            raise Missing
        return self.ids[name]

    def _create(self, kind, name, fields):
        response = self.cloud.request('POST', f'{kind}s', {
            kind: {'network_id': self.id, **fields}})
        if response.ok:
            self.ids[name] = response.json()[kind]['id']
        return response

    def _update(self, kind, key, **fields):
        return self.cloud.request('PUT', f'{kind}s/{key}', {kind: fields})
