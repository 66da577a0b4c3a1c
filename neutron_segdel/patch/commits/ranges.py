"""The ranges of Neutron releases that have a series of commits each."""

import configparser
import pathlib
from typing import NamedTuple
from typing import Tuple

QUEUE = pathlib.Path(__file__).parents[1] / 'queue'


class Range(NamedTuple):
    name: str
    base: str
    marks: Tuple[str, ...]


def read_table(name: str) -> configparser.ConfigParser:
    table = configparser.ConfigParser(interpolation=None)
    table.read(QUEUE / name, encoding='utf-8')
    return table


ALL = [Range(name, row['base'],
             tuple(row.get('marks', '').strip().splitlines()))
       for name, row in read_table('ranges.ini').items() if row]
BY_NAME = {each.name: each for each in ALL}
MASTER = ALL[-1]
