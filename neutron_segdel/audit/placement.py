"""Segments whose servers Nova cannot place, and what outlives a segment.

Nova reads no inventory. It takes the aggregates of each segment's resource
provider, and refuses a network on which a segment with a subnet has none.
"""

from collections.abc import Iterator
import time

from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import nova
from neutron_segdel.audit import snapshot
from neutron_segdel.cloud import login as logins
from neutron_segdel.console import progress

# Seconds, for Neutron's workers to send the batches that they still hold.
SETTLE_TIME = 6
PUBLISH = findings.Remedy(
    findings.WRONG_INVENTORY,
    'With routed scheduling on, Nova refuses every boot on the network. Add '
    'what is missing.')
ADD_HOSTS = findings.Remedy(
    findings.WRONG_INVENTORY,
    "With routed scheduling on, Nova puts none of the segment's servers on "
    'those hosts. Add them, unless you took them out yourself.')
STRAY_HOSTS = findings.Remedy(
    findings.WRONG_INVENTORY,
    'Nova may put a server there, whose port then fails to bind. Unless a '
    'driver with no agent binds it, take those hosts out.', guess=True)
REMOVE = findings.Remedy(findings.ORPHAN, 'Its segment is gone. Remove it.')
REVIEW = findings.Remedy(
    findings.ORPHAN, 'Its segment is gone, but someone has given it metadata. '
    'Remove it if nothing uses that.', guess=True)


class Audit:
    def __init__(self, login: logins.Login, hosts: cloud_hosts.Hosts) -> None:
        self._login, self._hosts = login, hosts
        # What it did not look at, and why.
        self.not_read: list[str] = []

    def find(self, cloud: snapshot.Snapshot) -> list[findings.Finding]:
        """A suspect counts if it is the same in a second, later read."""
        login = self._login
        if not (reader := nova.reader(login)):
            self.not_read = [
                'Placement and Nova, as the catalog lacks one of the two']
            return []
        suspects = list(self._look(reader, cloud))
        if not suspects:
            return []
        progress.on_terminal(
            f'waiting {SETTLE_TIME} s for Neutron to tell Nova')
        time.sleep(SETTLE_TIME)
        notes, self.not_read = self.not_read, []
        again = list(self._look(nova.Reader(login), snapshot.Snapshot(
            login.api, {each.network_id for each in suspects} - {''}),
            {each.id for each in suspects}))
        self.not_read = notes + [
            f'segment {each.id} in Nova, as it is changing'
            for each in again if each not in suspects]
        return [each for each in again if each in suspects]

    def _look(self, reader: nova.Reader, cloud: snapshot.Snapshot,
              only: set[str] | None = None) -> Iterator[findings.Finding]:
        named = reader.named_aggregates()
        segments = {segment['id']: segment for found in cloud.segments.values()
                    for segment in found}
        subnets: dict[str, list[findings.Resource]] = {}
        for subnet in cloud.subnets.values():
            subnets.setdefault(subnet['segment_id'], []).append(subnet)
        for key in sorted(subnets.keys() & segments.keys()):
            if only is None or key in only:
                network = cloud.networks[segments[key]['network_id']]
                yield from self._judge({**network, **segments[key]},
                                       subnets[key], reader, named.get(key))
        for key in sorted(named.keys() - segments.keys()):
            # Asked by id, as it may be newer than the list.
            if (cloud.is_whole if only is None else key in only) and (
                    not self._login.api.list_segments(id=key)['segments']):
                yield _orphan(key, named[key], reader.provider(key))

    def _judge(self, segment: findings.Resource,
               subnets: list[findings.Resource], reader: nova.Reader,
               own: findings.Resource | None) -> Iterator[findings.Finding]:
        key, provider = segment['id'], reader.provider(segment['id'])
        wanted = self._hosts.reaching(segment) & reader.hosts
        usable = provider.hosts if provider else set()
        missing = ', '.join(sorted(wanted - usable))
        commands = nova.completion(key, subnets, provider, own, wanted)
        is_neutrons = provider and own and own['uuid'] in provider.aggregates
        if not (provider and provider.aggregates):
            yield findings.make(
                PUBLISH, 'segment', segment,
                'in no aggregate' if provider else 'no resource provider',
                *commands)
        elif missing and (is_neutrons or not wanted & usable):
            yield findings.make(ADD_HOSTS, 'segment', segment,
                                f'its aggregates lack {missing}', *commands)
        elif missing:
            self.not_read.append(f'why the aggregates that you gave segment '
                                 f'{key} lack {missing}')
        if stray := sorted(filter(self._hosts.is_known, usable - wanted)):
            yield findings.make(
                STRAY_HOSTS, 'segment', segment,
                f'its aggregates have {", ".join(stray)}, whose agents do not '
                'reach it', findings.openstack('aggregate', 'list', '--long'))


def _orphan(key: str, aggregate: findings.Resource,
            provider: nova.Provider | None) -> findings.Finding:
    item = {'id': key, 'name': aggregate['name'], 'project_id': '',
            'network_id': ''}
    if aggregate.get('metadata'):
        return findings.make(
            REVIEW, 'segment', item, 'its aggregate',
            findings.openstack('aggregate', 'show', aggregate['name']))
    return findings.make(REMOVE, 'segment', item, 'its aggregate',
                         *nova.removal(key, aggregate, provider))
