"""Follow the bug reports that are a plain sequence of commands."""

import re
import shlex

import ddt

from neutron_segdel.patch import states
from neutron_segdel.patch.commits import message
from neutron_segdel.patch.upstream import listing
from tests import base

PLAIN = [name for name, commit in listing.newest().items()
         if '\nOrder:' not in commit.message]
LAST = '-- the last step --'
LOGS = '-- the logs --'
# All that the last step prints with the patch, and its exit status.
SUCCESS = 'status 0'
EXPECTED = {
    'remove-dhcp-ports-after-the-checks': f'1\n{SUCCESS}',
    'name-the-blocking-ports':
        r'.*\b409\b.*still bound.*[0-9a-f-]{36}.*status 1',
    'refuse-a-new-id-without-a-segment': r'.*\b400\b.*status 1',
    'map-each-chassis-once': 'status 1',
    'remove-the-last-segments-switch': f'0\n{SUCCESS}',
}


@ddt.ddt
class ReportTest(base.TestCase):
    def follow(self, name, state):
        """Return its "Actual output", the last step's output, and the logs."""
        report = dict(re.findall(
            r'(?ms)^([A-Z][\w -]+):\n(.*?)(?=\n\n[\w -]+:\n|\Z)',
            self.segdel('patch', 'report', name).stdout.replace(
                'first run:', 'first run.')))
        _, lab, *first = report['Environment'].splitlines()
        *steps, last = re.split(r'\n(?=\S)',
                                report['Step-by-step reproduction steps'])
        # A step of the commit's own may fail. Its set-up must not.
        own = listing.newest()[name].message
        script = [*first[2:], *(
            step if step.split('\n')[0] in own else f'{step} || exit'
            for step in steps), f'echo {LAST}', f'{last} 2>&1',
            'echo status $?', f'echo {LOGS}',
            'grep -rhE "Error|Exception|[Ff]ailed" $SEGDEL_LAB_LOGS', 'true']

        said = self.segdel(*shlex.split(lab.replace('stock', state))[2:], '--',
                           'bash', '-c', '\n'.join(script)).stdout
        self.attach('output', said)
        return report['Actual output'], *said.split(LAST)[1].split(LOGS)

    @base.long_only
    @ddt.data(*PLAIN)
    def test_stock_gives_the_stated_result(self, name):
        actual, said, logs = self.follow(name, states.STOCK)
        quotes = re.findall('"(.*?)"', actual)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertRegex(said, rf'(?<![\w.-]){re.escape(quote)}(?![\w-])')
        trailers = message.split(listing.newest()[name].message)[1]
        for line in trailers.get('Logged', '').splitlines()[-1:]:
            self.assertIn(line.strip().partition(':')[0], logs)

    @base.long_only
    @ddt.data(*PLAIN)
    def test_patched_gives_the_expected_result(self, name):
        _, said, _ = self.follow(name, states.PATCHED)
        self.assertRegex(said.strip(), f'(?s)^{EXPECTED.get(name, SUCCESS)}$')
