"""The commits: today's in the queue, and every earlier text in the archive."""

import functools
import hashlib
import pathlib
import re
from typing import Iterable
from typing import List
from typing import NamedTuple
from typing import Set
from typing import Tuple

from neutron_segdel.console import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import message
from neutron_segdel.patch import ranges
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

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
    # The lines that it adds and removes, outside tests and notes.
    size: Tuple[int, int]


@functools.lru_cache(maxsize=None)
def load(path: pathlib.Path) -> Commit:
    try:
        header, _, body = path.read_text(encoding='utf-8').partition('\n---\n')
        digest = hashlib.sha256(body.encode()).hexdigest()[:10]
        return Commit(topics.UNFIX if path == UNFIX else path.parent.name,
                      path.stem.replace(f'-{digest}', ''),
                      header.partition('] ')[2] + '\n',
                      tuple(diff.parse(body)), digest, _size(body))
    except (OSError, ValueError) as error:
        raise errors.SegdelError(
            f'cannot use {path}: {error}. Restore it from git, or export it '
            'again with tools/queue') from error


def _size(body: str) -> Tuple[int, int]:
    marks = [mark for text in body.split('diff --git a/')
             if not trees.is_optional(text)
             for mark in re.findall(r'(?m)^(?!--- |\+\+\+ )[-+]', text)]
    return marks.count('+'), marks.count('-')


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


def with_needs(commits: List[Commit], names: Iterable[str]) -> List[Commit]:
    """Those that are named, and all that they need, in their order.

    A commit may need a later one, if it would do harm without it.
    """
    needs = {commit.name: message.names(commit.message, 'Needs')
             for commit in commits}
    wanted: Set[str] = set()
    new = set(names)
    while new:
        wanted |= new
        new = {need for name in new for need in needs.get(name, ())} - wanted
    return [commit for commit in commits if commit.name in wanted]


def digests(name: str) -> List[str]:
    """Of today's series for a range, or for "unfix"."""
    if name == topics.UNFIX:
        return [load(UNFIX).digest]
    return [commit.digest for commit in queued(ranges.BY_NAME[name])]


@functools.lru_cache(maxsize=None)
def history(name: str) -> List[List[str]]:
    """The digests of each series that a range has had, oldest first."""
    return [rest for each, *rest in _rows(LOG) if each == name]


@functools.lru_cache(maxsize=None)
def known() -> List[Commit]:
    return [load(path) for path in (UNFIX, *sorted(QUEUE.glob('*/*/*.patch')),
                                    *sorted(ARCHIVE.glob('*/*.patch')))]
