"""The Neutron API and RPC servers, on a private copy of the tree."""

import pathlib

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import rabbitmq
from neutron_segdel.patch import applier

NAME = 'neutron'
PORT = 9696
URL = f'http://127.0.0.1:{PORT}'
# More than one, so that a lock inside a process cannot pass for a fix.
API_WORKERS = 2
ML2_PLUGIN = 'neutron.plugins.ml2.plugin'

# Shared with the agents.
MESSAGING = f"""\
[DEFAULT]
transport_url = {rabbitmq.URL}
core_plugin = ml2
"""

CONFIG = f"""\
[DEFAULT]
service_plugins = segments,router
state_path = {runtime.ROOT}/neutron
api_paste_config = {runtime.ROOT}/neutron/api-paste.ini
bind_host = 127.0.0.1
api_workers = {API_WORKERS}
rpc_workers = 1
rpc_state_report_workers = 0
allow_overlapping_ips = true
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false

[database]
connection = {mariadb.url(NAME)}

[oslo_concurrency]
lock_path = {runtime.ROOT}/neutron

{keystone.AUTHTOKEN}
"""

ML2_CONFIG = """\
[ml2]
type_drivers = flat,vlan,vxlan
mechanism_drivers = openvswitch,{linuxbridge}sriovnicswitch,l2population
tenant_network_types = vxlan,vlan
extension_drivers = port_security

[ml2_type_vlan]
network_vlan_ranges = physnet0:200:400,physnet1:200:400

[ml2_type_vxlan]
vni_ranges = 1:200

[experimental]
linuxbridge = {has_linuxbridge}
"""

# Imported before gunicorn forks, so that the workers share time and memory.
PRELOAD = f"""\
import neutron.wsgi
import {ML2_PLUGIN}
"""


def ml2_config(has_linuxbridge: bool) -> str:
    return ML2_CONFIG.format(
        linuxbridge='linuxbridge,' if has_linuxbridge else '',
        has_linuxbridge=has_linuxbridge)


def mount_tree(lab: runtime.Lab) -> None:
    """Patch a copy, since other labs share the installed tree."""
    installed = lab.release.environment.site_packages / 'neutron'
    copy = lab.folder('tree/neutron')
    lab.run(NAME, 'cp', '--archive', '--target-directory', copy, *(
        entry for entry in installed.iterdir()
        if entry.name not in ('tests', 'locale')))
    applier.set_state(copy, lab.spec.state)
    lab.run(NAME, 'mount', '--bind', copy, installed)


def start(lab: runtime.Lab) -> None:
    environment = lab.release.environment
    files = [
        lab.write_ini('neutron/messaging.conf', MESSAGING),
        lab.write_ini('neutron/neutron.conf', CONFIG),
        lab.write_ini('neutron/ml2_conf.ini',
                      ml2_config(lab.release.has_linuxbridge))]
    lab.write('neutron/api-paste.ini',
              (environment.path / 'etc/neutron/api-paste.ini').read_text())
    options = config_options(files)
    mariadb.create(lab, NAME, environment.key, lambda: lab.run(
        NAME, 'neutron-db-manage', *options, 'upgrade', 'heads'))

    if lab.release.has_neutron_server:
        rpc_server, program = NAME, 'neutron-server'
    else:
        rpc_server = program = 'neutron-rpc-server'
        gunicorn.serve(
            lab, NAME, environment, 'neutron.wsgi.api:application', PORT,
            {'OS_NEUTRON_CONFIG_FILES': ';'.join(map(str, files))},
            API_WORKERS, threads=8, preamble=PRELOAD)
    # A server that finds no broker sleeps for seconds between its tries.
    lab.spawn(rpc_server, *lab.once_up(rabbitmq.NAME, program, [ML2_PLUGIN]),
              *options)
    for queue in ('q-plugin', 'q-reports-plugin'):
        rabbitmq.wait_for_consumer(lab, rpc_server, queue)


def config_options(files: list[pathlib.Path]) -> list[str]:
    return [f'--config-file={file}' for file in files]


def publish_api(lab: runtime.Lab) -> None:
    keystone.register('network', URL)
    keystone.wait_for_api(lab, NAME, PORT)


TREE = runtime.Service('neutron-tree', mount_tree)
SERVER = runtime.Service(NAME, start, after=[TREE.name, mariadb.NAME])
API = runtime.Service('neutron-api', publish_api, after=[NAME, keystone.NAME])
