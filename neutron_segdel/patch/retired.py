"""The commits that upstream has merged, and the code that shows it."""

import configparser
from typing import FrozenSet

from neutron_segdel.patch import ranges
from neutron_segdel.patch import tree as trees

FILE = ranges.FILE.with_name('retired.ini')


def table() -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(FILE, encoding='utf-8')
    return parser


def names_in(tree: trees.Tree) -> FrozenSet[str]:
    """The fix alone cannot tell, as it may be the text that we applied."""
    rows = table()
    return frozenset(name for name in rows.sections() if all(
        ranges.has_most(tree, rows[name][key].strip().splitlines())
        for key in ('fix', 'marks')))
