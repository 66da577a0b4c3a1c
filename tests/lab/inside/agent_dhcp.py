"""The Open vSwitch agent serves DHCP, and the DHCP agent is still listed."""

from neutron_segdel.lab import user_settings
from tests import base as outer
from tests.lab.inside import audit

SETTINGS = """\
[DEFAULT]
enable_traditional_dhcp = false
[agent]
extensions = dhcp
"""


class AgentDhcpTest(audit.AuditTest):
    """Last in its lab, which it leaves with those settings."""

    lease_seconds = 60

    @outer.long_only
    def test_subnet_with_no_dhcp_port_is_served(self):
        (user_settings.FOLDER / 'agent-dhcp.conf').write_text(SETTINGS)
        self.segdel('restart')
        self.create_subnet(network := self.create_network('physnet0'))
        # It answers only a server's port.
        port = self.create_port(network, 'lab', device_owner='compute:nova')
        self.plug_after_dhcp(port)
        self.assert_leased(port)
        self.assertEqual(1, len(self.api.list_ports()['ports']))
        self.assertEqual([], self.audit(status=0))
