"""Read what Placement and Nova hold for segments, and say how to change it."""

from collections.abc import Collection
import dataclasses
import shlex
from typing import Any

from keystoneauth1 import exceptions

from neutron_segdel.audit import addresses
from neutron_segdel.audit import findings
from neutron_segdel.cloud import paging
from neutron_segdel_tempest.common import inventory as published

PREFIX = published.NAME.format('')
# The first with a provider's aggregates, and with an aggregate's uuid.
PLACEMENT_VERSION, COMPUTE_VERSION = '1.1', '2.41'


@dataclasses.dataclass
class Held:
    """For one segment."""

    has_provider: bool = False
    counts: addresses.Counts | None = None
    # The uuids of the provider's aggregates.
    member_of: Collection[str] = ()
    aggregate: findings.Resource | None = None
    is_joined: bool = False


def _get(service: Any, version: str, path: str, key: str) -> Any:
    response = service.get(path, microversion=version, raise_exc=True,
                           headers={'Accept': 'application/json'})
    try:
        return response.json()[key]
    except (ValueError, LookupError, TypeError) as error:
        raise paging.NotNeutron(
            f'the answer to GET {path} has no {key}') from error


def _segment_id(item: findings.Resource) -> str:
    name: str = item['name']
    return name.removeprefix(PREFIX) if name.startswith(PREFIX) else ''


def read(placement: Any, compute: Any,
         only: Collection[str] | None = None) -> dict[str, Held]:
    """By segment id. Neutron names both after the segment."""
    def of_provider(path: str, key: str) -> Any:
        return _get(placement, PLACEMENT_VERSION, f'/resource_providers{path}',
                    key)

    held: dict[str, Held] = {}
    for provider in of_provider('', 'resource_providers'):
        key = provider['uuid']
        if key != _segment_id(provider) or only and key not in only:
            continue
        try:
            inventory = of_provider(f'/{key}/inventories', 'inventories').get(
                published.RESOURCE_CLASS)
            held[key] = Held(
                True, inventory and addresses.Counts(inventory['total'],
                                                     inventory['reserved']),
                of_provider(f'/{key}/aggregates', 'aggregates'))
        except exceptions.NotFound:
            continue  # It has just been deleted.
    aggregates = _get(compute, COMPUTE_VERSION, '/os-aggregates', 'aggregates')
    for aggregate in aggregates:
        key = _segment_id(aggregate)
        if findings.is_id(key) and (not only or key in only):
            held.setdefault(key, Held()).aggregate = aggregate
    # One that an operator has renamed, or put in its place, does as well.
    live = {aggregate['uuid'] for aggregate in aggregates}
    for each in held.values():
        each.is_joined = not live.isdisjoint(each.member_of)
    return held


def compute_hosts(compute: Any) -> set[str]:
    return {service['host'] for service in _get(
        compute, COMPUTE_VERSION, '/os-services?binary=nova-compute',
        'services')}


def _provider(*words: str) -> str:
    return findings.openstack('resource', 'provider', *words)


def removal(key: str, held: Held) -> list[str]:
    commands = []
    if held.aggregate:
        aggregate = str(held.aggregate['id'])
        commands += [findings.openstack('aggregate', 'remove', 'host', '--',
                                        aggregate, host)
                     for host in held.aggregate['hosts']]
        commands.append(findings.openstack('aggregate', 'delete', aggregate))
    return commands + [_provider('delete', key)] * held.has_provider


def completion(key: str, held: Held, hosts: Collection[str]) -> list[str]:
    """What makes the provider and its aggregate, in Neutron's own order."""
    name, commands = published.NAME.format(key), []
    if not held.has_provider:
        commands.append(_provider('create', '--uuid', key, name))
    if held.is_joined and not held.aggregate:
        return commands
    if not held.aggregate:
        commands.append(findings.openstack('aggregate', 'create', name))
    if not held.is_joined:
        uuid = findings.openstack(
            f'--os-compute-api-version={COMPUTE_VERSION}', 'aggregate', 'show',
            '-f', 'value', '-c', 'uuid', name)
        commands.append(
            f'openstack --os-placement-api-version={PLACEMENT_VERSION} '
            f'resource provider aggregate set --aggregate "$({uuid})" '
            f'{shlex.quote(key)}')
    present = held.aggregate['hosts'] if held.aggregate else ()
    return commands + [
        findings.openstack('aggregate', 'add', 'host', '--', name, host)
        for host in sorted(hosts) if host not in present]


def recount(key: str, counts: addresses.Counts) -> str:
    # Each port takes one address, which is all that Neutron lets Nova ask for.
    return _provider('inventory', 'set', '--amend', key, *(
        f'--resource={published.RESOURCE_CLASS}:{name}={value}'
        for name, value in {**counts._asdict(), 'max_unit': 1}.items()))
