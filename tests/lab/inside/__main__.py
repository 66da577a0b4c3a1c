"""Start a lab, and run some of these tests in it."""

import argparse
import os
import sys

from neutron_segdel.lab.sources.releases import NEWEST
from tests import base

parser = argparse.ArgumentParser(f'python -m {__package__}',
                                 description=__doc__)
parser.add_argument('--neutron', default=NEWEST)
parser.add_argument('--state', default='patched')
parser.add_argument('--with', dest='extras', metavar='NAME', action='append',
                    default=[])
parser.add_argument('tests', metavar='MODULE[.CLASS[.TEST]]', nargs='+')
args = parser.parse_args()
os.execve(base.SEGDEL, [
    'segdel', 'lab', f'--neutron={args.neutron}', f'--state={args.state}',
    *(f'--with={name}' for name in args.extras), '--', sys.executable, '-m',
    'unittest', *(f'{__package__}.{name}' for name in args.tests)],
    {**os.environ, 'LAB_RELEASE': args.neutron,
     'PYTHONPATH': str(base.CHECKOUT)})
