"""The Neutron code that the patch knows."""

import hashlib
import re
from typing import Optional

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
VLAN_UPDATE_FILE = 'neutron/plugins/ml2/plugin.py'
VLAN_UPDATE = 'def _update_segmentation_id('


def has_upstream_fix(guard_file_text: str) -> Optional[bool]:
    """Return None for a guard that no release from 14.0.0 on has."""
    guard = GUARD.search(guard_file_text)
    if not guard:
        return None
    text = guard.group().encode('utf-8', 'surrogateescape')
    return KNOWN_GUARDS.get(hashlib.sha256(text).hexdigest()[:16])
