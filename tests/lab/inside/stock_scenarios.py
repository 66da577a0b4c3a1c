"""On stock, the scenarios are neither falsely green nor leave anything."""

from concurrent import futures

from tests.lab.inside import base
from tests.lab.inside import check
from tests.lab.inside import routed_dhcp
from tests.lab.inside import side_server

ISOLATED = """\
[database]
connection_parameters = init_command=SET innodb_snapshot_isolation=ON
"""


class StockScenarios(check.CheckTest):
    def test_bind_race_under_snapshot_isolation(self):
        server = self.useFixture(side_server.Server(ISOLATED))
        self.add_endpoints('Isolated', 'network', public=server.url)
        said = self.run_scenario(
            'overlap.OverlapTest.test_bind_race',
            '[network]\nregion = Isolated\n[segdel]\nstrict = true\n',
            status=1)
        self.assertRegex(said, 'must be bound exactly|Neither request won')

    def test_slow_set_up_leaves_no_dnsmasq(self):
        def subnets():
            return self.api.list_subnets()['subnets']

        with futures.ThreadPoolExecutor() as pool:
            run = pool.submit(
                self.run_scenario,
                'auto_delete.AutoDeleteTest.test_routed_subnet_then_segment',
                '[segdel]\nrounds = 1\n', status=0)
            # The switch's agent makes the port ACTIVE without the DHCP agent.
            self.wait_for('plugged DHCP port', lambda: 'tap' in self.call(
                'ovs-vsctl', 'list-ports', 'br-int').stdout, interval=0.01)
            with routed_dhcp.agent_held():
                [first] = subnets()
                self.assertEqual([], base.processes('dnsmasq'), 'too late')
                self.wait_for('next step', lambda: subnets() != [first])
                self.assertIn(first, subnets(), 'deleted during its set-up')
        run.result()
        self.wait_for('end of dnsmasq and its namespace',
                      lambda: self.dhcp_remains() == ([], []))
