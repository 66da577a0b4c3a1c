"""Move a Neutron tree to a state: undo, add what is wanted, check, write."""

from typing import List
from typing import NamedTuple
from typing import Sequence

from neutron_segdel.console import errors
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import disk
from neutron_segdel.patch.tree import files
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks


class Plan(NamedTuple):
    # The tree without the topics that are to be replaced.
    base: files.Tree
    commits: List[series.Commit]
    result: inspection.Inspection


class Blocked(Exception):
    """Raised with the inspection, state and topics that have obstacles."""


def plan(found: inspection.Inspection, state: str,
         only: Sequence[str] = ()) -> Plan:
    """Plan and check a change. With ``only``, other topics are left alone."""
    wanted = _plan_state(found, state, only)
    after = wanted.result
    # Without upstream's fix, stock is as unfixed as a tree can be.
    is_stock = state == states.UNFIXED and not found.upstream_fix
    has = {after.topics[name].state for name in only} or {after.state}
    if has != {states.STOCK if is_stock else state}:
        raise _refusal(found, f'it would not read as {state}')
    if _plan_state(after, state, only).result.tree.changes_from(after.tree):
        raise _refusal(found, 'a second run would change it again')
    return wanted


def _plan_state(found: inspection.Inspection, state: str,
                only: Sequence[str]) -> Plan:
    for name in only:
        if not series.queued(found.range, name):
            raise errors.SegdelError(
                f'{found.root} is Neutron {found.range.name}, which does not '
                f'have the faults that the topic {name} mends. Nothing was '
                f'changed. Leave "--only {name}" out')
    names = [name for name in found.topics if name in only or not only]
    if found.obstacles(state, names):
        raise Blocked(found, state, names)
    commits = []
    if state == states.PATCHED:
        commits = [commit for name in names
                   for commit in found.topics[name].commits]
    elif state == states.UNFIXED and found.upstream_fix:
        commits = [series.load(series.UNFIX)]
    return plan_commits(found, found.without(*names) if only else found.stock,
                        commits)


def plan_commits(found: inspection.Inspection, base: files.Tree,
                 commits: List[series.Commit]) -> Plan:
    """Put them on ``base``, if "revert" would then give the same tree."""
    if found.conflicts:
        raise Blocked(found, states.PATCHED, ())
    try:
        commits = found.fitted(commits, base)
    except diff.Mismatch as mismatch:
        raise _refusal(found, f'it does not fit {mismatch}') from None
    after = inspection.Inspection(
        base.apply(file for commit in commits for file in commit.diffs))
    lost = {*after.stock.changes_from(found.stock),
            *(after.edited - found.edited)}
    if lost:
        raise _refusal(found, f'"revert" would not restore {min(lost)}')
    if after.range != found.range:
        raise _refusal(found, 'it would be taken for another release')
    return Plan(base, commits, after)


def _refusal(found: inspection.Inspection, why: str) -> errors.SegdelError:
    return errors.SegdelError(
        f'cannot patch {found.root}: {why}. Nothing was changed. "revert" '
        'any earlier version of the patch, and restore the files that were '
        'edited from git or their package')


def save(before: files.Tree, after: files.Tree) -> None:
    """Write the difference, and read it back. The caller holds the lock."""
    disk.replace(before.root, after.changes_from(before), around=after.files,
                 model=before.root / marks.GUARD_FILE)
    changed = after.changes_from(files.Tree(before.root))
    if changed:
        raise errors.SegdelError(
            f'another program has changed {before.root / min(changed)} '
            'meanwhile; let it finish, and run this again')
