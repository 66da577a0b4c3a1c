"""Move a Neutron tree to a state: undo, add what is wanted, and write."""

import pathlib
from typing import List
from typing import NamedTuple
from typing import Sequence

from neutron_segdel.console import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import disk
from neutron_segdel.patch import guard
from neutron_segdel.patch import inspection
from neutron_segdel.patch import report
from neutron_segdel.patch import series
from neutron_segdel.patch import states
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees


class Plan(NamedTuple):
    # The tree without the topics that are to be replaced.
    base: trees.Tree
    commits: List[series.Commit]
    result: trees.Tree


def set_state(root: pathlib.Path, state: str,
              only: Sequence[str] = ()) -> None:
    with disk.locked(root):
        found = inspection.Inspection(root)
        save(found, plan(found, state, only))


def plan(found: inspection.Inspection, state: str,
         only: Sequence[str] = ()) -> Plan:
    """With ``only``, the other topics stay as they are."""
    for name in only:
        if not series.queued(found.range, name):
            raise errors.SegdelError(
                f'the topic {name} is not for {found.disk.root}, whose '
                f'release ({found.range.name}) does not have its faults. '
                f'Nothing was changed. Leave "--only {name}" out')
    names = [name for name in found.topics if name in only or not only]
    base = (found.without(*names, *[topics.UNFIX] * (topics.DELETE in only))
            if only else found.stock)
    obstacles = report.obstacles(found, names, state == states.PATCHED)
    if state == states.UNFIXED and found.upstream_fix is None:
        obstacles = [f'{guard.FILE} has the guard of no release from 14 on.']
    if obstacles:
        raise errors.SegdelError('\n'.join([
            f'cannot make {found.disk.root} {state}. Nothing was changed.',
            *obstacles]))

    commits = []
    if state == states.PATCHED:
        commits = [commit for name in names
                   for commit in found.topics[name].commits]
    elif state == states.UNFIXED and found.upstream_fix:
        commits = [series.load(series.UNFIX)]
    try:
        return Plan(base, commits, base.apply(
            file for commit in commits for file in commit.diffs))
    except diff.Mismatch as mismatch:
        raise errors.SegdelError(
            f'what {base.root} has of another topic is in the way, at '
            f'{mismatch}. Nothing was changed. Revert it first') from None


def save(found: inspection.Inspection, wanted: Plan) -> inspection.Inspection:
    """Return what the tree is afterwards. The caller holds its lock."""
    root = found.disk.root
    disk.replace(root, wanted.result.changes_from(found.disk),
                 around=wanted.result.files, model=root / guard.FILE)
    after = inspection.Inspection(root)
    changed = wanted.result.changes_from(after.disk)
    if changed:
        raise errors.SegdelError(
            f'another program has changed {root / min(changed)} meanwhile; '
            'let it finish, and run this again')
    return after
