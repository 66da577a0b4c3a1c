"""Read a cloud page by page, with only the fields that the audit needs."""

import collections
from collections.abc import Collection
from collections.abc import Iterator
import datetime
import email.utils
from typing import Any

Resource = dict[str, Any]
PAGE = 1000
# As many ids as any proxy takes in one URL.
IDS_IN_A_REQUEST = 50
FIELDS = {
    'networks': ('id', 'name', 'project_id', 'admin_state_up', 'updated_at'),
    'segments': ('id', 'name', 'network_id', 'network_type',
                 'physical_network', 'segmentation_id'),
    'subnets': ('id', 'name', 'project_id', 'network_id', 'segment_id',
                'enable_dhcp', 'updated_at'),
    'ports': ('id', 'name', 'project_id', 'network_id', 'device_owner',
              'device_id', 'fixed_ips', 'status', 'binding:host_id',
              'binding:vif_type', 'binding:vif_details'),
}


class Reader:
    """Of the whole cloud, or of the given networks."""

    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        self._api = api
        self._ids = None if network_ids is None else sorted(network_ids)
        self.counts: collections.Counter[str] = collections.Counter()
        self._now = datetime.datetime.now(datetime.timezone.utc)

    def read(self, kind: str) -> Iterator[Resource]:
        key = 'id' if kind == 'networks' else 'network_id'
        filters: list[Resource] = [{}] if self._ids is None else [
            {key: self._ids[start:start + IDS_IN_A_REQUEST]}
            for start in range(0, len(self._ids), IDS_IN_A_REQUEST)]
        for only in filters:
            for page in self._api.pages(f'/{kind}', fields=FIELDS[kind],
                                        limit=PAGE, **only):
                if date := page.response.get('date'):
                    self._now = email.utils.parsedate_to_datetime(date)
                self.counts[kind] += len(page[kind])
                yield from page[kind]

    def age(self, resource: Resource) -> float:
        """Seconds since its last change, by the cloud's own clock."""
        changed = datetime.datetime.strptime(
            resource.get('updated_at') or '1970-01-01T00:00:00Z',
            '%Y-%m-%dT%H:%M:%S%z')
        return (self._now - changed).total_seconds()


class Inventory(Reader):
    """Keeps all but the ports, which are too many."""

    def __init__(self, api: Any,
                 network_ids: Collection[str] | None = None) -> None:
        super().__init__(api, network_ids)
        self.networks = {each['id']: each for each in self.read('networks')}
        self.subnets = {each['id']: each for each in self.read('subnets')}
        self.segments: dict[str, list[Resource]] = {
            key: [] for key in self.networks}
        for segment in self.read('segments'):
            self.segments.get(segment['network_id'], []).append(segment)
