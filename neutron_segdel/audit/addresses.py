"""The inventory that each segment should have, as Neutron counts it."""

import collections
from typing import NamedTuple

from neutron_segdel.audit import inventory as inventories
from neutron_segdel_tempest.common import inventory as published


class Counts(NamedTuple):
    total: int
    reserved: int

    def __str__(self) -> str:
        return f'total {self.total}, reserved {self.reserved}'


class Tally:
    def __init__(self, cloud: inventories.Inventory) -> None:
        self.cloud = cloud
        self._taken: collections.Counter[str] = collections.Counter()

    def look_at(self, port: inventories.Resource) -> None:
        # Servers' are for Nova to count, and a subnet reserves one for DHCP.
        if not port['device_owner'].startswith('compute:') and port[
                'device_owner'] not in ('network:dhcp', 'network:distributed'):
            self._taken.update(subnet['id']
                               for subnet in self.cloud.subnets_of(port))

    def counts(self) -> dict[str, Counts]:
        """By the id of each segment that has IPv4 addresses."""
        totals: collections.Counter[str] = collections.Counter()
        reserved: collections.Counter[str] = collections.Counter()
        for key, subnet in self.cloud.subnets.items():
            if subnet['segment_id'] and subnet['ip_version'] == 4:
                total, own = published.count(subnet)
                totals[subnet['segment_id']] += total
                reserved[subnet['segment_id']] += own + self._taken[key]
        # Placement does not let Neutron reserve all of them.
        return {key: Counts(total, min(reserved[key], total - 1))
                for key, total in totals.items() if total}
