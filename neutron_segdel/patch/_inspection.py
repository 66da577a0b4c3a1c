"""Work out, from its code alone, what has been done to a Neutron tree."""

import contextlib
import pathlib
from typing import List
from typing import NamedTuple
from typing import Optional

from neutron_segdel import errors
from neutron_segdel.patch import _series
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

# Where a virtualenv, an image or an unpacked package keeps its modules.
NESTED = ('lib/python*/*-packages', 'usr/lib/python*/*-packages',
          'usr/local/lib/python*/*-packages')
# In a file that is back to stock, this is what is left of an edited hunk.
TRACES = ('safe_delete', 'per_segment.', 'is_dhcp_agent_device_id',
          'shares_namespace', 'def hand_over')


class Inspection(NamedTuple):
    stock: trees.Tree
    upstream_fix: bool
    # The series that "apply" would give it.
    fitting: _series.Series
    # Whether any of Neutron's own modules has a change of ours.
    is_changed: bool
    # The series that it has in whole, if that is one for its release.
    whole: Optional[_series.Series]

    @property
    def lacks_routed_dhcp(self) -> bool:
        """It needs the second diff, which does not fit its DHCP code."""
        return len(self.fitting.paths) == 1 and bool(
            families._routed_dhcp_candidates(self.stock.read))


def inspect(directory: pathlib.Path) -> Inspection:
    disk = trees.Tree(find_root(directory))
    try:
        stock = _undo(disk)
        fixed = families.has_upstream_fix(
            stock.read(families.GUARD_FILE) or '')
        if fixed is None:
            raise diff.Mismatch(families.GUARD_FILE)
        candidates = families.candidates(
            stock.read(families.SLAAC_FILE) or '',
            stock.read(families._VLAN_UPDATE_FILE) or '')
        fitting = _series.with_routed_dhcp(
            _first_that_fits(stock, candidates), stock)
    except diff.Mismatch as mismatch:
        raise errors.SegdelError(
            f'the patch does not fit {disk.root}, first in {mismatch}: this '
            'Neutron was edited by hand, is older than 14.0.0 or is newer '
            'than the patch. Nothing was changed. Restore that file from git '
            f'or its package, or port a diff from {_series.FOLDER}') from None

    # A reinstall or "git reset" restores edited files and keeps added ones.
    changed = any(stock.read(path) not in (None, disk.read(path))
                  for path in _required_files())
    return Inspection(stock, fixed, fitting, changed,
                      _whole_series(disk, stock, candidates))


def find_root(directory: pathlib.Path) -> pathlib.Path:
    """The folder that holds the package ``neutron``."""
    def has_neutron(root: pathlib.Path) -> bool:
        return trees.Tree(root).read(families.GUARD_FILE) is not None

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
            f'{directory} has no {families.GUARD_FILE}; name a Neutron '
            'checkout or the site-packages that Neutron is installed in')
    return roots[0]


def _required_files() -> List[str]:
    return [path for path in _series.by_file()
            if not path.startswith(trees.OPTIONAL_FOLDERS)]


def _undo(tree: trees.Tree) -> trees.Tree:
    """File by file, since a package manager may have restored only some."""
    stock = {}
    for path, changes in _series.by_file().items():
        text = tree.read(path)
        if text is not None and (not all(map(_only_removes, changes)) or
                                 _may_have_lost_lines(tree, path)):
            stock[path] = _undo_file(text, changes)
    return trees.Tree(tree.root, stock)


def _only_removes(change: diff.FileDiff) -> bool:
    return all(set(hunk.new.splitlines()) <= set(hunk.old.splitlines())
               for hunk in change.hunks)


def _may_have_lost_lines(tree: trees.Tree, path: str) -> bool:
    """By itself, such a file looks like a release's that never had them."""
    guard_file = tree.read(families.GUARD_FILE) or ''
    if not path.startswith(trees.OPTIONAL_FOLDERS):
        return families.has_upstream_fix(guard_file) is not False
    # Only the diff for upstream removes the old callback, or adds tests.
    return not families.GUARD.search(guard_file) or any(
        tree.read(other) is not None for other in _series.by_file()
        if other.endswith('safe_delete.py') and '/tests/' in other)


def _undo_file(text: str, changes: List[diff.FileDiff]) -> Optional[str]:
    path = changes[0].path
    if changes[0].is_new:
        if any(text == change.hunks[0].new for change in changes):
            return None
        if path.endswith('/__init__.py'):
            return text  # Neutron has come to have that package itself.
        raise diff.Mismatch(path)
    for change in changes:
        with contextlib.suppress(diff.Mismatch):
            text = change.reversed().apply(text)
    if any(trace in text for trace in TRACES):
        raise diff.Mismatch(path)
    return text


def _first_that_fits(stock: trees.Tree, names: List[str]) -> _series.Series:
    for name in names[:-1]:
        with contextlib.suppress(diff.Mismatch):
            _series.of_family(name).apply(stock)
            return _series.of_family(name)
    _series.of_family(names[-1]).apply(stock)
    return _series.of_family(names[-1])


def _whole_series(disk: trees.Tree, stock: trees.Tree,
                  candidates: List[str]) -> Optional[_series.Series]:
    for series in _series.known():
        # Before 15.0.x had a family of its own, it took Stein's diff.
        if series.family not in (*candidates, families.UNFIX) and not (
                series.family == 'stein' and candidates == ['early-train'] and
                series != _series.of_family('stein')):
            continue
        with contextlib.suppress(diff.Mismatch):
            series = _series.with_routed_dhcp(series, stock)
            tree = series.apply(stock)
            if all(tree.read(path) in (None, disk.read(path))
                   for path in _required_files()):
                return series
    return None
