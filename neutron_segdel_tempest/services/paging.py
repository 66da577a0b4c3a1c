"""Read a list that changes meanwhile, and notice one that never ends."""

from collections.abc import Iterator
from typing import Any

from tempest.lib import exceptions

# A list of this many pages is asked for its last item.
LONG = 100
# The pages that may bring no new item, or lie beyond that last one.
SPARE = 20


class NotNeutron(OSError):
    """An answer that Neutron would not give. Like none, it is no verdict."""

    def __init__(self, what: str) -> None:
        super().__init__(f'{what}; check the network endpoint, and any proxy '
                         'before Neutron')


def pages(api: Any, uri: str,
          query: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each item once. Neutron sorts a paged list by id."""
    # /networks/ID/dhcp-agents lists "agents".
    kind = uri.rpartition('/')[2].removeprefix('dhcp-').replace('-', '_')
    queries, wasted, last_id = [query], 0, None
    seen: set[str] = set()
    while wasted <= SPARE:
        try:
            page, following = _read(api, uri, kind, queries[-1])
        except exceptions.NotFound:
            # The marker was deleted. The page before now ends with another.
            queries.pop()
            if not queries:
                raise
            continue
        page[kind] = [item for item in page[kind]
                      if item.get('id') not in seen]
        ids = [item['id'] for item in page[kind] if 'id' in item]
        seen.update(ids)
        yield page
        if following is None:
            return
        queries.append(following)
        if len(queries) == LONG:
            last_id = _last_id(api, uri, kind, query)
        wasted += not ids or last_id is not None and ids[-1] > last_id
    raise NotNeutron(f'the list of {kind} never ends: every page has a "next" '
                     'link')


def _read(api: Any, uri: str, kind: str, query: dict[str, Any]) -> Any:
    page, following = api.page(uri, **query)
    if not isinstance(page.get(kind), list):
        raise NotNeutron(f'the answer to GET {uri} has no list of {kind}')
    return page, following


def _last_id(api: Any, uri: str, kind: str, query: dict[str, Any]) -> str:
    page, _ = _read(api, uri, kind, {**query, 'limit': 1, 'sort_key': 'id',
                                     'sort_dir': 'desc'})
    return max((item['id'] for item in page[kind]), default='')
