"""The commits: today's in the queue, and every earlier text in the archive."""

import functools
import hashlib
import pathlib
from typing import List
from typing import NamedTuple
from typing import Tuple

from neutron_segdel import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import ranges
from neutron_segdel.patch import topics

QUEUE = pathlib.Path(__file__).parent / 'queue'
ARCHIVE = QUEUE.with_name('archive')
LOG = ARCHIVE / 'log'
UNFIX = QUEUE / 'unfix.patch'


class Commit(NamedTuple):
    topic: str
    name: str
    message: str
    diffs: Tuple[diff.FileDiff, ...]
    # Of its diffs alone, as its message does not reach a tree.
    digest: str


@functools.lru_cache(maxsize=None)
def load(path: pathlib.Path) -> Commit:
    try:
        header, _, body = path.read_text(encoding='utf-8').partition('\n---\n')
        return Commit(topics.UNFIX if path == UNFIX else path.parent.name,
                      path.stem, header.partition('] ')[2] + '\n',
                      tuple(diff.parse(body)),
                      hashlib.sha256(body.encode()).hexdigest()[:10])
    except (OSError, ValueError) as error:
        raise errors.SegdelError(
            f'cannot use {path}: {error}. Restore it from git, or export it '
            'again with tools/queue') from error


def _rows(path: pathlib.Path) -> List[List[str]]:
    return [line.split() for line in path.read_text('utf-8').splitlines()
            if line and not line.startswith('#')]


@functools.lru_cache(maxsize=None)
def patch_files(of: ranges.Range) -> List[pathlib.Path]:
    return [(QUEUE / of.name / name).resolve()
            for name, in _rows(QUEUE / of.name / 'series')]


def queued(of: ranges.Range, *only: str) -> List[Commit]:
    """A range's commits in their order, or those of some topics."""
    return [commit for commit in map(load, patch_files(of))
            if commit.topic in only or not only]


def digests(name: str) -> List[str]:
    """Of today's series for a range, or for "unfix"."""
    if name == topics.UNFIX:
        return [load(UNFIX).digest]
    return [commit.digest for commit in queued(ranges.BY_NAME[name])]


def history(name: str) -> List[List[str]]:
    """The digests of each series that a range has had, oldest first."""
    return [rest for each, *rest in _rows(LOG) if each == name]


def known() -> List[Commit]:
    return [load(path) for path in (UNFIX, *sorted(QUEUE.glob('*/*/*.patch')),
                                    *sorted(ARCHIVE.glob('*/*.patch')))]
