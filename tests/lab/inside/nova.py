"""Nova and Placement, as their scheduler and as an operator use them."""

import time
import uuid

from neutron_segdel.lab import topology

VERSIONS = {'placement': '1.4', 'compute': '2.74'}


class Nova:
    def __init__(self, session):
        self._session = session

    def _call(self, service, method, path, body=None, may_fail=False):
        return self._session.request(
            path, method, json=body, endpoint_filter={'service_type': service},
            raise_exc=not may_fail, microversion=VERSIONS[service],
            headers={'Accept': 'application/json'})

    def _providers(self, method, path, body=None, may_fail=False):
        return self._call('placement', method, f'/resource_providers{path}',
                          body, may_fail)

    def aggregates_of(self, segment):
        return self._providers('GET', f'/{segment}/aggregates',
                               may_fail=True).json().get('aggregates')

    def hosts_for(self, segment):
        """Those that the scheduler takes, or None if it refuses outright."""
        if not (uuids := self.aggregates_of(segment)):
            return None
        return {each['name'] for each in self._providers(
            'GET', f'?resources=VCPU:1&member_of=in:{",".join(uuids)}'
        ).json()['resource_providers']}

    def inventory(self, segment):
        found = self._providers('GET', f'/{segment}/inventories/IPV4_ADDRESS',
                                may_fail=True)
        return found.json() if found.ok else None

    def reserve(self, segment, more):
        inventory = self.inventory(segment)
        inventory['reserved'] += more
        return self._providers('PUT', f'/{segment}/inventories/IPV4_ADDRESS',
                               inventory, may_fail=True)

    def make_provider(self, key, name):
        self._providers('POST', '', {'uuid': key, 'name': name}, may_fail=True)

    def set_aggregates(self, provider, uuids):
        return self._providers('PUT', f'/{provider}/aggregates', uuids)

    def placement_only_aggregate(self):
        [node] = self._providers('GET', '?name=lab').json()[
            'resource_providers']
        key = str(uuid.uuid4())
        self.set_aggregates(node['uuid'],
                            [*self.aggregates_of(node['uuid']), key])
        return key

    def aggregate(self, name):
        return next((each for each in self._call(
            'compute', 'GET', '/os-aggregates').json()['aggregates']
            if each['name'] == name), None)

    def _act(self, aggregate, action, hosts):
        for host in hosts:
            self._call('compute', 'POST', f'/os-aggregates/{aggregate["id"]}'
                       '/action', {action: {'host': host}}, may_fail=True)

    def put_in_a_rack(self, segment, name, hosts):
        rack = self._call('compute', 'POST', '/os-aggregates',
                          {'aggregate': {'name': name}}).json()['aggregate']
        self._act(rack, 'add_host', hosts)
        self.make_provider(segment, name)
        return self.set_aggregates(segment, [rack['uuid']])

    def zone_with_a_server(self, host):
        """Return the UUID of the zone's aggregate, which is made once."""
        name = f'zone-{host}'
        if not self.aggregate(name):
            self.zone(name, host)
            assert self.start(host)['status'] == 'ACTIVE'
        return self.aggregate(name)['uuid']

    def zone(self, name, host):
        zone = self._call('compute', 'POST', '/os-aggregates', {
            'aggregate': {'name': name, 'availability_zone': name}})
        self._act(zone.json()['aggregate'], 'add_host', [host])

    def empty(self, name):
        aggregate = self.aggregate(name)
        self._act(aggregate, 'remove_host', aggregate['hosts'])
        return aggregate

    def delete_aggregate(self, name):
        return self._call('compute', 'DELETE',
                          f'/os-aggregates/{self.empty(name)["id"]}')

    def anti_affinity_group(self):
        return self._call('compute', 'POST', '/os-server-groups', {
            'server_group': {'name': 'apart', 'policy': 'anti-affinity'}}
        ).json()['server_group']['id']

    def delete_group(self, key):
        self._call('compute', 'DELETE', f'/os-server-groups/{key}')

    def start(self, host=None, *networks, more=()):
        """``more`` has further fields of the server, or its ``group``."""
        fields = dict(more, **{'host': host} if host else {})
        hints = {'group': fields.pop('group')} if 'group' in fields else {}
        key = self._call('compute', 'POST', '/servers', {
            'server': {'name': 'one', 'imageRef': topology.IMAGE,
                       'flavorRef': topology.FLAVOR,
                       'networks': networks or 'none', **fields},
            'os:scheduler_hints': hints}).json()['server']['id']
        return self._wait(f'/servers/{key}',
                          lambda seen: seen['status'] != 'BUILD')

    def act(self, key, action, status):
        self._call('compute', 'POST', f'/servers/{key}/action', {action: None})
        self._wait(f'/servers/{key}', lambda seen: seen['status'] == status)

    def at_rest(self, key):
        return self._wait(f'/servers/{key}',
                          lambda seen: not seen['OS-EXT-STS:task_state'])

    def delete(self, key):
        self._call('compute', 'DELETE', f'/servers/{key}', may_fail=True)
        self._wait(f'/servers/{key}', lambda seen: not seen)

    def boot(self, **network):
        """Return the host that a new server ran on, or None. It is deleted."""
        server = self.start(None, network)
        self.delete(server['id'])
        is_up = server['status'] == 'ACTIVE'
        return server['OS-EXT-SRV-ATTR:host'] if is_up else None

    def _wait(self, path, is_done):
        deadline = time.monotonic() + 120
        while not is_done(server := self._call(
                'compute', 'GET', path, may_fail=True).json().get('server')):
            assert time.monotonic() < deadline, server
            time.sleep(0.3)
        return server
