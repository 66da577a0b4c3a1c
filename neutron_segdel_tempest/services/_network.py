"""Tempest's Neutron clients as one, which reads every page of a list."""

from collections.abc import Iterator
from typing import Any
from urllib import parse

from tempest.lib.services import network

from neutron_segdel_tempest.services import _once


class NetworkClient(_once.Client, network.AgentsClient,
                    network.ExtensionsClient, network.NetworksClient,
                    network.PortsClient, network.SegmentsClient,
                    network.SubnetsClient):

    def pages(self, uri: str, **query: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = super().list_resources(uri, **query)
            following = [link['href'] for key in page if key.endswith('_links')
                         for link in page[key] if link['rel'] == 'next']
            yield page
            if not following:
                return
            # Only the query: behind a proxy, the link's host may be wrong.
            query = parse.parse_qs(parse.urlsplit(following[0]).query)

    def list_resources(self, uri: str, **filters: Any) -> dict[str, Any]:
        first, *others = self.pages(uri, **filters)
        for key in first:
            if not key.endswith('_links'):
                first[key] += [item for page in others for item in page[key]]
        return first
