"""The bug report's sequence, through python-neutronclient alone."""

from neutronclient.common import exceptions

from tests.lab.inside import base


class Witness(base.TestCase):
    def play(self):
        network = self.create_network()
        segment = self.create_segment(network)
        subnet = self.create_subnet(network)
        self.port = self.dhcp_port(network)

        self.api.delete_subnet(subnet)
        self.api.delete_segment(segment)


class Patched(Witness):
    def test_both_deletes_succeed(self):
        self.play()
        self.assertRaises(exceptions.NotFound, self.api.show_port, self.port)


class Unfixed(Witness):
    def test_segment_delete_is_refused(self):
        error = self.assertRaises(exceptions.Conflict, self.play)
        # Neutron 16 names the port, and 29 only counts it.
        self.assertRegex(str(error),
                         rf'still bound with (port\(s\) {self.port}|1 port)')
