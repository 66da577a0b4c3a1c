"""A stand-in for Neutron's lists, for clouds that no lab can be."""

import types
import uuid

from tempest.lib import exceptions
from tempest.lib.common import rest_client

from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import kinds
from neutron_segdel.audit import search
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import view as views
from neutron_segdel.audit.retire import rack as racks
from neutron_segdel.cloud import agents
from neutron_segdel.cloud import transport


def key(number):
    return str(uuid.UUID(int=number))


class Headers(dict):
    status = 200


class Api(transport.Client):
    """``lists`` has the items by URL. It pages by marker, as Neutron does."""

    def __init__(self, page_size=1000, **lists):
        self.page_size, self.lists = page_size, lists
        lists.setdefault('extensions', [{'alias': 'segment'},
                                        {'alias': 'subnetpool-prefix-ops'}])
        for network in lists.get('networks', ()):
            network.setdefault('segments', [
                {f'provider:{name}': value for name, value in each.items()}
                for each in lists.get('segments', ())
                if each['network_id'] == network['id']])

    def page(self, uri, marker='', sort_dir='asc', limit=1000, **filters):
        name = uri.rpartition('/')[2]
        items = sorted(self.lists.get(name, []), reverse=sort_dir == 'desc',
                       key=lambda item: item.get('id', ''))
        for field in filters.keys() - {'fields', 'sort_key'}:
            wanted = filters[field]
            items = [item for item in items if item.get(field) in (
                [wanted] if isinstance(wanted, str) else wanted)]
        if marker and marker not in (item['id'] for item in items):
            raise exceptions.NotFound
        size = min(limit, self.page_size)
        items = [item for item in items
                 if not marker or item['id'] > marker][:size]
        following = None
        if len(items) == size and 'id' in items[-1]:
            following = {**filters, 'marker': items[-1]['id']}
        return rest_client.ResponseBody(
            Headers(), {name.removeprefix('dhcp-').replace('-', '_'): items}
        ), following

    def hosts(self):
        return cloud_hosts.Hosts(agents.read(
            types.SimpleNamespace(api=self, access=None)))

    def view(self, networks=None, **login):
        return views.View(types.SimpleNamespace(api=self, **login),
                          self.hosts(), networks)

    def find(self):
        view = self.view()
        return types.SimpleNamespace(
            view=view, found=search.find(view, kinds.IN_NEUTRON),
            not_judged=view.not_judged)

    def rack(self, segment):
        return racks.Rack(snapshot.Snapshot(self, [segment['network_id']]),
                          self.hosts(), segment['id'])
