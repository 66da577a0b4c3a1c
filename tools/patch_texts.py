"""Give a tree today's patch, an earlier one, some of either, or none."""

import itertools
import pathlib

from neutron_segdel.console import errors
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import applier
from neutron_segdel.patch.tree import inspection

# "format-N" is a range's Nth line in the archive's log.
ALL = (states.PATCHED, states.STOCK, 'format-2', 'format-4', 'format-6')


def write(root: pathlib.Path, text: str) -> None:
    """Patch a tree with one of ALL, or with "patched:NAME,NAME"."""
    found = inspection.of(root)
    if text in states.MADE:
        result = applier.plan(found, text).result.tree
    else:
        result = found.stock.apply(
            file for commit in commits(found.range, text)
            for file in commit.diffs if found.stock.ships(file.path))
    applier.save(found.tree, result)


def commits(of: ranges.Range, text: str) -> list[series.Commit]:
    """Return a text's commits. Named ones come with those that they need."""
    version, _, names = text.partition(':')
    whole = series.queued(of) if version == states.PATCHED else []
    if version.startswith('format-'):
        whole = [archive.known()[digest] for digest in archive.history(
            of.name)[int(version.removeprefix('format-')) - 1]]
    if not names:
        return whole
    if unknown := set(names.split(',')) - {commit.name for commit in whole}:
        raise errors.SegdelError(
            f'{version} has no commit {min(unknown)} in the range {of.name}; '
            '"segdel patch list" names those of today')
    return series.with_needs(whole, names.split(','))


def every_set(of: ranges.Range, topic: str) -> list[str]:
    """Return a text for each set that "export --commit" gives of a topic."""
    queued = series.queued(of, topic)
    texts: dict[tuple[series.Commit, ...], str] = {}
    for size in range(1, len(queued) + 1):
        for names in itertools.combinations(
                [commit.name for commit in queued], size):
            texts.setdefault(tuple(series.with_needs(queued, names)),
                             f'{states.PATCHED}:{",".join(names)}')
    return list(texts.values())
