"""The callback that refuses a segment's delete, which the patch replaces."""

import hashlib
import re
from typing import Optional

from neutron_segdel.patch import diff

FILE = 'neutron/plugins/ml2/db.py'
# The commit that rewrites it.
COMMIT = 'remove-dhcp-ports-after-the-checks'
UNKNOWN = diff.Mismatch(FILE, 'whose guard is that of no release from 14 on')
_TEXT = re.compile(r'^def _prevent_segment_delete_with_port_bound\(.*?\n\n\n',
                   re.MULTILINE | re.DOTALL)
# A local change to it must not be dropped in silence. Digest of each released
# text: has it upstream's fix?
KNOWN = {
    'aec30012358495b2': False,  # 14.0.0 to 15.1.0, and 16.0.0
    '18890b912db3091b': True,  # 15.2.0 to 17, 19 and 20
    'a6034f81af521505': True,  # 18
    '015efcd1d4ab2024': True,  # 21
    '0c25229a75c2d607': True,  # 22 and later
}


def has_upstream_fix(file_text: str) -> Optional[bool]:
    """Return None for a guard that no release from 14.0.0 on has."""
    text = ''.join(_TEXT.findall(file_text)).encode('utf-8', 'surrogateescape')
    return KNOWN.get(hashlib.sha256(text).hexdigest()[:16])
