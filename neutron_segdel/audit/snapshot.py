"""Read a cloud page by page, with only the fields that the audit needs."""

import collections
from collections.abc import Collection
from collections.abc import Iterator
import contextlib
import datetime
import email.utils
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
# Each with its value where Neutron gives null, or leaves it out.
FIELDS: dict[str, Resource] = {
    'networks': {**_COMMON, 'project_id': '', 'admin_state_up': False},
    'segments': {**_COMMON, 'network_id': '', 'network_type': '',
                 'physical_network': '', 'segmentation_id': None},
    'subnets': {**_COMMON, 'project_id': '', 'network_id': '',
                'segment_id': '', 'enable_dhcp': False, 'allocation_pools': (),
                'ipv6_address_mode': '', 'ipv6_ra_mode': '', 'ip_version': 0,
                'gateway_ip': ''},
    'ports': {'id': '', 'name': '', 'project_id': '', 'network_id': '',
              'device_owner': '', 'device_id': '', 'fixed_ips': (),
              'status': '', 'binding:host_id': '', 'binding:vif_type': '',
              'binding:vnic_type': '', 'binding:vif_details': {}},
}
NOT_BOUND = ('unbound', 'binding_failed')


def is_bound(port: Resource) -> bool:
    """With no active binding, a port has no vif_type."""
    return port['binding:vif_type'] not in ('', *NOT_BOUND)


def has_automatic_addresses(subnet: Resource) -> bool:
    return not {'slaac', 'dhcpv6-stateless'}.isdisjoint(
        [subnet['ipv6_address_mode'], subnet['ipv6_ra_mode']])


class Reader:
    """Of the whole cloud, or of the given networks."""

    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        self._api = api
        self._ids = None if network_ids is None else sorted(network_ids)
        self.is_whole = network_ids is None
        self.counts: collections.Counter[str] = collections.Counter()
        self._now = time.time()

    def read(self, kind: str) -> Iterator[Resource]:
        key = 'id' if kind == 'networks' else 'network_id'
        filters: list[Resource] = [{}] if self._ids is None else [
            {key: self._ids[start:start + IDS_IN_A_REQUEST]}
            for start in range(0, len(self._ids), IDS_IN_A_REQUEST)]
        for only in filters:
            for page in self._api.pages(f'/{kind}', fields=list(FIELDS[kind]),
                                        limit=PAGE, **only):
                if date := email.utils.parsedate_tz(page.response.get('date')):
                    self._now = email.utils.mktime_tz(date)
                self.counts[kind] += len(page[kind])
                for item in page[kind]:
                    yield {name: absent if item.get(name) is None
                           else item[name]
                           for name, absent in FIELDS[kind].items()}

    def age(self, resource: Resource) -> float:
        """Seconds since its last change, by the cloud's own clock."""
        return self._now - changed_at(resource).timestamp()

    def hosting_agents(self, network_id: str) -> set[str] | None:
        """Their ids. With no scheduler, every agent hosts it: None."""
        with contextlib.suppress(exceptions.NotFound):
            return {agent['id'] for agent in self._api.list_resources(
                f'/networks/{network_id}/dhcp-agents')['agents']}
        return None

    def may_have_inactive_binding(self, port: Resource) -> bool:
        try:
            bindings = self._api.list_resources(
                f'/ports/{port["id"]}/bindings')['bindings']
        except exceptions.NotFound:
            return False
        except exceptions.Forbidden:
            return True
        return any(each.get('vif_type') not in NOT_BOUND for each in bindings)


def changed_at(resource: Resource) -> datetime.datetime:
    return iso8601.parse_date(resource['updated_at'])


def look_up(api: Any, kind: str, typed: str) -> Resource:
    """A network or a segment, by its id or by a name that only it has."""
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
    """Keeps all but the ports, which are too many."""

    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        super().__init__(api, network_ids)
        self.networks = {each['id']: each for each in self.read('networks')}
        # What belongs to a network that was made meanwhile is left out.
        self.subnets = {each['id']: each for each in self.read('subnets')
                        if each['network_id'] in self.networks}
        self.segments: dict[str, list[Resource]] = {
            key: [] for key in self.networks}
        for segment in self.read('segments'):
            self.segments.get(segment['network_id'], []).append(segment)

    def subnets_of(self, port: Resource) -> list[Resource]:
        return [self.subnets[ip['subnet_id']] for ip in port['fixed_ips']
                if ip['subnet_id'] in self.subnets]
