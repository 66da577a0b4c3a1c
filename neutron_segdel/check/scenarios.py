"""Run the scenarios in this process, one at a time, as the caller."""

from collections.abc import Callable
import itertools
import os
import pathlib
import tempfile
import types
from typing import Any

from neutron_segdel import ini
from neutron_segdel import results
from neutron_segdel import scoreboard
from neutron_segdel import suite
from neutron_segdel import verdict
from neutron_segdel.check import survey
from neutron_segdel.cloud import login as logins
from neutron_segdel_tempest import catalog

# The other boots servers, and "segdel audit" reads what it is about.
RULES = [rule for rule in catalog.RULES if rule != catalog.INVENTORY]


def tempest_sections(layout: survey.Layout, strict: bool, prefix: str,
                     timeout: int | None = None) -> dict[str, dict[str, Any]]:
    return {
        'DEFAULT': {'log_file': os.devnull, 'resource_name_prefix': prefix},
        'network': {'build_timeout': timeout or 120},
        'service_available': {'neutron': True},
        'segdel': {
            'backend': layout.backend,
            'segment_physnet': layout.physnet, 'network_physnet': '',
            'dhcp_agents_per_network': layout.dhcp_agents_per_network,
            'strict': strict, 'routed_ipv4': strict, 'routed_dhcp': strict,
            'rules': ','.join(RULES)},
    }


def write_config(path: pathlib.Path,
                 sections: dict[str, dict[str, Any]]) -> None:
    ini.write(path, sections,
              {'oslo_concurrency': {'lock_path': path.parent}})


def run(sections: dict[str, dict[str, Any]],
        should_stop: Callable[[], bool],
        login: logins.Login | None = None) -> verdict.Results:
    """Once ``should_stop``, return what is known. Use ``login``, if given."""
    with tempfile.TemporaryDirectory(prefix='segdel-check-') as folder:
        config = pathlib.Path(folder, 'tempest.conf')
        stream = pathlib.Path(folder, 'results.subunit')
        write_config(config, sections)
        os.environ.update(TEMPEST_CONFIG_DIR=folder, OS_LOG_CAPTURE='0',
                          TEMPEST_CONFIG=config.name)
        stream.touch()
        try:
            tests = suite.load(config)
            if login:
                _use_login(tests, login)
            with scoreboard.showing(len(tests)) as show:
                suite.play(itertools.takewhile(lambda _: not should_stop(),
                                               tests), stream, show)
        except SystemExit:
            if not should_stop():
                raise
        return results.read(stream, config)


def _use_login(tests: list[Any], login: logins.Login) -> None:
    """Tempest then asks for no credentials of its own."""
    manager = types.SimpleNamespace(
        segdel_network=types.SimpleNamespace(NetworkClient=lambda: login.api))
    for test in tests:
        type(test).credentials = []
        type(test).os_admin = manager
