"""Build one rack's network, and remember what is in use on it."""

import contextlib
import dataclasses
import functools
import time
import uuid

from keystoneauth1 import exceptions

from tests.lab.histories import network as networks
from tests.lab.inside import base
from tests.lab.inside import nova

ZONE = 'rack'


def until(look, seconds=30):
    """Return what it sees first that is true, or else at the deadline."""
    deadline = time.monotonic() + seconds
    while not (seen := look()) and time.monotonic() < deadline:
        time.sleep(0.3)
    return seen


class Api:
    def __init__(self):
        self.session = base.login()

    def call(self, method, path, body=None):
        response = self.session.request(
            f'/v2.0/{path}', method, json=body,
            endpoint_filter={'service_type': 'network'})
        return response.content and response.json()

    def list(self, kind, query):
        return self.call('GET', f'{kind}s?{query}')[f'{kind}s']

    def create(self, kind, **fields):
        return self.call('POST', f'{kind}s', {kind: fields})[kind]

    def update(self, kind, key, **fields):
        self.call('PUT', f'{kind}s/{key}', {kind: fields})

    def delete(self, kind, key):
        with contextlib.suppress(exceptions.NotFound):
            self.call('DELETE', f'{kind}s/{key}')


@dataclasses.dataclass(frozen=True)
class Site:
    """What all racks share. This host reaches "near", and another "far"."""

    has_nova: bool
    physnets: dict
    external: str
    # A security group that is not the default.
    group: str

    @classmethod
    def prepare(cls, backend):
        api, has_nova = Api(), backend == 'nova'
        external = api.create('network', **{'router:external': True})['id']
        api.create('subnet', network_id=external, ip_version=4,
                   cidr='198.18.0.0/16', enable_dhcp=False)
        group = api.call('POST', 'security-groups', {'security_group': {}})
        if has_nova:
            nova.Nova(api.session).zone(ZONE, 'second')
        return cls(has_nova, {
            'near': 'physnet2' if has_nova else 'physnet0',
            'far': 'physnet3' if has_nova else 'physnet1',
            'nowhere': 'physnet1'}, external, group['security_group']['id'])


