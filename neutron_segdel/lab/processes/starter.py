"""Start a lab's services in parallel, and Neutron's again on request."""

from collections.abc import Sequence
from concurrent import futures
import os

import keystoneauth1.exceptions

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import runtime
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.services import libraries
from neutron_segdel.lab.services import tree
from neutron_segdel.lab.sources import source as sources


def start(lab: runtime.Lab, services: Sequence[runtime.Service]) -> None:
    """Start each service as soon as those that it comes after are up."""
    started: dict[str, futures.Future[None]] = {}

    def start_one(service: runtime.Service) -> None:
        for name in service.after:
            if name in started:
                started[name].result()
        with progress.step(service.name):
            try:
                service.start(lab)
            except (OSError, keystoneauth1.exceptions.ClientException) as why:
                raise errors.SegdelError(
                    f'{service.name} did not start: {why}') from why
        lab.ready_file(service.name).touch()

    lab.failed.clear()
    with futures.ThreadPoolExecutor(len(services)) as pool:
        for service in services:
            started[service.name] = pool.submit(start_one, service)
        try:
            for future in futures.as_completed(started.values()):
                future.result()
        except Exception:
            lab.failed.set()
            raise


def restart(lab: runtime.Lab) -> None:
    """Restart Neutron. After a failure the lab stays up, for another try."""
    # A release's files are the lab's copy, which the user may have edited.
    has_tree = isinstance(lab.source, sources.Tree)
    services = [service for service in lab.services if service.restarts]
    users_umask = os.umask(0o022)
    try:
        user_settings.take()
        if has_tree:
            tree.stage(lab)
        lab.kill_all(lab.neutron_daemons, libraries.NAME)
        for service in services:
            lab.ready_file(service.name).unlink(missing_ok=True)
        if has_tree:
            tree.install()
        try:
            start(lab, services)
        except errors.SegdelError as error:
            lab.kill_all(lab.neutron_daemons, libraries.NAME)
            raise errors.SegdelError(
                f'{error}\nNeutron is stopped; mend it and restart again'
            ) from error
    finally:
        os.umask(users_umask)
