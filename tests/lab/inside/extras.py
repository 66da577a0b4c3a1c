"""The scenarios that need a lab's optional services."""

import ddt

from tests.lab.inside import base

ONE_ROUND = '[segdel]\nrounds = 1\n'


class Unfixed(base.TestCase):
    def test_stack_delete_fails(self):
        self.assertRegex(
            self.run_scenario('heat', '[segdel]\nrounds = 2\n', status=1),
            'SegmentStillBound: .*DELETE_FAILED')


@ddt.ddt
class Patched(base.TestCase):
    @ddt.data('heat', 'two_hosts', 'sriov')
    def test_scenario_runs_and_passes(self, name):
        self.assertRegex(self.run_scenario(name, ONE_ROUND, status=0),
                         r'Ran [12] tests? in .*\n\nOK\n')
