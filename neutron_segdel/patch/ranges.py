"""The ranges of releases that have a series each, told apart by their code."""

import configparser
import pathlib
from typing import Iterable
from typing import List
from typing import NamedTuple
from typing import Tuple

from neutron_segdel.patch import tree as trees

FILE = pathlib.Path(__file__).parent / 'queue/ranges.ini'


class Range(NamedTuple):
    name: str
    base: str
    marks: Tuple[str, ...]


_table = configparser.ConfigParser(interpolation=None)
_table.read(FILE, encoding='utf-8')
ALL = [Range(name, _table[name]['base'],
             tuple(_table[name].get('marks', '').strip().splitlines()))
       for name in _table.sections()]
BY_NAME = {each.name: each for each in ALL}
MASTER = ALL[-1]
# Its "delete" quotes the fewest lines, so it may fit where a newer does not.
FALLBACK = BY_NAME['15.1-21']


def candidates(tree: trees.Tree) -> List[Range]:
    """Those whose marks the tree has, newest first.

    Fit alone cannot tell: an older series may apply, and mend too little.
    """
    found = []
    for each in reversed(ALL):
        found.append(each)
        if each.marks:
            if has_most(tree, each.marks):
                break
            found = []
    return found


def has_most(tree: trees.Tree, marks: Iterable[str]) -> bool:
    """A mark is "PATH: TEXT"."""
    held = [text in (tree.read(path) or '')
            for path, text in (mark.split(': ', 1) for mark in marks)]
    return held.count(True) > held.count(False)
