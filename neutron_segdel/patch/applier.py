"""Move a Neutron tree between its three states.

The state is read from the code alone, so a tree that ``patch -p1`` or an
installer has changed is understood too.
"""

import pathlib
from typing import NamedTuple

from neutron_segdel import _states
from neutron_segdel.patch import _inspection
from neutron_segdel.patch import _series
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

STOCK = _states.STOCK
PATCHED = _states.PATCHED
UNFIXED = _states.UNFIXED
PARTIAL = _states.PARTIAL
STATES = _states.MADE


class Status(NamedTuple):
    state: str
    family: str
    upstream_fix: bool


def status(directory: pathlib.Path) -> Status:
    return _status(_inspection.inspect(directory))


def set_state(directory: pathlib.Path, state: str) -> bool:
    """Put the tree in ``state``. Return whether that changed a file."""
    return _in_state(_inspection.inspect(directory), state).save()


def _status(found: _inspection.Inspection) -> Status:
    if not found.is_changed:
        state = STOCK
    elif not found.whole:
        state = PARTIAL
    elif found.whole.family == families.UNFIX:
        state = UNFIXED
    else:
        return Status(PATCHED, found.whole.family, found.upstream_fix)
    return Status(state, found.fitting.family, found.upstream_fix)


def _in_state(found: _inspection.Inspection, state: str) -> trees.Tree:
    if state == PATCHED:
        return found.fitting.apply(found.stock)
    if state == UNFIXED and found.upstream_fix:
        return _series.of_family(families.UNFIX).apply(found.stock)
    return found.stock
