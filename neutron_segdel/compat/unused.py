"""Released functions and values that only other programs still use."""

import json
import os
import sys
from typing import Any

from neutron_segdel import errors
from neutron_segdel import prove
from neutron_segdel import runner
from neutron_segdel.check import scenarios
from neutron_segdel.check import survey
from neutron_segdel.cloud import login as logins
from neutron_segdel.lab import spec as specs
from neutron_segdel_tempest import plugin
from neutron_segdel_tempest.common import outcomes

PRECEDENCE = outcomes.PRECEDENCE
LINUXBRIDGE_TEMPEST_CONFIG = """\
[segdel]
segment_physnet = physnet4
segment_network_type = flat
dhcp_vif_type = bridge
dhcp_agents_per_network = 1
"""
SECOND_HOST_SETTINGS = {
    'neutron/neutron.conf': '[DEFAULT]\ndhcp_agents_per_network = 2\n',
    'neutron/ml2_conf.ini': '[ml2_type_vlan]\nnetwork_vlan_ranges = {}\n'
    .format(','.join(f'physnet{index}:200:400' for index in range(4))),
    **{f'{host}/neutron-openvswitch-agent.ini':
       f'[ovs]\nbridge_mappings = physnet0:br-physnet0,{own}:br-{own}\n'
       for host, own in (('lab', 'physnet2'), ('second', 'physnet3'))},
    'tempest/etc/tempest.conf': '[segdel]\ndhcp_agents_per_network = 2\n'
                                'single_host_physnets = physnet2,physnet3\n',
}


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


def scenario_settings(login: logins.Login, layout: survey.Layout, strict: bool,
                      prefix: str) -> dict[str, dict[str, Any]]:
    """For a run in which Tempest logs in by itself, with the password."""
    tls = ({'ca_certificates_file': login.verify}
           if isinstance(login.verify, str)
           else {'disable_ssl_certificate_validation': not login.verify})
    sections = scenarios.tempest_sections(layout, strict, prefix)
    sections['network']['endpoint_type'] = login.interface
    return {
        **sections,
        'auth': {'use_dynamic_credentials': False,
                 'test_accounts_file': accounts_file(login)},
        'identity': {'uri_v3': login.auth_url, 'region': login.region, **tls}}


def run_scenarios(spec: specs.Spec) -> prove.Run:
    runs: list[prove.Run] = []
    prove.add_run(spec, runs)
    if runs[0].error:
        raise errors.SegdelError(runs[0].error)
    return runs[0]


def stestr_command() -> list[str]:
    """The runner's work, under stestr."""
    tests, top = plugin.SegdelPlugin().load_tests()
    return [sys.executable, '-m', 'stestr', f'--test-path={tests}',
            f'--top-dir={top}', '--group-regex=.*', 'run', '--subunit',
            f'--concurrency={runner.WORKERS}']
