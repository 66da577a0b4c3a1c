from neutron_segdel import compat

compat.install()
