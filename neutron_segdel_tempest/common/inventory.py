"""What Nova schedules a segment's servers by, as Neutron has published it."""

from collections.abc import Callable
import json
import time
from typing import Any

from tempest.lib import exceptions

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters

NAME = 'Neutron segment id {}'
HEADERS = {'OpenStack-API-Version': 'placement 1.1',
           'Accept': 'application/json'}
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


def wait_for_earlier_reports(manager: Any) -> None:
    """Wait until Neutron has stopped changing any segment's aggregate."""
    def look() -> dict[str, Hosts]:
        listed = manager.aggregates_client.list_aggregates()['aggregates']
        return {each['name']: sorted(each['hosts']) for each in listed
                if each['name'].startswith(NAME.format(''))}

    _wait_until_unchanged(look, lambda seen: QUIET_IF_RIGHT)


def wait_until_quiet(manager: Any, segments: list[clouds.Resource],
                     right: list[Hosts]) -> list[Hosts]:
    return _wait_until_unchanged(
        lambda: [read(manager, segment) for segment in segments],
        lambda seen: QUIET_IF_RIGHT if seen == right else QUIET_IF_WRONG)


def _wait_until_unchanged(look: Callable[[], waiters.State],
                          seconds: Callable[[waiters.State], int]
                          ) -> waiters.State:
    last, since = None, 0.0

    def is_quiet(seen: waiters.State) -> bool:
        nonlocal last, since
        if seen != last:
            last, since = seen, time.monotonic()
        return time.monotonic() - since > seconds(seen)

    return waiters.wait_for("the segments' aggregates to stop changing", look,
                            is_quiet)
