"""Work out, from its code alone, what has been done to a Neutron tree."""

import contextlib
import pathlib
from typing import Collection
from typing import Dict
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Tuple

from neutron_segdel.console import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import guard
from neutron_segdel.patch import ranges
from neutron_segdel.patch import retired
from neutron_segdel.patch import series
from neutron_segdel.patch import states
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees
from neutron_segdel.patch import undo

# Where a virtualenv, an image or an unpacked package keeps its modules.
NESTED = ('lib/python*/*-packages', 'usr/lib/python*/*-packages',
          'usr/local/lib/python*/*-packages')


class Topic(NamedTuple):
    state: str
    # What "apply" gives it, without the tests and notes that do not fit.
    commits: List[series.Commit]
    misfit: Optional[diff.Mismatch]
    edited: List[str]


class Inspection:
    def __init__(self, root: pathlib.Path) -> None:
        self.disk = trees.Tree(root)
        self.retired = retired.names_in(self.disk)
        self._ranges = ranges.candidates(self.disk)
        self.range = best_fit(self._ranges, self.without(*topics.ALL),
                              self.retired)
        # Two ranges' commits may write the same lines over different ones.
        self._ranges.sort(key=lambda each: each != self.range)
        self.stock = self.without(topics.UNFIX, *topics.ALL)
        # None if its guard is not one that was released.
        self.upstream_fix = (
            guard.COMMIT in self.retired or
            guard.has_upstream_fix(self.stock.read(guard.FILE) or ''))
        found = {name: self._topic(name) for name in topics.ALL}
        # Those that its release needs, and any other that it has.
        self.topics = {name: topic for name, topic in found.items()
                       if topic.commits or topic.state != states.STOCK}
        self.state = self._state()

    def without(self, *names: str) -> trees.Tree:
        tree = self.disk
        for name in names:
            tree = self._take_off(name, tree).tree
        return tree

    def commits_had(self) -> Dict[str, str]:
        """By name: "yes", "no", "changed" or "upstream"."""
        had, tree = dict.fromkeys(self.retired, 'upstream'), self.disk
        for commit in reversed([commit for topic in self.topics.values()
                                for commit in topic.commits]):
            code = [file for file in commit.diffs
                    if not trees.is_optional(file.path)]
            try:
                tree = tree.with_files({
                    file.path: file.revert(tree.read(file.path) or '')
                    for file in code})
                had[commit.name] = 'yes'
            except diff.Mismatch:
                shows = any(undo.shows_in(tree, file) for file in code)
                had[commit.name] = 'changed' if shows else 'no'
        return had

    def _take_off(self, name: str, tree: trees.Tree) -> undo.Undone:
        return undo.take_off(
            tree, undo.every_series(name, tuple(self._ranges), self.retired))

    def _state(self) -> str:
        found = {topic.state for topic in self.topics.values()}
        if found == {states.STOCK}:
            is_unfixed = self.without(topics.UNFIX).changes_from(self.disk)
            return states.UNFIXED if is_unfixed else states.STOCK
        if states.OUTDATED in found:
            return states.OUTDATED
        return states.PATCHED if found <= {states.PATCHED} else states.PARTIAL

    def _topic(self, name: str) -> Topic:
        commits, misfit = self._fit(name)
        diffs = [file for commit in commits for file in commit.diffs]
        base, edited = self._take_off(name, self.disk)
        with_ours = base
        with contextlib.suppress(diff.Mismatch):
            with_ours = base.apply(diffs)

        if not all(map(trees.is_optional, edited)):
            state = states.PARTIAL
        # A reinstall or "git stash" restores edited files, and keeps new ones.
        elif not any(_code_changes(self.disk, base).values()):
            state = states.STOCK
        elif not misfit and not _code_changes(self.disk, with_ours):
            state = states.PATCHED
        elif _code_changes(base, undo.take_off(self.disk, [diffs]).tree):
            state = states.OUTDATED
        else:
            state = states.PARTIAL
        return Topic(state, commits, misfit, edited)

    def _fit(self, name: str
             ) -> Tuple[List[series.Commit], Optional[diff.Mismatch]]:
        own = _wanted(self.range, self.retired, name)
        choices = [own]
        if name == topics.DELETE:
            if self.upstream_fix is None:
                return own, guard.UNKNOWN
            if ranges.ALL.index(self.range) > ranges.ALL.index(
                    ranges.FALLBACK):
                choices.append(_with_older_guard(own))
        misfits = []
        for commits in choices:
            try:
                return fitted(commits, self.stock), None
            except diff.Mismatch as mismatch:
                misfits.append(mismatch)
        return own, misfits[0]


def _code_changes(before: trees.Tree, after: trees.Tree) -> trees.Texts:
    return {path: text for path, text in after.changes_from(before).items()
            if not trees.is_optional(path)}


def _wanted(of: ranges.Range, upstream: Collection[str],
            *only: str) -> List[series.Commit]:
    return [commit for commit in series.queued(of, *only)
            if commit.name not in upstream]


def _with_older_guard(own: List[series.Commit]) -> List[series.Commit]:
    """The commits that build on the guard's must be of the same range."""
    older = {commit.name: commit for commit in series.queued(ranges.FALLBACK)}
    return [older[commit.name]
            if series.with_needs(own, [commit.name])[0].name == guard.COMMIT
            else commit for commit in own]


def fitted(commits: List[series.Commit],
           tree: trees.Tree) -> List[series.Commit]:
    """Raise Mismatch only for code that Neutron runs."""
    left_out = set()
    for commit in commits:
        for file in commit.diffs:
            try:
                tree = tree.apply([file])
            except diff.Mismatch as mismatch:
                if not trees.is_optional(file.path):
                    mismatch.args = (f'{mismatch} of {commit.name}',)
                    raise
                left_out.add(file.path)
    return [commit._replace(diffs=tuple(
        file for file in commit.diffs
        if file.path not in left_out and tree.ships(file.path)))
        for commit in commits]


def best_fit(among: List[ranges.Range], stock: trees.Tree,
             upstream: Collection[str] = ()) -> ranges.Range:
    return min(among, key=lambda each: _count_misfits(_wanted(each, upstream),
                                                      stock))


def _count_misfits(commits: List[series.Commit], tree: trees.Tree) -> int:
    count = 0
    for file in (file for commit in commits for file in commit.diffs
                 if not trees.is_optional(file.path)):
        for hunk in file.hunks:
            try:
                tree = tree.apply([file._replace(hunks=(hunk,))])
            except diff.Mismatch:
                count += 1
    return count


def find_root(directory: pathlib.Path) -> pathlib.Path:
    """The folder that holds the package ``neutron``, or what we left of it."""
    paths = {guard.FILE, *(file.path for commit in series.known()
                           for file in commit.diffs
                           if file.is_new and file.path.endswith('.py'))}

    def has_neutron(root: pathlib.Path) -> bool:
        return any(map(trees.Tree(root).read, sorted(paths)))

    directory = directory.absolute()
    if has_neutron(directory):
        return directory
    if directory.name == 'neutron' and has_neutron(directory.parent):
        return directory.parent
    roots = sorted({root.resolve() for pattern in NESTED
                    for root in directory.glob(pattern) if has_neutron(root)})
    if len(roots) > 1:
        raise errors.SegdelError(
            f'{directory} has more than one Neutron; name one of '
            f'{", ".join(map(str, roots))}')
    if not roots:
        raise errors.SegdelError(
            f'{directory} has no {guard.FILE}; name a Neutron checkout or the '
            'site-packages that Neutron is installed in')
    return roots[0]
