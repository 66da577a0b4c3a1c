"""Follow the bug reports that are a plain sequence of commands."""

import re
import shlex

import ddt

from neutron_segdel.patch import listing
from neutron_segdel.patch import states
from tests import base

PLAIN = [name for name, commit in listing.newest().items()
         if '\nOrder:' not in commit.message]
LAST = '-- the last step --'


@ddt.ddt
class ReportTest(base.TestCase):
    def unseen(self, name, state):
        """Return what the report quotes, and its last step does not print."""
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
            for step in steps), f'echo {LAST}', f'{last} 2>&1', 'true']

        said = self.segdel(*shlex.split(lab.replace('stock', state))[2:], '--',
                           'bash', '-c', '\n'.join(script)).stdout
        self.attach('output', said)
        quotes = re.findall('"(.*?)"', report['Actual output'])
        self.assertTrue(quotes)
        return [quote for quote in quotes if not re.search(
            rf'(?<![\w.-]){re.escape(quote)}(?![\w-])', said.split(LAST)[1])]

    @base.long_only
    @ddt.data(*PLAIN)
    def test_stock_gives_the_stated_result(self, name):
        self.assertEqual([], self.unseen(name, states.STOCK))

    @base.long_only
    @ddt.data(*PLAIN)
    def test_patched_does_not(self, name):
        self.assertNotEqual([], self.unseen(name, states.PATCHED))
