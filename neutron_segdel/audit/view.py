"""One reading of a cloud, from which every kind of finding is drawn."""

import collections
from collections.abc import Collection
import functools

from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import nova
from neutron_segdel.audit import service
from neutron_segdel.audit import snapshot
from neutron_segdel.cloud import login as logins


class View:
    def __init__(self, login: logins.Login, hosts: cloud_hosts.Hosts,
                 networks: Collection[str] | None = None,
                 suspects: Collection[str] | None = None) -> None:
        """Read the cloud. To re-check findings, give their ids as suspects."""
        self.login, self.hosts, self.suspects = login, hosts, suspects
        self.cloud = snapshot.Snapshot(login.api, networks)
        # How many ports' segments could not be judged, for each reason.
        self.not_judged: collections.Counter[str] = collections.Counter()
        # What was not looked at, and why.
        self.not_read = ['other networks'] * (networks is not None)

    @functools.cached_property
    def services(self) -> list[service.Service]:
        return service.of(self.cloud, self.hosts)

    @functools.cached_property
    def nova(self) -> nova.Reader | None:
        if not (reader := nova.reader(self.login)):
            self.not_read.append(
                'Placement and Nova, as the catalog lacks one of the two')
        return reader
