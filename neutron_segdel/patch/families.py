"""Which diffs there are, and which Neutron code they were written for."""

import hashlib
import pathlib
import re
from typing import Callable
from typing import List
from typing import Optional

from neutron_segdel.patch import diff

# Named after the first series that each fits; a tree takes the first match.
FAMILIES = ('epoxy', 'train', 'early-train', 'stein')
UNFIX = 'unfix'

GUARD_FILE = 'neutron/plugins/ml2/db.py'
GUARD = re.compile(r'^def _prevent_segment_delete_with_port_bound\(.*?\n\n\n',
                   re.MULTILINE | re.DOTALL)
# The patch replaces this callback, so a local change to it must not be
# dropped in silence. Digest of each released text: has it upstream's fix?
KNOWN_GUARDS = {
    'aec30012358495b2': False,  # 14.0.0 to 15.1.0, and 16.0.0
    '18890b912db3091b': True,  # 15.2.0 to 17, 19 and 20
    'a6034f81af521505': True,  # 18
    '015efcd1d4ab2024': True,  # 21
    '0c25229a75c2d607': True,  # 22 and later
}

SLAAC_FILE = 'neutron/services/segments/plugin.py'
SLAAC_CHECK = '_validate_auto_address_subnet_delete'
_VLAN_UPDATE_FILE = 'neutron/plugins/ml2/plugin.py'
_VLAN_UPDATE = 'def _update_segmentation_id('


def diff_path(name: str) -> pathlib.Path:
    return pathlib.Path(__file__).parent / 'diffs' / f'{name}.diff'


def load(name: str) -> List[diff.FileDiff]:
    return diff.parse(diff_path(name).read_text(encoding='utf-8'))


def has_upstream_fix(guard_file_text: str) -> Optional[bool]:
    """Return None for a guard that no release from 14.0.0 on has."""
    guard = GUARD.search(guard_file_text)
    if not guard:
        return None
    text = guard.group().encode('utf-8', 'surrogateescape')
    return KNOWN_GUARDS.get(hashlib.sha256(text).hexdigest()[:16])


def candidates(slaac_file_text: str, ml2_plugin_text: str = '') -> List[str]:
    """The families that would make every rule hold on a stock tree."""
    if SLAAC_CHECK in slaac_file_text:
        return ['epoxy', 'train']
    return ['early-train' if _VLAN_UPDATE in ml2_plugin_text else 'stein']


def _routed_dhcp_candidates(read: Callable[[str], Optional[str]]) -> List[str]:
    """None before Neutron 22, which began to run a dnsmasq per segment."""
    agent = read('neutron/agent/dhcp/agent.py') or ''
    driver = read('neutron/agent/linux/dhcp.py') or ''
    if 'sid_subnets' not in agent:
        return []
    if 'network = new_network' in agent:
        return ['dhcp-28']
    if 'unregister(self.network.id' in driver:
        return ['dhcp-23', 'dhcp-22']
    return ['dhcp-24']
