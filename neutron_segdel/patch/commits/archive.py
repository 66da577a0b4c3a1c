"""Every version of the commits that was released. Only undoing needs it."""

import functools
from typing import Dict
from typing import List

from neutron_segdel.patch.commits import series

FOLDER = series.QUEUE.with_name('archive')
LOG = FOLDER / 'log'


@functools.lru_cache(maxsize=None)
def known() -> Dict[str, series.Commit]:
    """Today's commits and all earlier ones, by their digests."""
    paths = (*sorted(FOLDER.glob('*/*.patch')), series.UNFIX,
             *sorted(series.QUEUE.glob('*/*/*.patch')))
    return {commit.digest: commit for commit in map(series.load, paths)}


def history(name: str) -> List[List[str]]:
    """The digests of each series that a range has had, oldest first."""
    rows = map(str.split, LOG.read_text('utf-8').splitlines())
    return [row[1:] for row in rows if row[:1] == [name]]
