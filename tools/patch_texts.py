"""Give a tree of Neutron 22 or later today's patch, an earlier one or none."""

import contextlib
import pathlib

from neutron_segdel import errors
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

ALL = (applier.PATCHED, applier.STOCK, 'format-2')


def write(root: pathlib.Path, text: str) -> None:
    if text in applier.STATES:
        applier.set_state(root, text)
        return
    applier.set_state(root, applier.STOCK)
    for topic in (topics.DELETE, topics.DHCP):
        _apply_released(trees.Tree(root), text.removeprefix('format-'), topic)


def _apply_released(tree: trees.Tree, number: str, topic: str) -> None:
    for text in series.released(topic):
        if str(text.format) == number and (
                topic == topics.DHCP or text.family == 'epoxy'):
            with contextlib.suppress(diff.Mismatch):
                text.fitted(tree).apply(tree).save()
                return
    raise errors.SegdelError(f'format {number} has no {topic} for {tree.root}')
