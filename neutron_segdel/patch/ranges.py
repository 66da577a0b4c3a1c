"""The ranges of releases that have a series each, told apart by their code."""

from typing import NamedTuple

from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

_AGENT = 'neutron/agent/dhcp/agent.py'
_DRIVER = 'neutron/agent/linux/dhcp.py'
_OVN_CLIENT = 'neutron/plugins/ml2/drivers/ovn/mech_driver/ovsdb/ovn_client.py'


class Range(NamedTuple):
    # Its folder in the queue.
    name: str
    # The PyPI release that its series is made and tested on.
    base: str
    # The name that formats 1 and 2 have for such a tree.
    family: str
    # The next range begins where this file gains this text, or loses it if
    # ``is_lost``. No patch may add or remove the text.
    path: str = ''
    text: str = ''
    is_lost: bool = False


ALL = (
    Range('14', '14.4.2', 'stein',
          families.VLAN_UPDATE_FILE, families.VLAN_UPDATE),
    Range('15.0', '15.0.2', 'early-train',
          families.SLAAC_FILE, families.SLAAC_CHECK),
    Range('15.1-21', '16.0.0', 'train', _DRIVER, 'self.segment = segment'),
    Range('22.0', '22.0.2', 'epoxy', _DRIVER, '_interfaces = set()', True),
    Range('22.1-23.1', '23.1.0', 'epoxy', _DRIVER, 'unregister(pm.uuid'),
    Range('22.2-24', '24.2.2', 'epoxy', _AGENT, 'copy.deepcopy', True),
    Range('25', '25.2.3', 'epoxy',
          _AGENT, 'else:\n            # In case subnets are not', True),
    Range('26-27', '26.0.3', 'epoxy', _AGENT, 'new_network = '),
    Range('28', '28.0.2', 'epoxy', _OVN_CLIENT, 'network_needs_lswitch_flag'),
    Range('master', '29.0.0', 'epoxy'),
)
BY_NAME = {each.name: each for each in ALL}
MASTER = ALL[-1]
# Its "delete" quotes the fewest lines, so it may fit where a newer does not.
FALLBACK = BY_NAME['15.1-21']


def of(tree: trees.Tree) -> Range:
    for each in ALL[:-1]:
        if (each.text in (tree.read(each.path) or '')) == each.is_lost:
            return each
    return MASTER
