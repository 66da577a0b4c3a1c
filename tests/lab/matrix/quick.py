"""The part of the matrix that CI runs."""

import operator

import ddt

from tests import base
from tests.lab.inside import base as inside
from tests.lab.matrix import arena as arenas
from tests.lab.matrix import cluster
from tests.lab.matrix import kills


@ddt.ddt
class Patched(base.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.arena = cls.enterClassContext(arenas.Arena())

    @ddt.data(*base.every(3, ['change vlan', 'give subnet the segment',
                              'delete network']))
    def test_no_order_has_a_fault(self, rival):
        outcomes = list(self.arena.play(rival))
        self.assertGreater(len(outcomes), 4)
        self.assertEqual([], [each for each in outcomes if each.faults])


class Galera(base.TestCase):
    """Patched, in a lab with a cluster."""

    def test_requests_go_to_every_node(self):
        def commits():
            return [int(inside.query("SHOW STATUS LIKE 'wsrep_local_commits'",
                                     port=port)[0][1])
                    for port in (3306, *cluster.PORTS.values())]

        before, api = commits(), inside.neutron_client()
        for _ in range(3):
            network = api.create_network({'network': {}})['network']
            self.addCleanup(api.delete_network, network['id'])
        self.assertNotIn(True, map(operator.eq, before, commits()))

    @base.long_only
    def test_late_node_does_not_miss_the_other_request(self):
        arena = self.useFixture(cluster.Late())
        outcomes = [arena.play_order('bind port', first, None)
                    for first in arenas.SIDES]
        self.assertEqual([(204, []), (409, [])],
                         [(each.delete, each.faults) for each in outcomes])

    @base.long_only
    def test_delete_outlives_its_database_node(self):
        outcome = self.useFixture(kills.Kills()).play_order(
            'database node', ('commit', 2))
        self.assertEqual([], outcome.faults)
