"""Ask before anything in a cloud is changed."""

import sys

from neutron_segdel.console import errors


def ask() -> None:
    """Ask the user to confirm, and raise unless the answer is yes."""
    print('Go on? [y/N] ', end='', file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ('y', 'yes'):
        raise errors.SegdelError('nothing was done; answer y, or give --yes')
