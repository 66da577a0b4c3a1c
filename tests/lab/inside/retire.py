"""Follow docs/retire.md on a live network, with Nova and a second host."""

import os
import re

from tests import base as outer
from tests.lab.inside import audit
from tests.lab.inside import base
from tests.lab.inside import nova

PAGE = (outer.CHECKOUT / 'docs/retire.md').read_text()
DISABLE, LOOK, DELETE, *_ = (
    re.findall(r'(?m)^\$ (.*)', step) for step in PAGE.split('\n## ')[1:])


class RetireTest(audit.AuditTest):
    lease_seconds = 30

    def follow(self, commands, status=0):
        self.said = self.call(
            'timeout', '300', 'bash', '-ec', '\n'.join(commands),
            status=status, env=self.environ(
                PATH=f'{outer.SCRIPTS}:{os.environ["PATH"]}', **self.names))
        return self.said.stdout

    def test_page(self):
        compute = nova.Nova(base.login())
        network = self.create_network('physnet2')
        [kept] = self.api.list_segments(network_id=network)['segments']
        doomed = self.create_segment(network, 'physnet3')
        self.api.update_segment(doomed, {'segment': {'name': 'rack 3'}})
        stays, goes = (
            self.create_subnet(network, segment_id=segment, cidr=cidr)
            for segment, cidr in ((kept['id'], '10.0.2.0/24'),
                                  (doomed, '10.0.3.0/24')))
        self.wait_for('both aggregates', lambda: all(map(
            compute.hosts_for, (kept['id'], doomed))))
        router = self.api.create_router({'router': {}})['router']['id']
        self.addCleanup(self.api.delete_router, router)
        self.api.add_interface_router(router, {'subnet_id': goes})
        self.create_port(network, fixed_ips=[{'subnet_id': goes}])
        server = compute.start('second', {'uuid': network})['id']
        self.addCleanup(compute.delete, server)
        [port] = self.api.list_ports(device_id=server)['ports']
        self.names = {'SEGMENT': 'rack 3', 'NETWORK': network,
                      'HOST': 'second'}

        self.follow(DISABLE)
        self.addCleanup(self.follow, [
            'openstack compute service set --enable second nova-compute'])
        self.assertIn(
            f'server {server}, at {port["fixed_ips"][0]["ip_address"]}, on '
            'second: it goes to lab', self.follow(LOOK, status=1))
        for step in ('unused ports', 'off their routers', 'its subnets'):
            self.paste()
            self.assertIn(step, self.follow(LOOK, status=1).splitlines()[-1])
        self.paste()
        self.assertIn('\ngo: ', self.follow(DELETE))

        self.assertEqual([kept['id']], [each['id'] for each in (
            self.api.list_segments(network_id=network)['segments'])])
        port = self.api.show_port(port['id'])['port']
        self.assertEqual(('lab', 'ovs', stays), (
            port['binding:host_id'], port['binding:vif_type'],
            port['fixed_ips'][0]['subnet_id']))
        self.assert_lease(network, stays)
        self.assertEqual('lab', compute.boot(uuid=network))
