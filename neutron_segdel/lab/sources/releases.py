"""The Neutron releases that a lab can run, and all that differs by release."""

import dataclasses

from neutron_segdel.console import errors
from neutron_segdel.lab.sources import environments
from neutron_segdel.patch.commits import ranges


@dataclasses.dataclass(frozen=True)
class Release:
    version: str
    pythons: tuple[str, ...]
    # Its libraries are locked as of its series' first release.
    locked_on: str
    # What the lab needs beyond the release's own requirements.
    extra_requirements: tuple[str, ...]
    upstream_fix: bool = True
    legacy: bool = False
    has_linuxbridge: bool = True
    # Without it the API is a WSGI application beside neutron-rpc-server.
    has_neutron_server: bool = True

    @property
    def environment(self) -> environments.Environment:
        return environments.Environment(f'neutron-{self.version}',
                                        self.pythons, self.legacy)


# The last with the bug. Where its Python cannot be had, NEWEST stands in.
DEFAULT = '16.0.0'
# The release that the commits for master are made on.
NEWEST = ranges.MASTER.base
RELEASES = {release.version: release for release in (
    # Tempita 0.5 needs use_2to3, which setuptools has dropped.
    Release('14.4.2', ('3.7',), '2019-10-20', ('tempita==0.6.0',),
            upstream_fix=False, legacy=True),
    Release(DEFAULT, ('3.8',), '2020-05-20', ('tempita==0.6.0',),
            upstream_fix=False, legacy=True),
    Release('25.2.3', ('3.11', '3.12'), '2024-10-03', ('setuptools<76',)),
    # It imports eventlet and pyroute2 without requiring them.
    Release(NEWEST, ('3.11', '3.12', '3.13'), '2026-10-05',
            ('eventlet', 'pyroute2==0.8.1', 'gunicorn'),
            has_linuxbridge=False, has_neutron_server=False),
)}


def get(version: str) -> Release:
    try:
        return RELEASES[version]
    except KeyError:
        raise errors.SegdelError(
            f'there is no lab for Neutron {version!r}; choose one of '
            f'{", ".join(RELEASES)}') from None
