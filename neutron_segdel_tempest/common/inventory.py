"""What Nova schedules a segment's servers by, as Neutron has published it."""

from collections.abc import Callable
import json
import time
from typing import Any

from tempest.lib import exceptions
from tempest.lib.common.utils import test_utils

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters

NAME = 'Neutron segment id {}'
HEADERS = {'OpenStack-API-Version': 'placement 1.1',
           'Accept': 'application/json'}
# Seconds with no change. Each API worker sends a batch every two seconds, so a
# right value may be passing; and a wrong one may only be slow.
QUIET_IF_RIGHT = 3
QUIET_IF_WRONG = 20

# The hosts of its aggregate, or None if Nova finds no aggregate for it.
Hosts = list[str] | None


def _provider(manager: Any, segment_id: str, part: str = '') -> Any:
    """Get a segment's resource provider or a part of it, or else None."""
    try:
        return json.loads(manager.resource_providers_client.get(
            f'resource_providers/{segment_id}{part}', headers=HEADERS)[1])
    except exceptions.NotFound:
        return None


def _aggregate(manager: Any, segment_id: str) -> Any:
    listed = manager.aggregates_client.list_aggregates()['aggregates']
    return next((each for each in listed
                 if each['name'] == NAME.format(segment_id)), None)


def read(manager: Any, segment: clouds.Resource) -> Hosts:
    member_of = _provider(manager, segment['id'], '/aggregates')
    aggregate = _aggregate(manager, segment['id'])
    if aggregate and member_of and member_of['aggregates']:
        return sorted(aggregate['hosts'])
    return None


def wait_for_removal(manager: Any, segment_ids: list[str]) -> None:
    """Wait until they are gone and stay so, or Neutron has given up on them.

    A report that is still in its batch can bring one back.
    """
    _wait_until_unchanged(
        lambda: [bool(_provider(manager, key) or _aggregate(manager, key))
                 for key in segment_ids],
        lambda seen: QUIET_IF_WRONG if any(seen) else QUIET_IF_RIGHT)


def remove(manager: Any, segment_id: str) -> None:
    """Delete the aggregate and the provider of a segment that is gone."""
    if aggregate := _aggregate(manager, segment_id):
        for host in aggregate['hosts']:
            manager.aggregates_client.remove_host(aggregate['id'], host=host)
        manager.aggregates_client.delete_aggregate(aggregate['id'])
    test_utils.call_and_ignore_notfound_exc(
        manager.resource_providers_client.delete,
        f'resource_providers/{segment_id}', headers=HEADERS)


def wait_for_reports(manager: Any, segment_ids: list[str]) -> None:
    """Wait until Neutron has stopped changing these segments' inventories."""
    _wait_until_unchanged(
        lambda: [_provider(manager, key, '/inventories/IPV4_ADDRESS')
                 for key in segment_ids],
        lambda seen: QUIET_IF_RIGHT if all(seen) else QUIET_IF_WRONG)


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

    return waiters.wait_for("the end of Neutron's reports to Nova", look,
                            is_quiet)
