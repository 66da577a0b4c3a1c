from tests import base
from tests import census
from tests.lab import test_inside


class CensusTest(base.TestCase):
    def test_each_test_inside_has_a_lab(self):
        listed = census.load([name for group in test_inside.GROUPS
                              for name in test_inside.names(group)])
        self.assertEqual(set(), census.inside_a_lab() - listed,
                         'add them to GROUPS in tests/lab/test_inside.py')
