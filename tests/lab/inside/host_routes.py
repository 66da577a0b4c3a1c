"""Peer subnets are deleted in parallel, on a patched and a stock server."""

from concurrent import futures

from neutronclient.v2_0 import client

from tests import base as outer
from tests.lab.inside import base
from tests.lab.inside import side_server
from tests.lab.matrix import gate as gates


class RoutesGate(gates.Gate):
    """Holds a subnet's delete once it has read its peers, before it writes."""

    is_deleted = False

    def follow(self, statements, committing):
        is_deleting = False
        for statement, packet in statements:
            is_deleting |= statement.startswith(b'DELETE FROM subnets ')
            if is_deleting and statement == b'COMMIT':
                self.is_deleted = True
            elif self.is_deleted and gates.WRITE.match(statement) and (
                    b'subnet' in statement):
                self.pass_step('routes')
            yield packet


class RoutesTest(base.TestCase):
    def routes_left(self, text):
        gate = self.useFixture(RoutesGate())
        server = self.useFixture(side_server.Server(
            f'[database]\nconnection = {gate.url}\n',
            text=text))
        held = client.Client(session=base.login(),
                             endpoint_override=server.url)
        network = self.create_network()
        for _ in range(3):
            self.create_segment(network)
        # Neutron updates peers in the order of their ids. It is to meet one
        # that has gone before it reaches the survivor.
        first, *others, survivor = sorted(
            self.create_subnet(network, segment_id=segment['id'],
                               cidr=f'10.0.{index}.0/24', enable_dhcp=False)
            for index, segment in enumerate(
                self.api.list_segments(network_id=network)['segments']))

        gate.close_at(('routes', 1))
        with futures.ThreadPoolExecutor() as pool:
            try:
                delete = pool.submit(held.delete_subnet, first)
                self.assertTrue(gate.reached.wait(60))
                for subnet in others:
                    self.api.delete_subnet(subnet)
            finally:
                gate.open()
        delete.result()
        return self.api.show_subnet(survivor)['subnet']['host_routes']

    @outer.long_only
    def test_stock_keeps_a_route_to_a_deleted_peer(self):
        self.assertNotEqual([], self.routes_left('stock'))

    def test_patched_keeps_none(self):
        self.assertEqual([], self.routes_left('patched'))
