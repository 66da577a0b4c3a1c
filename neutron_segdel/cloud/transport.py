"""The scenarios' Neutron client, over a keystoneauth session."""

import json
from typing import Any

from keystoneauth1 import exceptions

from neutron_segdel_tempest.services import network
from neutron_segdel_tempest.services import paging


class _Response(dict[str, str]):
    """An answer's headers and status, as Tempest's clients expect them."""

    def __init__(self, answer: Any) -> None:
        super().__init__({key.lower(): value
                          for key, value in answer.headers.items()},
                         status=str(answer.status_code))
        self.status = answer.status_code


class Client(network.NetworkClient):
    def __init__(self, session: Any, url: str, is_audit: bool) -> None:
        super().__init__(auth_provider=None, service='network', region=None)
        self._session, self._is_audit = session, is_audit
        self.url = url.rstrip('/').removesuffix('/v2.0')

    def _request(self, method: str, url: str, headers: Any = None,
                 body: Any = None,
                 chunked: bool = False) -> tuple[_Response, bytes]:
        try:
            # An idle connection may be closed just as it is used again.
            answer = self._session.request(
                f'{self.url}/{url}', method, data=body,
                headers={**headers, 'Connection': 'close'}, raise_exc=False,
                allow_reauth=self._is_audit, connect_retries=0, log=False)
        except exceptions.ConnectionError as error:
            raise ConnectionError(str(error)) from error
        if self._is_audit and (answer.status_code == 429 or
                               answer.status_code >= 500):
            raise OSError(f'{method} /{url.partition("?")[0]} gave '
                          f'{answer.status_code} {answer.reason}')
        kind = answer.headers.get('Content-Type', 'no content type')
        # Tempest parses these, and would crash on what is not JSON.
        if (answer.status_code in (200, 201) or
                answer.status_code >= 400 and 'json' in kind.lower()
                ) and not _is_json_object(answer.content):
            raise paging.NotNeutron(
                f'{method} /{url.partition("?")[0]} gave {answer.status_code} '
                f'with {kind}, which is no JSON object')
        return _Response(answer), answer.content


def _is_json_object(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict)
    except ValueError:
        return False
