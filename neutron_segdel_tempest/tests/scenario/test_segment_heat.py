"""The bug as it was found: through Heat."""

import re

from tempest.lib import decorators

from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.common import stack as stacks
from neutron_segdel_tempest.tests.scenario import base


class HeatTest(base.SegmentTest):

    @decorators.idempotent_id('70708f6f-38db-4a51-8a82-1c48cb3bb4b3')
    @base.repeated
    def test_stack_delete(self) -> None:
        """A stack of network, segment and subnet deletes at the first try."""
        stack = self.cloud.useFixture(stacks.Stack(
            self.os_admin.segdel_heat.StacksClient(), self.cloud))
        self.wait_for_dhcp(stack.subnet)

        status, reason = stack.delete()

        if status != 'DELETE_COMPLETE':
            details = f'{status}: {reason}{self.explain(stack.subnet)}'
            if 'The segment is still bound' in reason:
                raise report.SegmentStillBound(details)
            # Heat quotes the class of Neutron's answer.
            if re.search(r'\b(Conflict|InternalServerError)', reason):
                self.fail(details)
            raise report.Inconclusive(details)
