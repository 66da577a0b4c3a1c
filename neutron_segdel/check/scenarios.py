"""Run the scenarios in this process, one at a time, as the caller."""

from collections.abc import Callable
import configparser
import json
import os
import pathlib
import tempfile
from typing import Any
import unittest

import subunit
import testtools

from neutron_segdel import progress
from neutron_segdel import results
from neutron_segdel import verdict
from neutron_segdel.check import login as logins
from neutron_segdel.check import survey
from neutron_segdel_tempest import plugin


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


def settings(login: logins.Login, layout: survey.Layout, strict: bool,
             prefix: str) -> dict[str, dict[str, Any]]:
    tls = ({'ca_certificates_file': login.verify}
           if isinstance(login.verify, str)
           else {'disable_ssl_certificate_validation': not login.verify})
    return {
        'DEFAULT': {'log_file': os.devnull, 'resource_name_prefix': prefix},
        'auth': {'use_dynamic_credentials': False,
                 'test_accounts_file': accounts_file(login)},
        'identity': {'uri_v3': login.auth_url, 'region': login.region, **tls},
        'network': {'endpoint_type': login.interface, 'build_timeout': 120},
        'service_available': {'neutron': True},
        'segdel': {
            'segment_physnet': layout.physnet, 'network_physnet': '',
            'dhcp_agents_per_network': layout.dhcp_agents_per_network,
            'strict': strict, 'routed_ipv4': strict},
    }


def write_config(path: pathlib.Path,
                 sections: dict[str, dict[str, Any]]) -> None:
    ini = configparser.ConfigParser(interpolation=None)
    # To oslo.config, "$" starts a reference to another option.
    ini.read_dict({name: {key: str(value).replace('$', '$$')
                          for key, value in section.items()}
                   for name, section in sections.items()})
    ini['oslo_concurrency'] = {'lock_path': str(path.parent)}
    with path.open('w') as file:
        ini.write(file)


def run(sections: dict[str, dict[str, Any]],
        should_stop: Callable[[], bool]) -> verdict.Results:
    with tempfile.TemporaryDirectory(prefix='segdel-check-') as folder:
        config = pathlib.Path(folder, 'tempest.conf')
        stream = pathlib.Path(folder, 'results.subunit')
        write_config(config, sections)
        os.environ.update(TEMPEST_CONFIG_DIR=folder, OS_LOG_CAPTURE='0',
                          TEMPEST_CONFIG=config.name)
        tests, top = plugin.SegdelPlugin().load_tests()
        suite = unittest.TestLoader().discover(tests, top_level_dir=top)

        def after_test(test: Any) -> None:
            if test['status'] != 'skip' and (
                    name := results.OUR_TEST.fullmatch(test['id'])):
                progress.say(f'{name[1]}: {test["status"]}')
            if should_stop():
                result.stop()

        with stream.open('wb') as file:
            result: Any = testtools.ExtendedToStreamDecorator(
                testtools.CopyStreamResult([
                    subunit.StreamResultToBytes(file),
                    testtools.StreamToDict(after_test)]))
            result.startTestRun()
            suite.run(result)
            result.stopTestRun()
        return results.read(stream, config)
