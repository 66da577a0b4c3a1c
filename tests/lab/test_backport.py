"""The queue in its release's own libraries. "tools/queue test" has more."""

import re
import sys

import ddt

from neutron_segdel.lab import places
from neutron_segdel.lab.processes import launcher
from tests import base
from tools import patch_texts
from tools.patch_queue import unit_tests

RELEASE = '22.0.2'
# A DHCP agent has died, and left a namespace with its dnsmasq.
CLEAN_UP = """
mount -t tmpfs tmpfs /run
network=11111111-1111-4111-8111-111111111111
mkdir -p /run/dhcp/$network
ip netns add qdhcp-$network
ip netns exec qdhcp-$network dnsmasq --conf-file=/dev/null --port=0 \\
    --pid-file=/run/dhcp/$network/pid
printf '%s\\n' '[DEFAULT]' 'state_path = /run' \\
    'interface_driver = linuxbridge' '[AGENT]' 'root_helper = env' \\
    > /run/neutron.conf
python -c 'from neutron.cmd import netns_cleanup; netns_cleanup.main()' \\
    --config-file /run/neutron.conf --force >&2
ip netns list
"""


@ddt.ddt
class BackportTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.require_python('3.8', '3.9', '3.10')

    @ddt.data('master', '22.0')
    def test_passes_its_own_unit_tests(self, name):
        said = self.call(sys.executable, '-m', 'tools.patch_queue', 'test',
                         '--new', name, cwd=base.CHECKOUT).stdout
        [passed] = re.findall(r'\| \d+\.0\.\d +\| (\d+)', said)
        self.assertGreater(int(passed), 50)

    def test_netns_cleanup_by_force(self):
        programs = unit_tests.environment(RELEASE).path / 'bin'
        root = unit_tests.copy_release(RELEASE, self.tmp / 'tree')
        patch_texts.write(root, 'patched')
        done = self.call(*launcher.UNSHARE, 'bash', '-ec', CLEAN_UP, env={
            'PATH': f'{programs}:{places.SYSTEM_PATH}', 'PYTHONPATH': root})
        self.assertEqual('', done.stdout, done.stderr)
        self.assertNotIn('Traceback', done.stderr)
