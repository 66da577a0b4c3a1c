"""Find Neutron in a folder, and tell from its code which one it is."""

import hashlib
import pathlib
import re
from typing import FrozenSet
from typing import Iterable
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.tree import files

RETIRED = 'retired.ini'
# The guard is the callback that refuses a segment's delete.
GUARD_FILE = 'neutron/plugins/ml2/db.py'
# The commit that replaces it.
GUARD_COMMIT = 'remove-dhcp-ports-after-the-checks'
UNKNOWN_GUARD = diff.Mismatch(GUARD_FILE,
                              'whose segment check is no released one')
_GUARD = re.compile(r'^def _prevent_segment_delete_with_port_bound\(.*?\n\n\n',
                    re.MULTILINE | re.DOTALL)
# A local change to it must not be dropped in silence. By the digest of each
# released guard: has it upstream's fix?
GUARDS = {
    'aec30012358495b2': False,  # 14.0.0 to 15.1.0, and 16.0.0
    '18890b912db3091b': True,  # 15.2.0 to 17, 19 and 20
    'a6034f81af521505': True,  # 18
    '015efcd1d4ab2024': True,  # 21
    '0c25229a75c2d607': True,  # 22 and later
}
# Where a virtualenv, an image or an unpacked package keeps its modules.
NESTED = ('lib/python*/*-packages', 'usr/lib/python*/*-packages',
          'usr/local/lib/python*/*-packages')
# Uninstalling Neutron leaves the modules that the patch added.
SIGNS = (GUARD_FILE, 'neutron/services/segments/safe_delete.py',
         'neutron/agent/dhcp/per_segment.py',
         'neutron/db/snapshot_isolation.py')


def find_root(directory: pathlib.Path) -> pathlib.Path:
    """Return the folder that holds the package ``neutron``."""
    directory = directory.absolute()
    if _has_neutron(directory):
        return directory
    if directory.name == 'neutron' and _has_neutron(directory.parent):
        return directory.parent
    roots = sorted({root.resolve() for pattern in NESTED for root in
                    filter(_has_neutron, directory.glob(pattern))})
    if len(roots) > 1:
        raise errors.SegdelError(
            f'{directory} has more than one Neutron; name one of '
            f'{", ".join(map(str, roots))}')
    if not roots:
        raise errors.SegdelError(
            f'{directory} has no {GUARD_FILE}; name a Neutron checkout '
            'or the site-packages that Neutron is installed in')
    return roots[0]


def _has_neutron(root: pathlib.Path) -> bool:
    return any(map(files.Tree(root).read, SIGNS))


def has_upstream_fix(tree: files.Tree) -> Optional[bool]:
    """Return None for a guard that no release from 14.0.0 on has."""
    guard = ''.join(_GUARD.findall(tree.read(GUARD_FILE) or ''))
    digest = hashlib.sha256(guard.encode('utf-8', 'surrogateescape'))
    return GUARDS.get(digest.hexdigest()[:16])


def range_of(tree: files.Tree) -> ranges.Range:
    """Return the newest range of whose marks the tree has most."""
    return next((each for each in reversed(ranges.ALL)
                 if _has_most(tree, each.marks)), ranges.ALL[0])


def merged_upstream(tree: files.Tree) -> FrozenSet[str]:
    """Name our commits that the tree has in upstream's own version."""
    rows = ranges.read_table(RETIRED)
    return frozenset(name for name in rows.sections() if all(
        _has_most(tree, rows[name][key].strip().splitlines())
        for key in ('fix', 'marks')))


def _has_most(tree: files.Tree, marks: Iterable[str]) -> bool:
    """Tell whether the tree has most of the marks, each "PATH: TEXT"."""
    held = [text in (tree.read(path) or '')
            for path, text in (mark.split(': ', 1) for mark in marks)]
    return held.count(True) > held.count(False)
