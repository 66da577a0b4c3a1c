"""Today's commits, from the queue."""

import functools
import hashlib
import pathlib
from typing import Iterable
from typing import List
from typing import NamedTuple
from typing import Set
from typing import Tuple

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import message
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import topics

QUEUE = ranges.QUEUE
UNFIX = QUEUE / 'unfix.patch'


class Commit(NamedTuple):
    topic: str
    name: str
    message: str
    diffs: Tuple[diff.FileDiff, ...]
    # Of its diffs alone, as its message does not reach a tree.
    digest: str

    @property
    def code(self) -> List[diff.FileDiff]:
        """Its diffs, without those of tests and release notes."""
        return [file for file in self.diffs if not diff.is_optional(file.path)]

    @property
    def size(self) -> Tuple[int, int]:
        """The lines of code that it adds and removes."""
        marks = ''.join(h.marks for file in self.code for h in file.hunks)
        return marks.count('+'), marks.count('-')


@functools.lru_cache(maxsize=None)
def load(path: pathlib.Path) -> Commit:
    try:
        header, _, body = path.read_text(encoding='utf-8').partition('\n---\n')
        digest = hashlib.sha256(body.encode()).hexdigest()[:10]
        return Commit(topics.UNFIX if path == UNFIX else path.parent.name,
                      path.stem.replace(f'-{digest}', ''),
                      header.partition('] ')[2] + '\n',
                      tuple(diff.parse(body)), digest)
    except (OSError, ValueError) as error:
        raise errors.SegdelError(
            f'cannot use {path}: {error}. Restore it from git, or export it '
            'again with tools/queue') from error


@functools.lru_cache(maxsize=None)
def patch_files(of: ranges.Range) -> List[pathlib.Path]:
    return [(QUEUE / of.name / name).resolve() for name in
            (QUEUE / of.name / 'series').read_text('utf-8').split()]


def queued(of: ranges.Range, *only: str) -> List[Commit]:
    """Return a range's commits in order; with ``only``, of those topics."""
    return [commit for commit in map(load, patch_files(of))
            if commit.topic in only or not only]


def with_needs(commits: List[Commit], names: Iterable[str]) -> List[Commit]:
    """Return the named commits and all that they need, in their order.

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


def to_restart(paths: Iterable[str]) -> List[str]:
    """Return the services that run those files, in the order to restart."""
    return sorted({'dhcp-agents' if path.startswith('neutron/agent/')
                   else 'servers' for path in paths
                   if not diff.is_optional(path)}, reverse=True)
