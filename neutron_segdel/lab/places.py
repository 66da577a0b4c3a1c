"""Where things are inside a lab."""

from collections.abc import Sequence
import dataclasses
import pathlib

# On the lab's private tmpfs, so it vanishes with the lab.
ROOT = pathlib.Path('/run/segdel')
PYTHON_HOOKS = ROOT / 'python'
# The lab's own copy of Neutron.
TREE = ROOT / 'tree'
CONTROL_SOCKET = ROOT / 'control.sock'
SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'


@dataclasses.dataclass(frozen=True)
class Host:
    name: str
    address: str
    # The words that run a command in this host's namespaces.
    enter: Sequence[str] = ()


MAIN_HOST = Host('lab', '192.0.2.1')
