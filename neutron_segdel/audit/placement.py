"""Segments that Placement has wrong, and what outlives a segment there."""

from collections.abc import Iterator
import time

from keystoneauth1 import exceptions

from neutron_segdel.audit import addresses
from neutron_segdel.audit import drivers
from neutron_segdel.audit import findings
from neutron_segdel.audit import inventory as inventories
from neutron_segdel.audit import nova
from neutron_segdel.cloud import login as logins
from neutron_segdel_tempest.common import inventory as published

# Seconds, for Neutron's workers to send the batches that they still hold.
SETTLE_TIME = 6
CORRECT = findings.Remedy(
    findings.WRONG_INVENTORY,
    'Nova is told too many or too few addresses, or none. Publish what '
    "Neutron's subnets and ports add up to. If they change before you do, "
    'audit again.')
REMOVE = findings.Remedy(
    findings.ORPHAN,
    'Its segment is gone, or has no IPv4 address left. Remove it.')


class Audit:
    def __init__(self, login: logins.Login, hosts: drivers.Hosts) -> None:
        self._login, self._hosts = login, hosts
        # What it did not look at, and why.
        self.not_read: list[str] = []

    def find(self, tally: addresses.Tally) -> list[findings.Finding]:
        try:
            return self._confirmed(tally)
        except exceptions.CatalogException:
            why = 'the catalog lacks one of the two'
        except (exceptions.Forbidden, exceptions.Unauthorized):
            why = 'this login may not read one of the two'
        except (exceptions.ClientException, OSError) as error:
            why = f'a request failed: {error}'
        self.not_read.append(f'Placement and Nova, as {why}')
        return []

    def _confirmed(self, tally: addresses.Tally) -> list[findings.Finding]:
        """A suspect counts if Neutron has not changed around a second read."""
        login = self._login
        if not login.access and not login.placement.endpoint_override:
            raise exceptions.EmptyCatalog
        wanted, held = tally.counts(), nova.read(login.placement,
                                                 login.compute)
        suspects = {key for key in {*wanted, *held}
                    if _fault(wanted.get(key), held.get(key, nova.Held()))}
        if not suspects:
            return []
        before = self._recount(suspects).counts()
        time.sleep(SETTLE_TIME)
        held = nova.read(login.placement, login.compute, suspects)
        tally = self._recount(suspects)
        wanted = tally.counts()
        busy = {key for key in suspects if before.get(key) != wanted.get(key)}
        self.not_read += [f'the inventory of segment {key}, as it is changing'
                          for key in sorted(busy)]
        return list(self._describe(sorted(suspects - busy), tally, held))

    def _recount(self, keys: set[str]) -> addresses.Tally:
        """Asks by segment, as one may be newer than the audit's first list."""
        api, ids = self._login.api, sorted(keys)
        cloud = inventories.Inventory(api, {
            segment['network_id']
            for start in range(0, len(ids), inventories.IDS_IN_A_REQUEST)
            for segment in api.list_segments(
                id=ids[start:start + inventories.IDS_IN_A_REQUEST],
                fields=['id', 'network_id'])['segments']})
        tally = addresses.Tally(cloud)
        for port in cloud.read('ports'):
            tally.look_at(port)
        return tally

    def _describe(self, keys: list[str], tally: addresses.Tally,
                  held: dict[str, nova.Held]) -> Iterator[findings.Finding]:
        cloud, wanted = tally.cloud, tally.counts()
        segments = {segment['id']: segment for found in cloud.segments.values()
                    for segment in found}
        computes = nova.compute_hosts(self._login.compute)
        for key in keys:
            has = held.get(key, nova.Held())
            if not (fault := _fault(wanted.get(key), has)):
                continue
            segment = segments.get(key, {
                'id': key, 'name': published.NAME.format(key),
                'network_id': ''})
            item = {'project_id': '',
                    **cloud.networks.get(segment['network_id'], {}), **segment}
            if key not in wanted:
                yield findings.make(REMOVE, 'segment', item, fault,
                                    *nova.removal(key, has))
                continue
            commands = [] if has.counts and has.is_joined else (
                nova.completion(key, has,
                                self._hosts.reaching(segment) & computes))
            if has.counts != wanted[key]:
                commands.append(nova.recount(key, wanted[key]))
            yield findings.make(CORRECT, 'segment', item, fault, *commands)


def _fault(wanted: addresses.Counts | None, held: nova.Held) -> str:
    if not wanted:
        return ' and '.join(['its resource provider'] * held.has_provider +
                            ['its aggregate'] * bool(held.aggregate))
    if not held.has_provider:
        return f'no resource provider; should have {wanted}'
    if held.counts != wanted:
        return f'{held.counts or "no inventory"}; should have {wanted}'
    return '' if held.is_joined else 'in no aggregate'
