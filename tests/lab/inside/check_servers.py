"""On a stock lab, "check" tells which code its running servers have."""

import socket
import subprocess

from neutron_segdel.check import servers
from tests.lab.inside import check
from tests.lab.inside import side_server

BALANCER = """\
defaults
    mode http
    timeout connect 30s
    timeout client 30s
    timeout server 30s
listen neutron
    bind fd@{descriptor}
    balance roundrobin
    server stock 127.0.0.1:9696 weight 1
    server patched 127.0.0.1:{port} weight 9
"""


class ServersTest(check.CheckTest):
    def servers_patched(self, url):
        self.verdict(status=0, only='test_subnet_blocks',
                     OS_NETWORK_ENDPOINT_OVERRIDE=url,
                     QUESTIONS=str(servers.QUESTIONS))
        return self.json()['servers_patched']

    def balancer(self, port):
        with socket.create_server(('127.0.0.1', 0)) as front:
            config = self.tmp / 'haproxy.cfg'
            config.write_text(BALANCER.format(descriptor=front.fileno(),
                                              port=port))
            process = subprocess.Popen(['haproxy', '-f', config],
                                       pass_fds=[front.fileno()])
            self.addCleanup(process.wait)
            self.addCleanup(process.terminate)
            return f'http://127.0.0.1:{front.getsockname()[1]}'

    def test_one_server_in_ten_was_not_restarted(self):
        patched = self.useFixture(side_server.Server(text='patched'))
        self.assertEqual('some',
                         self.servers_patched(self.balancer(patched.port)))
        self.assertRegex(self.result.stdout,
                         r'\nServers patched: some; 5\d of 60 .* restart')
