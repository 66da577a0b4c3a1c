"""The part of the matrix that CI runs."""

import ddt

from tests import base
from tests.lab.matrix import arena as arenas


class QuickTest(base.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.arena = cls.enterClassContext(arenas.Arena())


@ddt.ddt
class Patched(QuickTest):
    @ddt.data('change vlan', 'give subnet the segment', 'delete network')
    def test_no_order_has_a_fault(self, rival):
        outcomes = list(self.arena.play(rival))
        self.assertGreater(len(outcomes), 4)
        self.assertEqual([], [each for each in outcomes if each.faults])


class Stock(QuickTest):
    def test_checker_sees_a_vlan_that_is_freed_in_use(self):
        outcome = self.arena.play_order('change vlan', 'delete', ('write', 1))
        self.assertEqual(['id lost', 'id freed in use'], outcome.faults)
