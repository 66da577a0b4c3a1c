"""A stand-in for Neutron's lists, for clouds that no lab can be."""

import types
import uuid

from tempest.lib import exceptions
from tempest.lib.common import rest_client

from neutron_segdel.audit import drivers
from neutron_segdel.audit import search
from neutron_segdel.audit import snapshot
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
        lists.setdefault('extensions', [{'alias': 'segment'}])

    def page(self, uri, marker='', sort_dir='asc', limit=1000, **filters):
        name = uri.rpartition('/')[2]
        items = sorted(self.lists.get(name, []), reverse=sort_dir == 'desc',
                       key=lambda item: item.get('id', ''))
        if marker and marker not in (item['id'] for item in items):
            raise exceptions.NotFound
        size = min(limit, self.page_size)
        items = [item for item in items
                 if not marker or item['id'] > marker][:size]
        following = None
        if len(items) == size and 'id' in items[-1]:
            following = {'marker': items[-1]['id']}
        return rest_client.ResponseBody(
            Headers(), {name.removeprefix('dhcp-'): items}), following

    def find(self, blockers_of=None):
        cloud = snapshot.Snapshot(self)
        return search.find(
            cloud, drivers.Hosts(agents.read(
                types.SimpleNamespace(api=self, access=None))),
            blockers_of and next(
                each for found in cloud.segments.values() for each in found
                if each['id'] == blockers_of['id']))
