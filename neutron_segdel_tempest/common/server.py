"""A Nova server."""

from typing import Any

import fixtures
from tempest import config
from tempest.lib import exceptions

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters

CONF = config.CONF
GONE = 'gone'


class Server(fixtures.Fixture):
    """Once set up, its ``status`` is ACTIVE or ERROR."""

    def __init__(self, manager: Any, **network: str) -> None:
        """Boot it on ``network``, which is port=ID or uuid=NETWORK_ID."""
        super().__init__()
        self.client, self.network = manager.servers_client, network

    def _setUp(self) -> None:
        self.id = self.client.create_server(
            name=clouds.new_name(), imageRef=CONF.compute.image_ref,
            flavorRef=CONF.compute.flavor_ref,
            networks=[self.network])['server']['id']
        self.addCleanup(self.delete)
        built = self._wait_for('ACTIVE', 'ERROR')
        self.status = built['status']
        # Only if it runs there.
        self.host = self.status == 'ACTIVE' and built['OS-EXT-SRV-ATTR:host']
        self.fault = built.get('fault', {}).get('message', '')

    def delete(self) -> None:
        """Delete it, and wait until Nova has unbound or deleted its ports."""
        if self._show()['status'] != GONE:
            self.client.delete_server(self.id)
            # With reclaim_instance_interval, it would keep its ports.
            if self._wait_for(GONE, 'SOFT_DELETED')['status'] != GONE:
                self.client.force_delete_server(self.id)
                self._wait_for(GONE)

    def _show(self) -> clouds.Resource:
        try:
            return dict(self.client.show_server(self.id)['server'])
        except exceptions.NotFound:
            return {'status': GONE}

    def _wait_for(self, *statuses: str) -> clouds.Resource:
        return waiters.wait_for(
            f'server {self.id} to be {statuses[0]}', self._show,
            lambda server: server['status'] in statuses,
            lambda server: str(server['status']))
