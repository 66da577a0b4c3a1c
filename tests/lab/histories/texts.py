"""Switch the lab's Neutron to a text, with the same shortcuts for each."""

import re

from neutron_segdel.lab import places
from tools import patch_texts

SHORTCUTS = {
    # Stock tries for five minutes to start a dnsmasq that cannot start, and
    # the other networks wait.
    'agent/linux/dhcp.py': (
        r'common_utils\.wait_until_true\(self\._enable, timeout=300\)',
        'if not (self._enable() or self._enable()): '
        'raise common_utils.WaitTimeout()'),
    # pyroute2 forks for each call in a namespace: a quarter of a run's CPU.
    'privileged/agent/linux/ip_lib.py': (
        r'return \w+\.NetNS\(namespace, flags=0, libc=.*',
        """with open('/proc/thread-self/ns/net') as home:
            netns.setns(namespace, 0, priv_linux.get_cdll())
            try:
                return iproute.IPRoute()
            finally:
                netns.setns(home.fileno(), 0, priv_linux.get_cdll())"""),
}


def write(text):
    """For whatever is started next."""
    patch_texts.write(places.TREE, text)
    for name, (pattern, shortcut) in SHORTCUTS.items():
        path = places.TREE / 'neutron' / name
        if shortcut not in (code := path.read_text()):
            code, count = re.subn(pattern, shortcut, code)
            assert count == 1, f'{name} has no {pattern}'
            path.write_text(code)
