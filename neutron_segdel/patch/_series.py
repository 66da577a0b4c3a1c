"""Today's series for each family, and every series that a release shipped."""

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
    """FAMILY.diff, then any FAMILY.2.diff and so on."""
    return Series(family, (*folder.glob(f'{family}.diff'),
                           *sorted(folder.glob(f'{family}.*.diff'))))


def known() -> List[Series]:
    """Today's first. A released text is never edited or removed."""
    found = (of_family(family, folder)
             for folder in (FOLDER, *sorted(FOLDER.glob('released-*')))
             for family in (*families.FAMILIES, families.UNFIX))
    return [series for series in found if series.paths]


def by_file() -> Dict[str, List[diff.FileDiff]]:
    """All that any of them does to each file, the longest change first."""
    changes: Dict[str, List[diff.FileDiff]] = {}
    files = (file for series in known() for path in series.paths
             for file in load(path))
    for file in sorted(files, key=lambda file: -len(file.hunks)):
        changes.setdefault(file.path, []).append(file)
    return changes
