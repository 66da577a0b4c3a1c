"""What Nova schedules a segment's servers by, as Neutron has published it."""

import json
import time
from typing import Any

from tempest.lib import exceptions

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters

NAME = 'Neutron segment id {}'
HEADERS = {'OpenStack-API-Version': 'placement 1.1',
           'Accept': 'application/json', 'Content-Type': 'application/json'}
# Seconds with no change. Each API worker sends a batch every two seconds, so a
# right value may be passing; and a wrong one may only be slow.
QUIET_IF_RIGHT = 5
QUIET_IF_WRONG = 20

# The hosts of its aggregate, or None if Nova finds no aggregate for it.
Hosts = list[str] | None


def read(manager: Any, segment: clouds.Resource) -> Hosts:
    try:
        _, body = manager.resource_providers_client.get(
            f'resource_providers/{segment["id"]}/aggregates', headers=HEADERS)
    except exceptions.NotFound:
        return None
    return next((
        sorted(each['hosts'])
        for each in manager.aggregates_client.list_aggregates()['aggregates']
        if each['name'] == NAME.format(segment['id']) and
        json.loads(body)['aggregates']), None)


def make_bare_provider(manager: Any, segment: clouds.Resource) -> None:
    """As an operator may. Neutron deletes it with the segment."""
    manager.resource_providers_client.post('resource_providers', json.dumps(
        {'uuid': segment['id'], 'name': clouds.new_name()}), headers=HEADERS)


def wait_until_quiet(manager: Any, segments: list[clouds.Resource],
                     right: list[Hosts]) -> list[Hosts]:
    last, since = None, 0.0

    def is_quiet(seen: list[Hosts]) -> bool:
        nonlocal last, since
        if seen != last:
            last, since = seen, time.monotonic()
        return time.monotonic() - since > (
            QUIET_IF_RIGHT if seen == right else QUIET_IF_WRONG)

    return waiters.wait_for(
        "the segments' aggregates to stop changing",
        lambda: [read(manager, segment) for segment in segments], is_quiet)
