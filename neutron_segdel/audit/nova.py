"""Read what Placement and Nova hold for segments, and say how to change it."""

from collections.abc import Collection
import contextlib
import dataclasses
import functools
from typing import Any

from keystoneauth1 import exceptions

from neutron_segdel.audit import findings
from neutron_segdel.audit import snapshot
from neutron_segdel.cloud import login as logins

Resource = findings.Resource
# As Neutron names a segment's aggregate and its resource provider.
NAME = 'Neutron segment id {}'
# The first that list an aggregate's members, and a compute node's uuid.
PLACEMENT_VERSION, COMPUTE_VERSION = '1.3', '2.53'
# A server's power state.
RUNNING = 1


@dataclasses.dataclass(frozen=True)
class Provider:
    # The uuids of its aggregates, which Nova may not know.
    aggregates: list[str]
    # The compute hosts in those: where Nova would put a server.
    hosts: set[str]


def _get(service: Any, version: str, path: str, key: str) -> Resource:
    response = service.get(path, microversion=version, raise_exc=True,
                           headers={'Accept': 'application/json'})
    try:
        if isinstance(response.json()[key], list):
            return dict(response.json())
    except (ValueError, LookupError, TypeError):
        pass
    raise OSError(f'the answer to GET {path} has no list of {key}')


class Reader:
    def __init__(self, login: logins.Login) -> None:
        self._login = login
        # With this read, a later 404 is about a provider, not a wrong URL.
        self._placement('?name=any', 'resource_providers')
        self.aggregates: list[Resource] = _get(
            login.compute, COMPUTE_VERSION, '/os-aggregates',
            'aggregates')['aggregates']
        self._host_of = self._read_nodes()
        self.hosts = set(self._host_of.values())

    def _read_nodes(self) -> dict[str, str]:
        """Map each compute node's provider to its compute service's host."""
        nodes: dict[str, Resource] = {}
        query = ''
        while True:
            page = _get(self._login.compute, COMPUTE_VERSION,
                        f'/os-hypervisors/detail{query}', 'hypervisors')
            new = {node['id']: node for node in page['hypervisors']
                   if node['id'] not in nodes}
            nodes.update(new)
            if not (new and page.get('hypervisors_links')):
                # Ironic's nodes are not wired as their service's host is.
                return {key: node['service']['host']
                        for key, node in nodes.items()
                        if node.get('hypervisor_type') != 'ironic'}
            query = f'?marker={list(new)[-1]}'

    def _placement(self, path: str, key: str) -> list[Any]:
        return list(_get(self._login.placement, PLACEMENT_VERSION,
                         f'/resource_providers{path}', key)[key])

    def provider(self, segment_id: str) -> Provider | None:
        """Return a segment's resource provider, found by id as Nova does."""
        try:
            uuids = self._placement(f'/{segment_id}/aggregates', 'aggregates')
        except exceptions.NotFound:
            return None
        members = self._placement(f'?member_of=in:{",".join(uuids)}',
                                  'resource_providers') if uuids else []
        return Provider(uuids, {self._host_of[each['uuid']] for each in members
                                if each['uuid'] in self._host_of})

    def operators_aggregates(self, segment_id: str) -> list[str]:
        """Name the provider's aggregates that Neutron did not create."""
        provider = self.provider(segment_id)
        return [each['name'] for each in self.aggregates
                if provider and each['uuid'] in provider.aggregates and
                each['name'] != NAME.format(segment_id)]

    @functools.cached_property
    def working_hosts(self) -> dict[str, str]:
        """Map each enabled, live compute host to its availability zone."""
        listed = _get(self._login.compute, COMPUTE_VERSION,
                      '/os-services?binary=nova-compute', 'services')
        return {each['host']: each['zone'] for each in listed['services']
                if (each['status'], each['state']) == ('enabled', 'up') and
                each['host'] in self.hosts}

    def server(self, key: str) -> Resource | None:
        with contextlib.suppress(exceptions.NotFound):
            if findings.is_id(key):
                return dict(self._login.compute.get(
                    f'/servers/{key}', microversion='latest',
                    raise_exc=True).json()['server'])
        return None

    def named_aggregates(self) -> dict[str, Resource]:
        """Return the aggregates that Neutron created, by segment id."""
        prefix = NAME.format('')
        return {key: each for each in self.aggregates if findings.is_id(
            key := each['name'].removeprefix(prefix)) and key != each['name']}


def reader(login: logins.Login) -> Reader | None:
    """Connect to Nova and Placement. Return None if either is absent."""
    with contextlib.suppress(exceptions.CatalogException):
        if login.access or login.placement.endpoint_override:
            return Reader(login)
    return None


def _provider(*words: str) -> str:
    return findings.openstack('resource', 'provider', *words)


def removal(key: str, aggregate: Resource,
            provider: Provider | None) -> list[str]:
    """Return the commands that delete an aggregate and its own provider."""
    name = aggregate['name']
    return [
        *(findings.openstack('aggregate', 'remove', 'host', '--', name, host)
          for host in aggregate['hosts'] or ()),
        findings.openstack('aggregate', 'delete', name),
        *[_provider('delete', key)] * bool(
            provider and provider.aggregates == [aggregate['uuid']])]


def completion(key: str, subnets: list[Resource], provider: Provider | None,
               aggregate: Resource | None,
               hosts: Collection[str]) -> list[str]:
    """Return the commands that add a missing provider, aggregate or host."""
    name, commands = NAME.format(key), []
    if not provider:
        # Nova reads no inventory, but Neutron fails on a provider with none.
        commands += [_provider('create', '--uuid', key, name), _provider(
            'inventory', 'set', key, '--resource=IPV4_ADDRESS:max_unit=1',
            f'--resource=IPV4_ADDRESS:total={max(1, _addresses(subnets))}')]
    if not aggregate:
        commands.append(findings.openstack('aggregate', 'create', name))
    member_of = provider.aggregates if provider else []
    if not aggregate or aggregate['uuid'] not in member_of:
        uuid = findings.openstack(
            f'--os-compute-api-version={COMPUTE_VERSION}', 'aggregate', 'show',
            '-f', 'value', '-c', 'uuid', name)
        commands.append(findings.openstack(
            f'--os-placement-api-version={PLACEMENT_VERSION}', 'resource',
            'provider', 'aggregate', 'set', key,
            *(f'--aggregate={each}' for each in member_of))
            + f' --aggregate="$({uuid})"')
    present = set(aggregate['hosts'] or ()) if aggregate else set()
    commands += [
        findings.openstack('aggregate', 'add', 'host', '--', name, host)
        for host in sorted({*hosts} - present)]
    # Nova has such a host in the aggregate, and has failed to tell Placement.
    return commands or ['nova-manage placement sync_aggregates']


def _addresses(subnets: list[Resource]) -> int:
    """Count the addresses as Neutron does: IPv4 pools plus gateways."""
    return sum(bool(subnet['gateway_ip']) + snapshot.pool_size(subnet)
               for subnet in subnets
               if subnet['ip_version'] == 4 and subnet['allocation_pools'])
