"""An aggregate that is named after a segment that is gone."""

from collections.abc import Iterator

from neutron_segdel.audit import findings
from neutron_segdel.audit import nova
from neutron_segdel.audit import view as views

KIND = 'orphan in Nova'
REMOVE = findings.Remedy(KIND, 'Its segment is gone. Remove it.')
REVIEW = findings.Remedy(
    KIND, 'Its segment is gone, but someone has given it metadata. Remove it '
    'if nothing uses that.', guess=True)


def find(view: views.View) -> Iterator[findings.Finding]:
    if not view.nova:
        return
    named = view.nova.named_aggregates()
    keys = named.keys() - view.cloud.by_id.keys()
    if not view.cloud.is_whole:
        keys &= set(view.suspects or ())
    for key in sorted(keys):
        # Asked by id, as it may be newer than the list.
        if view.login.api.list_segments(id=key)['segments']:
            continue
        aggregate = named[key]
        item = {'id': key, 'name': aggregate['name'], 'project_id': '',
                'network_id': ''}
        if aggregate.get('metadata'):
            yield findings.make(
                REVIEW, 'segment', item, 'its aggregate',
                findings.openstack('aggregate', 'show', aggregate['name']))
        else:
            yield findings.make(
                REMOVE, 'segment', item, 'its aggregate',
                *nova.removal(key, aggregate, view.nova.provider(key)))
