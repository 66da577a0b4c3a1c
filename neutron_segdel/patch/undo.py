"""Take a topic out of a tree, whichever of its texts the tree has.

This goes file by file, since a package manager may have restored only some,
and a killed run may have written only some.
"""

import contextlib
import functools
import pathlib
import re
from typing import Dict
from typing import FrozenSet
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Sequence
from typing import Set
from typing import Tuple

from neutron_segdel.patch import diff
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

Diffs = List[diff.FileDiff]


class Undone(NamedTuple):
    tree: trees.Tree
    # The topic's own lines were edited in these, so they stay as they are.
    edited: List[str]


@functools.lru_cache(maxsize=None)
def every_series(topic: str, own: Tuple[ranges.Range, ...],
                 upstream: FrozenSet[str]) -> List[Diffs]:
    """Today's and each earlier: the tree's own first, and newest first.

    ``upstream`` names the commits that are part of the tree's stock.
    """
    known = _diffs_by_digest(topic, upstream)
    names = [each.name for each in own] + [topics.UNFIX]
    return [[file for digest in digests if digest in known
             for file in known[digest]
             # Another release may never have had the lines that it removes.
             if name in names or _telling_lines(file)]
            for name in dict.fromkeys([*names, *ranges.BY_NAME])
            for digests in [series.digests(name), *series.history(name)[::-1]]]


def _diffs_by_digest(topic: str,
                     upstream: FrozenSet[str]) -> Dict[str, Diffs]:
    commits = [commit for commit in series.known() if commit.topic == topic]
    theirs = [file for commit in commits if commit.name in upstream
              for file in commit.diffs]
    today = {commit.name for each in ranges.ALL
             for commit in series.queued(each)} - upstream

    def holds_theirs(file: diff.FileDiff) -> bool:
        """An earlier text may have had their lines under another name."""
        lines = _telling_lines(file)
        return any(each.path == file.path and (
            each.is_new and file.is_new or not lines or
            _shares_half(lines, _telling_lines(each))) for each in theirs)

    return {commit.digest: [file for file in commit.diffs
                            if commit.name in today or not holds_theirs(file)]
            for commit in commits if commit.name not in upstream}


def shows_in(tree: trees.Tree, file: diff.FileDiff) -> bool:
    return _shares_half(_telling_lines(file),
                        _lines(tree.read(file.path) or ''))


def take_off(tree: trees.Tree, candidates: List[Diffs]) -> Undone:
    files = {file for diffs in candidates for file in diffs}
    modules = {pathlib.PurePath(file.path).stem for file in files
               if file.is_new and not trees.is_optional(file.path)}
    texts, edited = {}, []
    for path in sorted({file.path for file in files}):
        ours = [_telling_lines(file) for file in files if file.path == path]
        has, lines = tree.read(path), set().union(*ours)
        results = [_unwind(has, chain) for chain in dict.fromkeys(
            tuple(file for file in diffs if file.path == path)
            for diffs in candidates)]
        # The series that was used is the one that leaves the least of ours.
        texts[path] = text = min(dict.fromkeys(results), key=lambda text: (
            len(lines & _lines(text or '')), text == has))
        if text and _has_traces(text, ours, modules):
            edited.append(path)
            texts[path] = has
    return Undone(tree.with_files(texts), edited)


def _unwind(text: Optional[str],
            chain: Sequence[diff.FileDiff]) -> Optional[str]:
    """Take off whatever comes off cleanly, the last commit first."""
    for file in reversed(chain):
        with contextlib.suppress(diff.Mismatch):
            text = text and file.revert(text)
    return text


def _has_traces(text: str, ours: List[Set[str]], modules: Set[str]) -> bool:
    """Half of a diff's lines, or a use of a module that we add."""
    return any(_shares_half(own, _lines(text)) for own in ours) or any(
        module in text and re.search(rf'\b{module}\b', text)
        for module in modules)


def _shares_half(own: Set[str], lines: Set[str]) -> bool:
    """In stock releases, at most a third of a diff's lines occur by chance."""
    return bool(own) and len(own & lines) * 2 >= len(own)


@functools.lru_cache(maxsize=None)
def _telling_lines(file: diff.FileDiff) -> Set[str]:
    return _lines(''.join(hunk.new for hunk in file.hunks)) - _lines(
        ''.join(hunk.old for hunk in file.hunks))


@functools.lru_cache(maxsize=2048)
def _lines(text: str) -> Set[str]:
    """Without those that any code has, such as "return" or the licence."""
    return {line for line in map(str.strip, text.splitlines())
            if len(line) >= 16 and not line.startswith('#')}
