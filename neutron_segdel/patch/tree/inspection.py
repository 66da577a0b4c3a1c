"""Work out, from its code alone, what has been done to a Neutron tree."""

import contextlib
import pathlib
import re
from typing import Dict
from typing import Iterable
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Tuple

from neutron_segdel.patch import states
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import files
from neutron_segdel.patch.tree import marks
from neutron_segdel.patch.tree import undo

_CONFLICT = re.compile('\n(<<<<<<<|>>>>>>>) ')


class Topic(NamedTuple):
    state: str
    # What "apply" gives it, without the tests and notes that do not fit.
    commits: List[series.Commit]
    misfit: Optional[diff.Mismatch]
    edited: List[str]


class Inspection:
    def __init__(self, tree: files.Tree) -> None:
        self.tree, self.root = tree, tree.root
        self.upstream = marks.merged_upstream(tree)
        # A first guess will do for undoing, but a commit may remove a mark.
        self.range = marks.range_of(tree)
        self.range = marks.range_of(self.without(*topics.ALL))
        self.stock = self.without(*topics.ALL)
        self.conflicts = {path for path in self.stock.files
                          if _CONFLICT.search('\n' + (tree.read(path) or ''))}
        # None if its guard is not one that was released.
        self.upstream_fix = (marks.GUARD_COMMIT in self.upstream or
                             marks.has_upstream_fix(self.stock))
        edited = {name: self._undoer(name).edited(tree) for name in topics.ALL}
        self.edited = set().union(*edited.values())
        # By a commit's name: "yes", "no", "changed" or "upstream".
        self.has = dict.fromkeys(self.upstream, 'upstream')
        # Those that its release needs, and any other that it has.
        self.topics: Dict[str, Topic] = {}
        for name in topics.ALL:
            self._add_topic(name, edited[name])
        self.state = self._state()

    def without(self, *names: str) -> files.Tree:
        """Return the tree with those topics undone; "delete" takes "unfix"."""
        tree = self.tree
        for name in (topics.UNFIX, *names):
            if name in names or topics.DELETE in names:
                tree = self._undoer(name).take_off(tree)
        return tree

    def obstacles(self, state: str,
                  names: Iterable[str]) -> List[Tuple[str, str]]:
        """List each topic and file that keeps those topics from that state."""
        found = [('', path) for path in sorted(self.conflicts)]
        for name in () if found else names:
            _, _, misfit, edited = self.topics[name]
            paths = [path for path in edited
                     if state != states.PATCHED or not diff.is_optional(path)]
            if misfit and (state == states.PATCHED or state == states.UNFIXED
                           and misfit is marks.UNKNOWN_GUARD):
                paths = paths or [misfit.path]
            found += [(name, path) for path in paths]
        return found

    def fitted(self, commits: List[series.Commit],
               tree: files.Tree) -> List[series.Commit]:
        """Leave out tests and notes that do not fit. For code, raise."""
        if self.upstream_fix is None and any(
                commit.name == marks.GUARD_COMMIT for commit in commits):
            raise marks.UNKNOWN_GUARD
        left_out = set(filter(diff.is_optional, self.edited))
        for commit in commits:
            for file in commit.diffs:
                try:
                    tree = tree.apply([file])
                except diff.Mismatch as mismatch:
                    if not diff.is_optional(file.path):
                        mismatch.args = (f'{mismatch} of {commit.name}',)
                        raise
                    left_out.add(file.path)
        return [commit._replace(diffs=tuple(
            file for file in commit.diffs
            if file.path not in left_out and tree.ships(file.path)))
            for commit in commits]

    def _undoer(self, name: str) -> undo.Undoer:
        return undo.of(name, self.range, self.upstream)

    def _state(self) -> str:
        found = {topic.state for topic in self.topics.values()}
        if found == {states.STOCK}:
            is_unfixed = self.without(topics.UNFIX).changes_from(self.tree)
            return states.UNFIXED if is_unfixed else states.STOCK
        if states.OUTDATED in found and not self.conflicts:
            return states.OUTDATED
        return states.PATCHED if found == {states.PATCHED} else states.PARTIAL

    def _add_topic(self, name: str, edited: List[str]) -> None:
        base, misfit = self._undoer(name).take_off(self.tree), None
        commits = [commit for commit in series.queued(self.range, name)
                   if commit.name not in self.upstream]
        try:
            commits = self.fitted(commits, self.stock)
        except diff.Mismatch as mismatch:
            misfit = mismatch
        code = [file for commit in commits for file in commit.code]
        rest, taken = self.tree, set()
        for file in reversed(code):
            with contextlib.suppress(diff.Mismatch):
                rest = rest.with_files(
                    {file.path: file.revert(rest.read(file.path) or '')})
                taken.add(file)
        if not all(map(diff.is_optional, edited)) or (
                self.conflicts.intersection(base.files)):
            state = states.PARTIAL
        # A reinstall or "git stash" restores edited files, and keeps new ones.
        elif not any(map(base.read, _code_changes(base, self.tree))):
            state = states.STOCK
        # An earlier diff of the same lines may fit where an edit stops ours.
        elif any(not misfit or undo.adds_others(base, rest, path, code)
                 for path in _code_changes(base, rest)):
            state = states.OUTDATED
        else:
            state = states.PATCHED if taken == {*code} else states.PARTIAL
        if commits or state != states.STOCK:
            self.topics[name] = Topic(state, commits, misfit, edited)
        for commit in commits:
            self.has[commit.name] = (
                'yes' if taken.issuperset(commit.code) else
                'changed' if any(file in taken or undo.shows_in(rest, file)
                                 for file in commit.code) else 'no')


def of(root: pathlib.Path) -> Inspection:
    return Inspection(files.Tree(root))


def _code_changes(before: files.Tree, after: files.Tree) -> List[str]:
    return [path for path in after.changes_from(before)
            if not diff.is_optional(path)]
