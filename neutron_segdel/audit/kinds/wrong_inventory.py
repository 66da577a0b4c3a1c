"""Segments whose servers Nova cannot place.

Nova reads no inventory. It takes the aggregates of each segment's resource
provider, and refuses a network on which a segment with a subnet has none.
"""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import nova
from neutron_segdel.audit import view as views

KIND = 'wrong inventory'
PUBLISH = findings.Remedy(
    KIND,
    'With routed scheduling on, Nova refuses every boot on the network. Add '
    'what is missing.')
ADD_HOSTS = findings.Remedy(
    KIND,
    "With routed scheduling on, Nova puts none of the segment's servers on "
    'those hosts. Add them, unless you took them out yourself.')
STRAY_HOSTS = findings.Remedy(
    KIND,
    'Nova may put a server there, whose port then fails to bind. Unless a '
    'driver with no agent binds it, take those hosts out.', guess=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    if not view.nova:
        return
    cloud, named = view.cloud, view.nova.named_aggregates()
    subnets: dict[str, list[findings.Resource]] = {}
    for subnet in cloud.subnets.values():
        subnets.setdefault(subnet['segment_id'], []).append(subnet)
    for network_id, segments in cloud.segments.items():
        for segment in segments:
            key = segment['id']
            if key in subnets and key in (view.suspects or [key]):
                yield from _judge(view, view.nova,
                                  {**cloud.networks[network_id], **segment},
                                  subnets[key], named.get(key))


def _judge(view: views.View, reader: nova.Reader, segment: findings.Resource,
           subnets: list[findings.Resource],
           own: findings.Resource | None) -> Iterator[findings.Finding]:
    key, provider = segment['id'], reader.provider(segment['id'])
    wanted = view.hosts.reaching(segment) & reader.hosts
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
        view.not_read.append(f'why the aggregates that you gave segment {key} '
                             f'lack {missing}')
    if stray := sorted(filter(view.hosts.is_known, usable - wanted)):
        yield findings.make(
            STRAY_HOSTS, 'segment', segment,
            f'its aggregates have {", ".join(stray)}, whose agents do not '
            'reach it', findings.openstack('aggregate', 'list', '--long'))
