from tests import base as outer
from tests.lab.inside import base


class NonAdminTest(base.TestCase):
    @outer.long_only
    def test_tempests_own_network_tests_pass(self):
        said = self.call(
            'python', '-m', 'unittest', 'tempest.api.network.test_networks.'
            'NetworksTest.test_create_update_delete_network_subnet').stderr
        self.assertRegex(said, r'Ran 1 test .*\n\nOK\n')
