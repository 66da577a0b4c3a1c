"""Run the scenarios in this process, one at a time, as the caller."""

from collections.abc import Callable
from collections.abc import Iterator
import contextlib
import itertools
import os
import pathlib
import tempfile
from typing import Any

from neutron_segdel.check import survey
from neutron_segdel.cloud import login as logins
from neutron_segdel.console import ini
from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import scoreboard
from neutron_segdel.verdicts import suite
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest import config as plugin_config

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


@contextlib.contextmanager
def _config_file(sections: dict[str, dict[str, Any]]
                 ) -> Iterator[pathlib.Path]:
    with tempfile.TemporaryDirectory(prefix='segdel-check-') as folder:
        yield ini.write(pathlib.Path(folder, 'tempest.conf'), sections,
                        {'oslo_concurrency': {'lock_path': folder}})


def count_networks(strict: bool) -> int:
    """Count the networks that the scenarios create, with DHCP agents."""
    [rounds] = (int(str(option.default)) for option in plugin_config.OPTIONS
                if option.name == 'rounds')
    with _config_file(tempest_sections(survey.Layout('any', 1), strict,
                                       'any')) as config:
        return sum(each.networks * (rounds if each.has_rounds else 1)
                   for each in map(catalog.SCENARIOS.__getitem__,
                                   results.expected_scenarios(config)))


def run(sections: dict[str, dict[str, Any]], should_stop: Callable[[], bool],
        login: logins.Login) -> verdict.Results:
    """Run the scenarios until ``should_stop``, and return their results."""
    with _config_file(sections) as config:
        stream = config.with_name('results.subunit')
        os.environ.update(TEMPEST_CONFIG_DIR=str(config.parent),
                          OS_LOG_CAPTURE='0', TEMPEST_CONFIG=config.name)
        stream.touch()
        try:
            tests = [test.with_client(login.api)
                     for test in suite.load(config)]
            with scoreboard.showing(len(tests)) as show:
                suite.play(itertools.takewhile(lambda _: not should_stop(),
                                               tests), stream, show)
        except SystemExit:
            if not should_stop():
                raise
        return results.read(stream, config)
