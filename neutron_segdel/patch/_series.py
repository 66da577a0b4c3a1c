"""Today's series for each family, and every series that a release shipped."""

import contextlib
import functools
import pathlib
from typing import Dict
from typing import List
from typing import NamedTuple
from typing import Tuple

from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

FOLDER = families.diff_path('').parent


class Series(NamedTuple):
    family: str
    # Each stands alone as an upstream change.
    paths: Tuple[pathlib.Path, ...]

    def apply(self, tree: trees.Tree) -> trees.Tree:
        for path in self.paths:
            tree = tree.apply(load(path))
        return tree


@functools.lru_cache(maxsize=None)
def load(path: pathlib.Path) -> List[diff.FileDiff]:
    return diff.parse(path.read_text(encoding='utf-8'))


def of_family(family: str, folder: pathlib.Path = FOLDER) -> Series:
    """Only its first diff, which the family's name stands for."""
    return Series(family, tuple(folder.glob(f'{family}.diff')))


def with_routed_dhcp(series: Series, stock: trees.Tree) -> Series:
    """Add the second diff from the same folder, if one is needed and fits."""
    if series.family == families.UNFIX:
        return series
    for name in families._routed_dhcp_candidates(stock.read):
        for path in series.paths[0].parent.glob(f'{name}.diff'):
            with contextlib.suppress(diff.Mismatch):
                stock.apply(load(path))
                return series._replace(paths=(*series.paths, path))
    return series


def _folders() -> List[pathlib.Path]:
    """Today's first. A released text is never edited or removed."""
    return [FOLDER, *sorted(FOLDER.glob('released-*'))]


def known() -> List[Series]:
    found = (of_family(family, folder) for folder in _folders()
             for family in (*families.FAMILIES, families.UNFIX))
    return [series for series in found if series.paths]


def by_file() -> Dict[str, List[diff.FileDiff]]:
    """All that any of them does to each file, the longest change first."""
    changes: Dict[str, List[diff.FileDiff]] = {}
    files = (file for folder in _folders()
             for path in sorted(folder.glob('*.diff')) for file in load(path))
    for file in sorted(files, key=lambda file: -len(file.hunks)):
        changes.setdefault(file.path, []).append(file)
    return changes
