"""The resources of one round, with what Neutron makes for them in Nova."""

from typing import Any

from neutron_segdel_tempest.common import calls
from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import inventory


class Cloud(clouds.Cloud):
    """Gives Neutron time to report each segment, and removes what is left.

    Each API worker reports on its own. A delete that overtakes an earlier
    report logs an error, and leaves an aggregate and a resource provider.
    """

    def __init__(self, api: Any, manager: Any) -> None:
        super().__init__(api)
        self.manager = manager

    def _setUp(self) -> None:
        self._reported: set[str] = set()
        self.addCleanup(self._remove_from_nova)

    def create_routed_subnet(self, segment: clouds.Resource,
                             **fields: Any) -> clouds.Resource:
        subnet = super().create_routed_subnet(segment, **fields)
        if subnet['ip_version'] == 4:
            self._reported.add(segment['id'])
            inventory.wait_for_reports(self.manager, [segment['id']])
        return subnet

    def attempt_routed_subnet(self, segment: clouds.Resource) -> calls.Call:
        self._reported.add(segment['id'])
        return super().attempt_routed_subnet(segment)

    def attempt_routing(self, subnet: clouds.Resource,
                        segment: clouds.Resource) -> calls.Call:
        self._reported.add(segment['id'])
        return super().attempt_routing(subnet, segment)

    def before_network_delete(self, network_id: str) -> None:
        subnets = self.api.list_subnets(network_id=network_id, ip_version=4)
        if routed := [each['segment_id'] for each in subnets['subnets']
                      if each['segment_id']]:
            inventory.wait_for_reports(self.manager, routed)

    def _remove_from_nova(self) -> None:
        # Neutron removes them itself, unless a report has failed.
        if self._reported:
            inventory.wait_for_removal(self.manager, list(self._reported))
        for segment in self._reported:
            inventory.remove(self.manager, segment)
