"""Give a tree today's patch, an earlier one or none."""

import pathlib

from neutron_segdel.patch import applier
from neutron_segdel.patch import inspection
from neutron_segdel.patch import series
from neutron_segdel.patch import states

# "format-N" is a range's Nth line in the archive's log.
ALL = (states.PATCHED, states.STOCK, 'format-2', 'format-4')


def write(root: pathlib.Path, text: str) -> None:
    if text in states.MADE:
        applier.set_state(root, text)
        return
    found = inspection.Inspection(root)
    known = {commit.digest: commit for commit in series.known()}
    commits = [known[digest] for digest in series.history(found.range.name)[
        int(text.removeprefix('format-')) - 1]]
    applier.save(found, applier.Plan(found.stock, commits, found.stock.apply(
        file for commit in commits for file in commit.diffs
        if found.stock.ships(file.path))))
