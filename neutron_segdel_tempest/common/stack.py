"""A Heat stack of the bug report's three resources."""

import importlib.resources
from typing import Any

import fixtures
from tempest import config

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.common import waiters

CONF = config.CONF
TEMPLATE = (importlib.resources.files('neutron_segdel_tempest') /
            'templates/network_segment_subnet.yaml')


class Stack(fixtures.Fixture):
    def __init__(self, client: Any, cloud: clouds.Cloud) -> None:
        super().__init__()
        self.client = client
        self.cloud = cloud

    def _setUp(self) -> None:
        self.name = clouds.new_name()
        parameters = {key: CONF.segdel[key] for key in (
            'network_physnet', 'segment_physnet', 'segment_network_type')}
        parameters.update(name=self.name, cidr=self.cloud.next_cidr(4),
                          vlan_id=CONF.segdel.heat_vlan_id)
        self.id = self.client.create_stack(
            stack_name=self.name, template=TEMPLATE.read_text(),
            parameters=parameters)['stack']['id']
        self.addCleanup(self._remove)

        status, reason = self._wait_for_end_of('CREATE')
        if status != 'CREATE_COMPLETE':
            raise report.Inconclusive(
                f'Stack {self.name} is not CREATE_COMPLETE, but {status}: '
                f'{reason}')
        [network] = self._networks()
        [self.subnet] = self.cloud.list_subnets(network)

    def delete(self) -> tuple[str, str]:
        """Delete the stack once. Return its last status and the reason."""
        self.client.delete_stack(self.name, self.id)
        return self._wait_for_end_of('DELETE')

    def _status(self) -> tuple[str, str]:
        stack = self.client.show_stack(self.name, self.id)['stack']
        return stack['stack_status'], stack['stack_status_reason']

    def _wait_for_end_of(self, action: str) -> tuple[str, str]:
        ends = (f'{action}_COMPLETE', f'{action}_FAILED')
        return waiters.wait_for(f'stack {self.name} to be {ends[0]}',
                                self._status, lambda seen: seen[0] in ends)

    def _networks(self) -> list[clouds.Resource]:
        return self.cloud.api.list_networks(name=self.name)['networks']

    def _remove(self) -> None:
        if self._status()[0] == 'DELETE_COMPLETE':
            return
        # A network delete has no race, and leaves Heat nothing to trip on.
        for network in self._networks():
            self.cloud.remove_network(network['id'])
        self.client.delete_stack(self.name, self.id)
        waiters.wait_for(f'stack {self.name} to be DELETE_COMPLETE',
                         self._status,
                         lambda seen: seen[0] == 'DELETE_COMPLETE')
