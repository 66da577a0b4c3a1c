"""The bug report's sequence, through python-neutronclient alone."""

from neutronclient.common import exceptions

from neutron_segdel.lab import places
from neutron_segdel.patch.tree import marks
from tests.lab.inside import base
from tests.lab.inside import routed_dhcp


class Witness(base.TestCase):
    def play(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network)
        self.port = self.dhcp_port(network)

        # So that the agent cannot win by luck.
        with routed_dhcp.agent_held():
            self.api.delete_subnet(subnet)
            self.api.delete_segment(segment)


class Patched(Witness):
    def test_both_deletes_succeed(self):
        self.play()
        self.assertRaises(exceptions.NotFound, self.api.show_port, self.port)


class Unfixed(Witness):
    def test_segment_delete_is_refused(self):
        error = self.assertRaises(exceptions.Conflict, self.play)
        # Neutron 16 names the port. 29, which may stand in, only counts it.
        code = (places.TREE / marks.GUARD_FILE).read_text()
        self.assertIn('still bound with ' + (
            '1 port(s)' if 'with %s port(s)' in code
            else f'port(s) {self.port}'), str(error))
