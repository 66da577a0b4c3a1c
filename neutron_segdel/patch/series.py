"""The texts of a topic: today's in the queue, and those of earlier formats."""

import functools
import pathlib
from typing import Dict
from typing import FrozenSet
from typing import List
from typing import NamedTuple
from typing import Tuple

from neutron_segdel import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import ranges
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

QUEUE = pathlib.Path(__file__).parent / 'queue'
# A released text is never edited or removed.
RELEASED = pathlib.Path(__file__).parent / 'released'
# The queue's.
FORMAT = 4


class Series(NamedTuple):
    family: str
    # One commit each, in their order.
    paths: Tuple[pathlib.Path, ...]
    # Tests and release notes that do not fit the tree at hand.
    left_out: FrozenSet[str] = frozenset()
    format: int = FORMAT

    def diffs(self, path: pathlib.Path) -> List[diff.FileDiff]:
        return [file for file in load(path) if file.path not in self.left_out]

    def by_file(self) -> Dict[str, List[diff.FileDiff]]:
        changes: Dict[str, List[diff.FileDiff]] = {}
        for path in self.paths:
            for file in self.diffs(path):
                changes.setdefault(file.path, []).append(file)
        return changes

    def apply(self, tree: trees.Tree) -> trees.Tree:
        for path in self.paths:
            tree = tree.apply(self.diffs(path))
        return tree

    def fitted(self, tree: trees.Tree) -> 'Series':
        """Raise Mismatch only for code that Neutron runs."""
        left_out = set(self.left_out)
        for path, changes in self.by_file().items():
            try:
                tree.apply(changes)
            except diff.Mismatch:
                if not trees.is_optional(path):
                    raise
                left_out.add(path)
        return self._replace(left_out=frozenset(left_out))


UNFIX = Series(families.UNFIX, (QUEUE / 'unfix.patch',))


@functools.lru_cache(maxsize=None)
def load(path: pathlib.Path) -> List[diff.FileDiff]:
    try:
        return diff.parse(path.read_bytes().decode('utf-8'))
    except (OSError, ValueError) as error:
        raise errors.SegdelError(
            f'cannot use {path}: {error}. Restore it from git, or export it '
            'again with tools/queue') from error


def message(path: pathlib.Path) -> str:
    """The commit message of a file in the queue."""
    header = path.read_bytes().decode('utf-8').partition('\n---\n')[0]
    return header.partition('] ')[2] + '\n'


def patch_files(of: ranges.Range) -> Tuple[pathlib.Path, ...]:
    """A range's whole queue. A file's folder is its topic."""
    return listed(QUEUE / of.name)


@functools.lru_cache(maxsize=None)
def listed(folder: pathlib.Path) -> Tuple[pathlib.Path, ...]:
    names = (line.partition('#')[0].strip() for line in
             (folder / 'series').read_text(encoding='utf-8').splitlines())
    return tuple((folder / name).resolve() for name in names if name)


def queued(of: ranges.Range, topic: str, format: int = FORMAT) -> Series:
    """Format 3 names the queue's files, for as long as they are unchanged."""
    folder = QUEUE if format == FORMAT else RELEASED / str(format)
    return Series(of.family, tuple(path for path in listed(folder / of.name)
                                   if path.parent.name == topic),
                  format=format)


@functools.lru_cache(maxsize=None)
def released(topic: str) -> List[Series]:
    """Formats 1 and 2 have one diff for a topic, named after its family."""
    return [Series(path.stem, (path,), format=int(path.parent.name))
            for path in sorted(RELEASED.glob('[12]/*.diff'), reverse=True)
            if path.stem != families.UNFIX and topic == (
                topics.DHCP if path.stem.startswith('dhcp-')
                else topics.DELETE)]


def every(topic: str) -> List[Series]:
    return [*(queued(each, topic) for each in ranges.ALL), *released(topic)]
