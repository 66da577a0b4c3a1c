"""How long the audit waits for an agent, on a clock of the test's own."""

import datetime
import types

from neutron_segdel.audit import kinds
from neutron_segdel.audit import search
from tests import base
from tests.unit import listed_cloud
from tests.unit.test_audit import DHCP
from tests.unit.test_audit import NETWORK
from tests.unit.test_audit import P
from tests.unit.test_audit import port
from tests.unit.test_audit import subnet
from tests.unit.test_tempest_plugin import ovs

SERVING = port(address='10.0.0.2', device_owner='network:dhcp')


class ConfirmTest(base.TestCase):
    def confirm(self, served_after=None, ports=(), **fields):
        """The kinds that are left, and the seconds that it waited."""
        waits = []
        api = listed_cloud.Api(
            agents=[DHCP, ovs('p')], segments=[P],
            networks=[{'id': NETWORK, 'admin_state_up': True}],
            subnets=[subnet(**fields)], ports=ports, **{'dhcp-agents': [DHCP]})

        def sleep(seconds):
            waits.append(seconds)
            if sum(waits) == served_after:
                api.lists['ports'] = [SERVING]

        self.patch(search, 'time', types.SimpleNamespace(
            sleep=sleep, monotonic=lambda: 1000 + sum(waits)))
        first = api.find()
        left = search.confirm(first.view, kinds.IN_NEUTRON, first.found)
        return [each.cure.kind for each in left], sum(waits)

    def test_port_that_comes_meanwhile_is_no_finding(self):
        self.assertEqual(([], 4), self.confirm(served_after=4))

    def test_old_subnet_gets_the_time_to_replace_a_port(self):
        self.assertEqual(
            (['no DHCP port'], search.REMAKE_TIME + search.INTERVAL),
            self.confirm())

    def test_new_subnet_gets_the_time_to_be_set_up(self):
        now = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)
        self.assertEqual(
            (['no DHCP port'], search.SET_UP_TIME + search.INTERVAL),
            self.confirm(updated_at=f'{now:%Y-%m-%dT%H:%M:%SZ}'))

    def test_waiting_frees_no_address(self):
        self.assertEqual((['no DHCP port'], 0), self.confirm(
            ports=[port(address='10.0.0.2')], last='10.0.0.2'))
