"""Aliases of names that are now in neutron_segdel.cloud.login."""

from neutron_segdel.cloud.login import TIMEOUT
from neutron_segdel.cloud.login import Login
from neutron_segdel.cloud.login import log_in
from neutron_segdel.cloud.login import plain_errors

__all__ = ['TIMEOUT', 'Login', 'log_in', 'plain_errors']
