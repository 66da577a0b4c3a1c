import json
import shutil
import signal
import subprocess

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel_tempest import catalog
from tests import base


class ProveTest(base.TestCase):
    def test_red_without_the_patch_and_green_with_it(self):
        # "check" runs the other rules, on the newest release.
        rules = base.sample(catalog.RULES[:-1], catalog.AUTO_DELETE,
                            'harmless refusal')
        result = self.segdel('prove', '--state=unfixed', '--state=patched',
                             *(f'--rule={rule}' for rule in rules),
                             '--rounds=1', '--json', self.tmp / 'out.json')
        said = result.stdout
        self.assertRegex(result.stderr, r'test_\w+: bug \(\d+ to go\)')
        unfixed, patched = json.loads(
            (self.tmp / 'out.json').read_text())['runs']

        self.assertRegex(said, r'auto-delete +\| bug +\| holds')
        self.assertEqual(dict.fromkeys(rules, 'holds'), patched['rules'])
        self.assertRegex(
            said, r'patched, .* deleted the DHCP port in [1-4] of 4 rounds')
        headline = unfixed['scenarios'][0]
        self.assertEqual('bug', headline['outcome'])
        self.assertRegex(
            headline['message'],
            r'DELETE /v2.0/subnets/\S+ \[req-\S+\] -> 204\n  gap: [\d.]+ ms\n'
            r'DELETE /v2.0/segments/\S+ \[req-\S+\] -> 409 SegmentInUse.*\n'
            r'Ports left on the network: ')

    @base.long_only
    def test_misspelt_attribute_shows_its_file_and_line(self):
        """As docs/lab.md has it."""
        tree = shutil.copytree(base.source_release(), self.tmp / 'tree')
        self.segdel('patch', 'apply', tree)
        module = tree / 'neutron/services/segments/safe_delete.py'
        before, _, after = module.read_text().partition('.elevated()')
        module.write_text(f'{before}.elevatd(){after}')

        result = self.segdel('prove', '--tree', tree, '--state=as-is',
                             '--rule=user ports block', '--json=-', status=1)

        self.assertEqual(1, json.loads(result.stdout)['exit_status'])
        line = before.count('\n') + 1
        self.assertRegex(
            result.stderr, rf'(?s)\[req-\S+\] -> 500 .*In neutron.log: .*'
            rf'File "{module}", line {line}, .*AttributeError: .*elevatd')

    @base.long_only
    def test_ovn_shows_the_bug_without_a_race(self):
        said = self.segdel('prove', f'--neutron={NEWEST}', '--with=ovn',
                           '--state=unfixed', '--rule=auto-delete').stdout
        self.assertRegex(said, r'auto-delete +\| bug')
        self.assertRegex(said, 'test_subnet_then_segment, .*: n/a, as OVN')

    @base.long_only
    def test_ctrl_c_tells_what_is_known(self):
        prove = subprocess.Popen(
            [base.SEGDEL, 'prove', '--rule=auto-delete', '--rounds=1',
             '--json', self.tmp / 'out.json'], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(prove.kill)
        self.assertTrue(any(': bug (' in line for line in prove.stderr))
        prove.send_signal(signal.SIGINT)

        said = prove.communicate(timeout=60)[0]
        self.assertEqual(130, prove.returncode)
        self.assertRegex(said, r'auto-delete +\| bug')
        [run] = json.loads((self.tmp / 'out.json').read_text())['runs']
        self.assertEqual('interrupted', run['error'])
        self.assertIn('missing',
                      [each['outcome'] for each in run['scenarios']])
