"""Move a Neutron tree between its three states.

The state is read from the code alone, so a tree that ``patch -p1`` or an
installer has changed is understood too.
"""

import contextlib
import pathlib
from typing import NamedTuple
from typing import Optional
from typing import Tuple

from neutron_segdel import errors
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

STOCK = 'stock'
PATCHED = 'patched'
UNFIXED = 'unfixed'
STATES = (UNFIXED, STOCK, PATCHED)


class Status(NamedTuple):
    state: str
    family: str
    upstream_fix: bool


def status(directory: pathlib.Path) -> Status:
    return _inspect(directory)[0]


def set_state(directory: pathlib.Path, state: str) -> bool:
    """Put the tree in ``state``. Return whether that changed a file."""
    found, tree = _inspect(directory)
    if state == PATCHED:
        tree = tree.apply(families.load(found.family))
    elif state == UNFIXED and found.upstream_fix:
        tree = tree.apply(families.load(families.UNFIX))
    return tree.save()


def _inspect(directory: pathlib.Path) -> Tuple[Status, trees.Tree]:
    """Return the tree's status, and the stock tree that it was made from."""
    root = _find_root(directory)
    ours, stock = _undo_our_diff(trees.Tree(root))
    # A reinstall or "git reset" restores edited files and keeps added ones.
    for name in families.FAMILIES:
        stock = stock.without_files_added_by(families.load(name))

    fixed = families.has_upstream_fix(stock.read(families.GUARD_FILE) or '')
    if fixed is None:
        raise _refusal(root, families.GUARD_FILE)
    fitting = _fitting_family(stock)
    if ours in families.FAMILIES:
        return Status(PATCHED, ours, fixed), stock
    return Status(UNFIXED if ours else STOCK, fitting, fixed), stock


def _find_root(directory: pathlib.Path) -> pathlib.Path:
    directory = directory.absolute()
    for root in (directory, directory.parent):
        if (root / 'neutron' in (directory, directory / 'neutron') and
                trees.Tree(root).read(families.GUARD_FILE) is not None):
            return root
    raise errors.SegdelError(
        f'{directory} has no {families.GUARD_FILE}; name a Neutron checkout '
        'or the site-packages that Neutron is installed in')


def _undo_our_diff(tree: trees.Tree) -> Tuple[Optional[str], trees.Tree]:
    for name in (*families.FAMILIES, families.UNFIX):
        with contextlib.suppress(diff.Mismatch):
            return name, tree.revert(families.load(name))
    return None, tree


def _fitting_family(stock: trees.Tree) -> str:
    for name in families.candidates(stock.read(families.SLAAC_FILE) or ''):
        try:
            stock.apply(families.load(name))
        except diff.Mismatch as mismatch:
            path = str(mismatch)
        else:
            return name
    raise _refusal(stock.root, path)


def _refusal(root: pathlib.Path, path: str) -> errors.SegdelError:
    return errors.SegdelError(
        f'the patch does not fit {root}, first in {path}: this Neutron was '
        'edited by hand, is older than 14.0.0 or is newer than the patch. '
        'Nothing was changed. Restore the tree from git or its package, or '
        f'port a diff from {families.diff_path("").parent}')
