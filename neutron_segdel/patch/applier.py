"""Move a Neutron tree between its three states.

The state is read from the code alone, so a tree that ``patch -p1`` or an
installer has changed is understood too.
"""

import pathlib
from typing import List
from typing import NamedTuple
from typing import Sequence

from neutron_segdel import errors
from neutron_segdel import states
from neutron_segdel.patch import inspection
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees
from neutron_segdel.patch import undo

STOCK = states.STOCK
PATCHED = states.PATCHED
UNFIXED = states.UNFIXED
PARTIAL = states.PARTIAL
STATES = states.MADE


class Status(NamedTuple):
    state: str
    family: str
    upstream_fix: bool


class Plan(NamedTuple):
    # The tree without the topics that are to be replaced.
    base: trees.Tree
    texts: List[series.Series]

    def result(self) -> trees.Tree:
        tree = self.base
        for text in self.texts:
            tree = text.apply(tree)
        return tree


def status(directory: pathlib.Path) -> Status:
    return status_of(inspection.inspect(directory))


def set_state(directory: pathlib.Path, state: str) -> bool:
    """Put the tree in ``state``. Return whether that changed a file."""
    return plan(inspection.inspect(directory), state).result().save()


def status_of(found: inspection.Inspection) -> Status:
    return Status(found.state, found.family, found.upstream_fix)


def plan(found: inspection.Inspection, state: str,
         only: Sequence[str] = ()) -> Plan:
    """With ``only``, the other topics stay as they are."""
    names = [name for name in topics.ALL if name in only or not only]
    base = found.disk
    if topics.DELETE in names:
        base = undo.without_unfix(base)
    for name in names:
        base = undo.without_topic(base, name)

    if state == STOCK:
        return Plan(base, [])
    for name in only or [topics.DELETE]:
        _require(found, name)
    if state == UNFIXED:
        return Plan(base, [series.UNFIX] if found.upstream_fix else [])
    return Plan(base, [topic.fitting for name, topic in found.topics.items()
                       if name in names and topic.fitting])


def _require(found: inspection.Inspection, name: str) -> None:
    if name not in found.topics:
        raise errors.SegdelError(
            f'the topic {name} is not for {found.disk.root}, whose release '
            f'({found.range.name}) does not have its faults. Nothing was '
            f'changed. Leave "--only {name}" out')
    if found.topics[name].misfit:
        raise inspection.refusal(found.disk, f'the topic {name}',
                                 found.topics[name].misfit)
