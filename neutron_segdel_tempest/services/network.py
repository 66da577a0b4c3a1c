"""Tempest's Neutron clients as one, which reads every page of a list."""

from collections.abc import Iterator
from typing import Any
from urllib import parse

from tempest.lib.services import network

from neutron_segdel_tempest.services import once
from neutron_segdel_tempest.services import paging


class NetworkClient(once.Client, network.AgentsClient,
                    network.ExtensionsClient, network.NetworksClient,
                    network.PortsClient, network.SegmentsClient,
                    network.SubnetsClient):

    def page(self, uri: str,
             **query: Any) -> tuple[dict[str, Any], dict[str, Any] | None]:
        """Return one page, and the query for the next if there is one."""
        page = super().list_resources(uri, **query)
        # Only the query: behind a proxy, the link's host may be wrong.
        return page, next((
            parse.parse_qs(parse.urlsplit(link['href']).query)
            for key in page if key.endswith('_links')
            for link in page[key] or () if link['rel'] == 'next'), None)

    def pages(self, uri: str, **query: Any) -> Iterator[dict[str, Any]]:
        return paging.pages(self, uri, query)

    def list_resources(self, uri: str, **filters: Any) -> dict[str, Any]:
        first, *others = self.pages(uri, **filters)
        for key in first:
            if not key.endswith('_links'):
                first[key] += [item for page in others for item in page[key]]
        return first
