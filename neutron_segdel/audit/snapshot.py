"""Read a cloud page by page, with only the fields that the audit needs."""

import collections
from collections.abc import Collection
from collections.abc import Iterable
from collections.abc import Iterator
from collections.abc import Mapping
from concurrent import futures
import contextlib
import datetime
import email.utils
import functools
import ipaddress
import time
from typing import Any

import iso8601
from tempest.lib import exceptions

from neutron_segdel.console import errors

Resource = dict[str, Any]
PAGE = 1000
# As many ids as any proxy takes in one URL.
IDS_IN_A_REQUEST = 50
_COMMON = {'id': '', 'name': '', 'updated_at': '1970-01-01T00:00:00Z'}
_PROVIDER = dict.fromkeys(f'provider:{name}' for name in (
    'network_type', 'physical_network', 'segmentation_id'))
# Each with its value where Neutron gives null, or leaves it out.
FIELDS: dict[str, Resource] = {
    'networks': {**_COMMON, 'project_id': '', 'admin_state_up': False,
                 'segments': (), **_PROVIDER},
    'segments': {**_COMMON, 'network_id': '', 'network_type': '',
                 'physical_network': '', 'segmentation_id': None},
    'subnets': {**_COMMON, 'project_id': '', 'network_id': '', 'cidr': '',
                'segment_id': '', 'enable_dhcp': False, 'allocation_pools': (),
                'ipv6_address_mode': '', 'ipv6_ra_mode': '', 'ip_version': 0,
                'gateway_ip': '', 'dns_nameservers': (), 'host_routes': (),
                'service_types': ()},
    'ports': {'id': '', 'name': '', 'project_id': '', 'network_id': '',
              'device_owner': '', 'device_id': '', 'fixed_ips': (),
              'status': '', 'admin_state_up': True, 'binding:host_id': '',
              'binding:vif_type': '', 'binding:vnic_type': '',
              'binding:vif_details': {}},
    'routers': {'id': '', 'routes': (), 'external_gateway_info': {}},
    'floatingips': {'id': '', 'project_id': '', 'port_id': '', 'router_id': '',
                    'floating_network_id': '', 'port_forwardings': ()},
}
# Further fields, which only the retiring of a segment needs.
PORT_USES: Resource = {'allowed_address_pairs': (), 'tags': (),
                       'trunk_details': {}}
DHCP = 'network:dhcp'
RESERVED_DEVICE_ID = 'reserved_dhcp_port'
NOT_BOUND = ('unbound', 'binding_failed')


def is_bound(port: Resource) -> bool:
    """Tell whether the port has an active binding that has succeeded."""
    return port['binding:vif_type'] not in ('', *NOT_BOUND)


def is_dhcp_port(port: Resource) -> bool:
    """Tell whether it is a DHCP port that an agent has, and not reserved."""
    return (port['device_owner'] == DHCP and
            port['device_id'] != RESERVED_DEVICE_ID)


def _pools(subnet: Resource) -> list[range]:
    return [_range(pool['start'], pool['end'])
            for pool in subnet['allocation_pools']]


@functools.cache
def _range(first: str, last: str) -> range:
    return range(int(ipaddress.ip_address(first)),
                 int(ipaddress.ip_address(last)) + 1)


def pool_size(subnet: Resource) -> int:
    return sum(pool.stop - pool.start for pool in _pools(subnet))


def is_in_a_pool(subnet: Resource, address: str) -> bool:
    number = int(ipaddress.ip_address(address))
    return any(number in pool for pool in _pools(subnet))


def count_pool_addresses(
        subnets: Mapping[str, Resource],
        ports: Iterable[Resource]) -> collections.Counter[str]:
    """Count, by subnet, the pool addresses that those ports have."""
    return collections.Counter(
        key for port in ports for ip in port['fixed_ips']
        if (key := ip['subnet_id']) in subnets and
        is_in_a_pool(subnets[key], ip['ip_address']))


