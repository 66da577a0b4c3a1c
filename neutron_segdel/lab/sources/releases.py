"""The Neutron releases that a lab can run, and all that differs by release."""

import dataclasses

from neutron_segdel.console import errors
from neutron_segdel.lab.sources import environments
from neutron_segdel.patch import states


@dataclasses.dataclass(frozen=True)
class Release:
    version: str
    pythons: tuple[str, ...]
    upstream_fix: bool
    legacy: bool = False
    has_linuxbridge: bool = True
    # Without it the API is a WSGI application beside neutron-rpc-server.
    has_neutron_server: bool = True

    @property
    def environment(self) -> environments.Environment:
        return environments.Environment(f'neutron-{self.version}',
                                        self.pythons, self.legacy)

    @property
    def states(self) -> tuple[str, ...]:
        """Without upstream's fix, stock is the same as unfixed."""
        return tuple(state for state in states.MADE
                     if self.upstream_fix or state != states.STOCK)


# The last with the bug. Where its Python cannot be had, NEWEST stands in.
DEFAULT = '16.0.0'
NEWEST = '29.0.0'
RELEASES = {release.version: release for release in (
    Release('14.4.2', ('3.7',), upstream_fix=False, legacy=True),
    Release('16.0.0', ('3.8',), upstream_fix=False, legacy=True),
    Release('25.2.3', ('3.11', '3.12'), upstream_fix=True),
    Release('29.0.0', ('3.11', '3.12', '3.13'), upstream_fix=True,
            has_linuxbridge=False, has_neutron_server=False),
)}


def get(version: str) -> Release:
    try:
        return RELEASES[version]
    except KeyError:
        raise errors.SegdelError(
            f'there is no lab for Neutron {version!r}; choose one of '
            f'{", ".join(RELEASES)}') from None
