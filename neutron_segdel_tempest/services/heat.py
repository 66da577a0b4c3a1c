"""The few Heat calls that the scenario needs."""

import json
from typing import Any

from tempest.lib.common import rest_client

from neutron_segdel_tempest.services import once


class StacksClient(once.Client):
    def create_stack(self, **fields: Any) -> rest_client.ResponseBody:
        response, body = self.post('stacks', json.dumps(fields))
        return self._body(201, response, body)

    def show_stack(self, name: str, stack_id: str) -> rest_client.ResponseBody:
        """Show a stack, even one that has been deleted."""
        return self._body(200, *self.get(f'stacks/{name}/{stack_id}'))

    def delete_stack(self, name: str,
                     stack_id: str) -> rest_client.ResponseBody:
        return self._body(204, *self.delete(f'stacks/{name}/{stack_id}'))

    def _body(self, status: int, response: Any,
              body: bytes) -> rest_client.ResponseBody:
        self.expected_success(status, response.status)
        return rest_client.ResponseBody(response, json.loads(body or '{}'))