def has_automatic_addresses(subnet: Resource) -> bool:
    return not {'slaac', 'dhcpv6-stateless'}.isdisjoint(
        [subnet['ipv6_address_mode'], subnet['ipv6_ra_mode']])


class Reader:
    """Lists the resources of the whole cloud, or of the given networks."""

    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        self._api = api
        self._ids = None if network_ids is None else sorted(network_ids)
        self.is_whole = network_ids is None
        self.counts: collections.Counter[str] = collections.Counter()
        self._now = time.time()
        self.hosting_agents = functools.cache(self._hosting_agents)

    def read(self, kind: str,
             more: Resource | None = None) -> Iterator[Resource]:
        self.counts[kind] = 0
        for item in self._read(kind, 'id' if kind == 'networks' else
                               'network_id', self._ids, more):
            self.counts[kind] += 1
            yield item

    def _read(self, kind: str, key: str = '', ids: list[str] | None = None,
              more: Resource | None = None) -> Iterator[Resource]:
        """Yield the resources whose ``key`` is in ``ids``; all, for None."""
        fields = {**FIELDS[kind], **(more or {})}
        filters: list[Resource] = [{}] if ids is None else [
            {key: ids[start:start + IDS_IN_A_REQUEST]}
            for start in range(0, len(ids), IDS_IN_A_REQUEST)]
        for only in filters:
            for page in self._api.pages(f'/{kind}', fields=list(fields),
                                        limit=PAGE, **only):
                if date := email.utils.parsedate_tz(page.response.get('date')):
                    self._now = email.utils.mktime_tz(date)
                for item in page[kind]:
                    yield {name: absent if item.get(name) is None
                           else item[name] for name, absent in fields.items()}

    def read_if_any(self, kind: str) -> list[Resource]:
        """List a kind of resource, or nothing if its extension is absent."""
        with contextlib.suppress(exceptions.NotFound):
            return list(self._read(kind))
        return []

    @functools.cached_property
    def can_change_segmentation_id(self) -> bool:
        """Detect Train (Neutron 15) by an extension that came with it."""
        return any(each['alias'] == 'subnetpool-prefix-ops'
                   for each in self._api.list_extensions()['extensions'])

    def _hosting_agents(self, network_id: str) -> set[str] | None:
        """Return its DHCP agents' ids, or None if there is no scheduler."""
        with contextlib.suppress(exceptions.NotFound):
            return {agent['id'] for agent in self._api.list_resources(
                f'/networks/{network_id}/dhcp-agents')['agents']}
        return None


def changed_at(resource: Resource) -> datetime.datetime:
    return iso8601.parse_date(resource['updated_at'])


def look_up(api: Any, kind: str, typed: str) -> Resource:
    """Find a network or a segment by its id, or by a unique name."""
    text, found = typed.strip(), list[Resource]()
    for field, value in (('id', text.lower()), ('name', text)) if text else ():
        found = found or api.list_resources(
            f'/{kind}s', **{field: value})[f'{kind}s']
    if len(found) != 1:
        command = 'network segment' if kind == 'segment' else kind
        raise errors.SegdelError(
            f'there is {"more than one" if found else "no"} {kind} {typed!r}; '
            f'give --{kind} an id from "openstack {command} list"')
    return dict(found[0])


