"""The parts of the patch that can be taken without each other."""

DELETE = 'delete'
DHCP = 'dhcp'
PLACEMENT = 'placement'
OVN = 'ovn'
ALL = (DELETE, DHCP, PLACEMENT, OVN)
# No part of the patch: it disables upstream's fix.
UNFIX = 'unfix'
