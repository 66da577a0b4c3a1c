"""Run the scenarios in this process, one at a time, as the caller."""

from collections.abc import Callable
import itertools
import json
import os
import pathlib
import tempfile
import types
from typing import Any

from neutron_segdel import _ini
from neutron_segdel import _scoreboard
from neutron_segdel import _suite
from neutron_segdel import results
from neutron_segdel import verdict
from neutron_segdel.check import survey
from neutron_segdel.cloud import login as logins


def accounts_file(login: logins.Login) -> str:
    """In memory, so that not even SIGKILL leaves the password on a disk."""
    descriptor = os.memfd_create('accounts')
    os.write(descriptor, json.dumps([{
        'username': login.access.username, 'password': login.password,
        'user_domain_name': login.access.user_domain_name,
        'project_name': login.access.project_name,
        'project_domain_name': login.access.project_domain_name,
        'roles': ['admin']}], ensure_ascii=False).encode())
    return f'/proc/self/fd/{descriptor}'


def _sections(layout: survey.Layout, strict: bool, prefix: str,
              timeout: int | None = None) -> dict[str, dict[str, Any]]:
    return {
        'DEFAULT': {'log_file': os.devnull, 'resource_name_prefix': prefix},
        'network': {'build_timeout': timeout or 120},
        'service_available': {'neutron': True},
        'segdel': {
            'backend': layout.backend,
            'segment_physnet': layout.physnet, 'network_physnet': '',
            'dhcp_agents_per_network': layout.dhcp_agents_per_network,
            'strict': strict, 'routed_ipv4': strict, 'routed_dhcp': strict},
    }


def settings(login: logins.Login, layout: survey.Layout, strict: bool,
             prefix: str) -> dict[str, dict[str, Any]]:
    """For a run in which Tempest logs in by itself, with the password."""
    tls = ({'ca_certificates_file': login.verify}
           if isinstance(login.verify, str)
           else {'disable_ssl_certificate_validation': not login.verify})
    sections = _sections(layout, strict, prefix)
    sections['network']['endpoint_type'] = login.interface
    return {
        **sections,
        'auth': {'use_dynamic_credentials': False,
                 'test_accounts_file': accounts_file(login)},
        'identity': {'uri_v3': login.auth_url, 'region': login.region, **tls}}


def write_config(path: pathlib.Path,
                 sections: dict[str, dict[str, Any]]) -> None:
    _ini.write(path, sections,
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
            tests = _suite.load(config)
            if login:
                _use_login(tests, login)
            with _scoreboard.showing(len(tests)) as show:
                _suite.play(itertools.takewhile(lambda _: not should_stop(),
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