class Snapshot(Reader):
    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        super().__init__(api, network_ids)
        self.networks = {each['id']: each for each in self.read('networks')}
        # What belongs to a network that was made meanwhile is left out.
        self.subnets = {each['id']: each for each in self.read('subnets')
                        if each['network_id'] in self.networks}
        self.segments: dict[str, list[Resource]] = {
            key: [] for key in self.networks}
        unseen: list[Resource] = []
        for segment in self.read('segments'):
            self.segments.get(segment['network_id'], unseen).append(segment)
        self._require_all_networks(unseen)
        self._have_all_ports: set[str] = set()
        self._of_network = functools.cache(lambda key: Snapshot(api, [key]))
        self._taken: dict[str, collections.Counter[str]] = {}

    def _require_all_networks(self, unseen: list[Resource]) -> None:
        """Raise if the login sees a segment, but not its network."""
        hidden = {each['network_id'] for each in unseen}
        hidden -= {each['id'] for each in self._read('networks', 'id',
                                                     sorted(hidden))}
        # Unless they were deleted meanwhile.
        for segment in self._read('segments', 'network_id', sorted(hidden)):
            raise errors.SegdelError(
                f'this login sees segment {segment["id"]} but not its '
                "network, so it would miss other projects' ports; log in as "
                'an admin')

    def static_segments(self, network: Resource) -> list[Resource]:
        """Return the segments that it lists, which omits dynamic ones."""
        listed = {tuple(each.get(name) or None for name in _PROVIDER)
                  for each in network['segments'] or [network]}
        return [each for each in self.segments[network['id']] if tuple(
            each[name.removeprefix('provider:')] or None
            for name in _PROVIDER) in listed]

    @functools.cached_property
    def ports(self) -> dict[str, list[Resource]]:
        """Read the ports, by network. Of a tunnel network, only DHCP's."""
        whole = self._have_all_ports
        whole.update(key for key, segments in self.segments.items()
                     if not segments or not self.is_whole or
                     any(each['physical_network'] for each in segments))
        owners = [DHCP] * (len(whole) < len(self.networks))
        with futures.ThreadPoolExecutor() as pool:
            dhcp = pool.submit(
                lambda: list(self._read('ports', 'device_owner', owners)))
            ports = list(self._read('ports', 'network_id', sorted(whole)))
        ports += (port for port in dhcp.result()
                  if port['network_id'] not in whole)
        self.counts['ports'] = len(ports)
        found: dict[str, list[Resource]] = {key: [] for key in self.networks}
        for port in ports:
            found.get(port['network_id'], []).append(port)
        return found

    def all_ports(self, network_id: str) -> list[Resource]:
        """Return all of a network's ports, reading a tunnel network's now."""
        if network_id not in self.ports or (
                network_id not in self._have_all_ports):
            self._have_all_ports.add(network_id)
            self.ports[network_id] = list(
                self._read('ports', 'network_id', [network_id]))
        return self.ports[network_id]

    def ports_of_server(self, server_id: str
                        ) -> Iterator[tuple[Resource, list[Resource]]]:
        """Yield its ports and subports, with the segments each can bind to."""
        ports = list(self._read('ports', 'device_id', [server_id], PORT_USES))
        ports += self._read('ports', 'id', [
            each['port_id'] for port in ports
            for each in port['trunk_details'].get('sub_ports', ())])
        for port in ports:
            cloud = self._of_network(port['network_id'])
            homes = {each['segment_id'] for each in cloud.subnets_of(port)}
            yield port, [each for each in cloud.segments[port['network_id']]
                         if homes <= {'', each['id']}]

    def taken_addresses(self, network_id: str) -> collections.Counter[str]:
        """Count, by subnet, the pool addresses that DHCP cannot get."""
        if network_id not in self._taken:
            self._taken[network_id] = count_pool_addresses(self.subnets, (
                port for port in self.all_ports(network_id)
                if port['device_id'] != RESERVED_DEVICE_ID))
        return self._taken[network_id]

    @functools.cached_property
    def reserved_ports(self) -> list[Resource]:
        return [port for ports in self.ports.values() for port in ports
                if port['device_owner'] == DHCP and not is_dhcp_port(port)]

    def age(self, resource: Resource) -> float:
        """Return the seconds since its last change, by the cloud's clock."""
        return self._now - changed_at(resource).timestamp()

    @functools.cached_property
    def by_id(self) -> dict[str, Resource]:
        return {**self.networks, **self.subnets, **{
            each['id']: each
            for listed in self.segments.values() for each in listed}}

    def subnets_of(self, port: Resource) -> list[Resource]:
        return [self.subnets[ip['subnet_id']] for ip in port['fixed_ips']
                if ip['subnet_id'] in self.subnets]
