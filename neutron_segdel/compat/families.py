"""The diffs of format 2, the last that had one for each family of releases."""

import pathlib

from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import series

# Named after the first series that each fits; a tree takes the first match.
FAMILIES = ('epoxy', 'train', 'early-train', 'stein')


def diff_path(name: str) -> pathlib.Path:
    return series.RELEASED / '2' / f'{name}.diff'


def load(name: str) -> list[diff.FileDiff]:
    return diff.parse(diff_path(name).read_text(encoding='utf-8'))


def candidates(slaac_file_text: str, ml2_plugin_text: str = '') -> list[str]:
    """The families that would make every rule hold on a stock tree."""
    if families.SLAAC_CHECK in slaac_file_text:
        return ['epoxy', 'train']
    has_vlan_update = families.VLAN_UPDATE in ml2_plugin_text
    return ['early-train' if has_vlan_update else 'stein']
