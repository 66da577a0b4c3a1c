"""Switch the lab's Neutron to a text, with the same shortcuts for each."""

import re

from neutron_segdel.lab import places
from tools import patch_texts


def write(text, shortcuts):
    """Write it for whatever is started next.

    ``shortcuts`` has a file of Neutron's, a pattern, and what replaces that.
    """
    patch_texts.write(places.TREE, text)
    for name, pattern, shortcut in shortcuts:
        path = places.TREE / 'neutron' / name
        if shortcut not in (code := path.read_text()):
            code, count = re.subn(pattern, shortcut, code)
            assert count == 1, f'{name} has no {pattern}'
            path.write_text(code)