class Rack:
    def __init__(self, site):
        self.site, self.api = site, Api()
        self.nova = nova.Nova(self.api.session)
        self.id, self.ids, self.places = None, {}, {}
        # By a port's id: the server that has it, and what a person may do.
        self.servers, self.removers, self._routes = {}, {}, {}
        # By a port's id: the ports whose users need it. Its own may be one.
        self.in_use, self.aggregate, self.failing_command = {}, None, 0
        self.undo = contextlib.ExitStack()

    def build(self, steps):
        """A step that Neutron refuses, or that names nothing, is left out."""
        for verb, *words in map(str.split, steps):
            if verb not in ('segment', 'subnet'):
                self.serve()
            with contextlib.suppress(KeyError, exceptions.HttpError):
                getattr(self, verb.replace('-', '_'))(*words)
        self.serve()

    def serve(self):
        """Turn DHCP on, last, as stock's port cannot gain a second subnet."""
        if self.id and not self.api.list('network', f'id={self.id}'
                                         )[0]['admin_state_up']:
            self.api.update('network', self.id, admin_state_up=True)

    def _create(self, kind, **fields):
        made = self.api.create(kind, **fields)
        self.undo.callback(self.api.delete, kind, made['id'])
        return made

    def _vlan(self, place):
        return {'provider:network_type': 'vlan',
                'provider:physical_network': self.site.physnets[place]}

    def _publish(self, segment):
        """Wait for its aggregate. Of two reports that meet, one is lost."""
        if self.site.has_nova:
            until(lambda: self.nova.inventory(segment), 10)

    def segment(self, name, place):
        if self.id:
            self.ids[name] = self.api.create('segment', network_id=self.id, **{
                key.removeprefix('provider:'): value
                for key, value in self._vlan(place).items()})['id']
        else:
            self.id = self._create('network', admin_state_up=False, mtu=1400,
                                   **self._vlan(place))['id']
            [first] = self.api.list('segment', f'network_id={self.id}')
            self.ids[name] = first['id']
        self.places[self.ids[name]] = place

    def subnet(self, name, segment, kind):
        fields = {'ip_version': 4, 'cidr': f'10.0.{len(self.ids)}.0/24',
                  'enable_dhcp': kind not in ('no-dhcp', 'no-pool')}
        if mode := networks.IPV6_MODES.get(kind):
            fields.update(ip_version=6, cidr=f'2001:db8:{len(self.ids)}::/64',
                          ipv6_address_mode=mode, ipv6_ra_mode=mode)
        if segment != '-':
            fields['segment_id'] = self.ids[segment]
        self.ids[name] = self.api.create('subnet', network_id=self.id,
                                         **fields)['id']
        if segment != '-' and not mode:
            self._publish(self.ids[segment])
        if kind == 'no-pool':
            self.api.update('subnet', self.ids[name], allocation_pools=[])

    def router(self, name, *subnets, **fields):
        key = self.ids[name] = self._create('router', external_gateway_info={
            'network_id': self.site.external}, **fields)['id']
        self.undo.callback(self._empty_router, key)
        for subnet in filter(self.ids.__contains__, subnets):
            self.api.call('PUT', f'routers/{key}/add_router_interface',
                          {'subnet_id': self.ids[subnet]})

    def _empty_router(self, key):
        self.api.update('router', key, routes=[])
        for port in self.api.list('port',
                                  f'device_id={key}&network_id={self.id}'):
            with contextlib.suppress(exceptions.NotFound):
                self.api.call('PUT', f'routers/{key}/remove_router_interface',
                              {'port_id': port['id']})

    def distributed_router(self, name, subnet):
        self.router(name, subnet, distributed=True)

    def port(self, name, subnet, **fields):
        self.ids[name] = self._create(
            'port', network_id=self.id,
            fixed_ips=[{'subnet_id': self.ids[subnet]}], **fields)['id']
        return self.ids[name]

    def give_up(self, key):
        """Do what the user of that port would, when asked to release it."""
        for remove in reversed(self.removers.pop(key)):
            remove()
        self.in_use = {port: users - {key, self._routes.get(key)}
                       for port, users in self.in_use.items()}
        self.in_use = {port: users for port, users in self.in_use.items()
                       if users}

    def _use(self, name, remove=None, user=None):
        """Note that a port is in use, and how its user would end that."""
        key = self.ids[name]
        self.in_use.setdefault(key, set()).add(user or key)
        self.removers.setdefault(key, [functools.partial(
            self.api.delete, 'port', key)]).extend(filter(None, [remove]))

    def _address(self, name):
        [port] = self.api.list('port', f'id={self.ids[name]}')
        return next(ip['ip_address'] for ip in port['fixed_ips']
                    if '.' in ip['ip_address'])

    def owned(self, name, subnet, owner):
        self.port(name, subnet, device_owner=owner,
                  device_id=str(uuid.uuid4()))
        self._use(name)

    def server(self, name, subnet, how=''):
        if not self.site.has_nova:
            return self.owned(name, subnet, 'compute:nova')
        port = self.port(name, subnet, security_groups=[self.site.group])
        ports, fields = [port], {}
        if how == 'pinned':
            fields['availability_zone'] = ZONE
        elif how == 'apart':
            # Nova then refuses the migration, as it would between cells.
            fields['group'] = self.nova.anti_affinity_group()
            self.undo.callback(self.nova.delete_group, fields['group'])
            self.undo.callback(self.nova.delete, self.nova.start(
                'lab', more=fields)['id'])
        elif how:
            ports.append(self._other_port(how == 'on-a-second-rack'))
        server = self.nova.start('second', *({'port': each} for each in ports),
                                 more=fields)
        remove = functools.partial(self.nova.delete, server['id'])
        self.undo.callback(remove)
        if server['status'] != 'ACTIVE':
            return remove()
        self.servers[port] = server['id']
        return self._use(name, remove)

    def _other_port(self, is_routed):
        network = self._create(
            'network', **self._vlan('far') if is_routed else {})['id']
        [segment] = self.api.list('segment', f'network_id={network}')
        self.api.create('subnet', network_id=network, ip_version=4,
                        cidr='10.9.0.0/24', enable_dhcp=False,
                        segment_id=segment['id'] if is_routed else None)
        if is_routed:
            self._publish(segment['id'])
        subnets = self.api.list('subnet', f'network_id={network}')
        return self._create('port', network_id=network,
                            fixed_ips=[{'subnet_id': subnets[0]['id']}])['id']

    def _act(self, name, action, status):
        self.nova.act(self.servers[self.ids[name]], action, status)

    def stop(self, name):
        self._act(name, 'os-stop', 'SHUTOFF')

    def shelve(self, name):
        self._act(name, 'shelve', 'SHELVED_OFFLOADED')

    def lock(self, name):
        self._act(name, 'lock', 'ACTIVE')

    def floating(self, name):
        key = self._create('floatingip', port_id=self.ids[name],
                           floating_network_id=self.site.external)['id']
        self._use(name, functools.partial(self.api.delete, 'floatingip', key))

    def trunk(self, name):
        key = self._create('trunk', port_id=self.ids[name])['id']
        remove = functools.partial(self._delete_trunk, key, self.ids[name])
        self.undo.callback(remove)
        self._use(name, remove)

    def _delete_trunk(self, key, port):
        # Neutron refuses while its parent is bound.
        with contextlib.suppress(exceptions.NotFound):
            self.api.update('port', port, **{'binding:host_id': ''})
        self.api.delete('trunk', key)

    def pair(self, name, other):
        address = other if '.' in other else self._address(other)
        self.api.update('port', self.ids[name],
                        allowed_address_pairs=[{'ip_address': address}])
        if address != other:
            self._use(other, user=self.ids[name])

    def route(self, router, name):
        key = self.ids[router]
        self.api.update('router', key, routes=[
            {'destination': '203.0.113.0/24', 'nexthop': self._address(name)}])
        clear = functools.partial(self.api.update, 'router', key, routes=[])
        self._use(name, clear, key)
        for port in self.api.list('port', f'device_id={key}'):
            self.removers[port['id']], self._routes[port['id']] = [clear], key

    def name_server(self, subnet, name):
        self.api.update('subnet', self.ids[subnet],
                        dns_nameservers=[self._address(name)])
        self._use(name)

    def external(self, kind, subnet):
        """The network is external, and the subnet has such a port."""
        self.api.update('network', self.id, **{'router:external': True})
        subnet = self.ids[subnet]
        if kind == 'floating':
            kind, fields = 'floatingip', {'floating_network_id': self.id,
                                          'subnet_id': subnet}
        else:
            kind, fields = 'router', {'external_gateway_info': {
                'network_id': self.id,
                'external_fixed_ips': [{'subnet_id': subnet}]}}
        key = self._create(kind, **fields)['id']
        [port] = self.api.list('port', f'device_id={key}')
        self.ids[kind] = port['id']
        self._use(kind, functools.partial(self.api.delete, kind, key))

    def own_aggregate(self):
        name = f'rack-{self.id}'
        self.nova.put_in_a_rack(self.ids['doomed'], name, ['second'])
        self.aggregate = name
        self.undo.callback(lambda: self.nova.aggregate(name) and
                           self.nova.delete_aggregate(name))

    def fail(self, number):
        """Make the Nth pasted command that writes fail once."""
        self.failing_command = int(number)
