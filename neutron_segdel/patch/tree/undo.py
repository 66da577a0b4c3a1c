"""Take a topic out of a tree, whichever version of it the tree has.

This goes file by file, since a package manager may have restored only some,
and a killed run may have written only some.
"""

import contextlib
import functools
from typing import Dict
from typing import FrozenSet
from typing import List
from typing import Optional
from typing import Set
from typing import Tuple

from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import files

Diffs = Tuple[diff.FileDiff, ...]


class Undoer:
    """Undoes one topic, apart from the commits named in ``upstream``."""

    def __init__(self, topic: str, own: ranges.Range,
                 upstream: FrozenSet[str]) -> None:
        known = _without_upstream(topic, upstream)
        # Every series ever released: the tree's own, and the newest, first.
        self._series: List[List[series.Commit]] = []
        self._own: Set[diff.FileDiff] = set()
        # By file, what each of those series does to it.
        self._chains: Dict[str, Dict[Diffs, None]] = {}
        for name in dict.fromkeys([topics.UNFIX, own.name, *ranges.BY_NAME]):
            for logged in reversed(archive.history(name)):
                commits = [known[each] for each in logged if each in known]
                self._series.append(commits)
                diffs = [file for commit in commits for file in commit.diffs]
                if name in (topics.UNFIX, own.name):
                    self._own.update(diffs)
                # Another release may never have had what a diff only removes.
                diffs = [f for f in diffs if f in self._own or _added_lines(f)]
                for path in {file.path for file in diffs}:
                    chain = tuple(file for file in diffs if file.path == path)
                    self._chains.setdefault(path, {})[chain] = None

    def take_off(self, tree: files.Tree) -> files.Tree:
        return tree.with_files({path: _undo_file(tree.read(path), (*chains,))
                                for path, chains in self._chains.items()})

    def edited(self, tree: files.Tree) -> List[str]:
        """Return the files in which the topic's own lines were edited."""
        base = self.take_off(tree)
        edited = {file.path for file in self._own if shows_in(base, file)}
        # A file that we added outlives the release that it was for.
        undone = list(filter(base.read, base.changes_from(tree)))

        def came_off(commits: List[series.Commit]) -> Set[diff.FileDiff]:
            code = [file for commit in commits for file in commit.code]
            results = {path: _unwind(tree.read(path), tuple(
                f for f in code if f.path == path)) for path in undone}
            return {file for path, (text, taken) in results.items()
                    for file in taken if text == base.read(path)}

        # Prove the undoing: a commit that came off must go on again, whole.
        used = max(self._series, key=lambda commits: len(
            {file.path for file in came_off(commits)}))
        taken, again = came_off(used), base
        for commit in used:
            for file in commit.code:
                try:
                    again = again.apply([file])
                except diff.Mismatch:
                    if taken.intersection(commit.code):
                        edited.add(file.path)
        return sorted(edited)


of = functools.lru_cache(maxsize=None)(Undoer)


@functools.lru_cache(maxsize=512)
def _undo_file(text: Optional[str],
               chains: Tuple[Diffs, ...]) -> Optional[str]:
    """Unwind each series from a text; keep the one with the least of ours."""
    ours = set().union(*map(_added_lines, set().union(*chains)))
    best = min((_unwind(text, chain)[0] for chain in chains), key=lambda each:
               (len(ours & _lines(each or '')), each == text))
    # It may have commits of several versions, or one of them twice.
    is_shorter = len(best or '') < len(text or '')
    return _undo_file(best, chains) if is_shorter else best


@functools.lru_cache(maxsize=2048)
def _unwind(text: Optional[str], chain: Diffs) -> Tuple[Optional[str], Diffs]:
    """Take off whatever comes off cleanly. Also return those diffs."""
    taken: Diffs = ()
    for file in reversed(chain):
        with contextlib.suppress(diff.Mismatch):
            text, taken = file.revert(text or ''), (*taken, file)
    return text, taken


def shows_in(tree: files.Tree, file: diff.FileDiff) -> bool:
    """Whether the tree has at least half of the lines that the diff adds."""
    return _shares_half(_added_lines(file), _lines(tree.read(file.path) or ''))


def adds_others(before: files.Tree, after: files.Tree, path: str,
                diffs: List[diff.FileDiff]) -> bool:
    """Whether the file has gained lines that none of the diffs adds."""
    return bool(_lines(after.read(path) or '').difference(
        _lines(before.read(path) or ''), *map(_added_lines, diffs)))


def _without_upstream(topic: str,
                      upstream: FrozenSet[str]) -> Dict[str, series.Commit]:
    commits = [each for each in archive.known().values()
               if each.topic == topic]
    theirs = [file for commit in commits if commit.name in upstream
              for file in commit.diffs]
    today = {commit.name for each in ranges.ALL
             for commit in series.queued(each)}

    def holds_theirs(file: diff.FileDiff) -> bool:
        """Tell whether an old diff has the lines of a merged commit."""
        return any(each.path == file.path and (
            each.is_new and file.is_new or not _added_lines(file) or
            _shares_half(_added_lines(file), _added_lines(each)))
            for each in theirs)

    return {commit.digest: commit._replace(diffs=tuple(
        file for file in commit.diffs
        if commit.name in today or not holds_theirs(file)))
        for commit in commits if commit.name not in upstream}


def _shares_half(own: Set[str], lines: Set[str]) -> bool:
    return bool(own) and len(own & lines) * 2 >= len(own)


@functools.lru_cache(maxsize=None)
def _added_lines(file: diff.FileDiff) -> Set[str]:
    return _lines(''.join(hunk.new for hunk in file.hunks)) - _lines(
        ''.join(hunk.old for hunk in file.hunks))


@functools.lru_cache(maxsize=2048)
def _lines(text: str) -> Set[str]:
    """Return the long lines, without indentation and trailing comments."""
    return {line.partition(' #')[0].rstrip() for line in
            map(str.strip, text.splitlines()) if len(line) >= 16}
