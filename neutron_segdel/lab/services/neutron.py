"""The Neutron API and RPC servers, and the workers beside them."""

import pathlib

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.services import callback_causes
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import libraries
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import no_placement
from neutron_segdel.lab.services import rabbitmq

NAME = 'neutron'
URL = f'http://127.0.0.1:{topologies.API_PORT}'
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
state_path = {places.ROOT}/neutron
api_paste_config = {places.ROOT}/neutron/api-paste.ini
bind_host = 127.0.0.1
rpc_workers = 1
rpc_state_report_workers = 0
allow_overlapping_ips = true
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false

[database]
connection = {mariadb.url(NAME)}

[oslo_concurrency]
lock_path = {places.ROOT}/neutron

{keystone.AUTHTOKEN}
service_type = network
"""

NOVA_CONFIG = f"""\
[nova]
{keystone.LOGIN}

[placement]
{keystone.LOGIN}
"""

ML2_CONFIG = """\
[ml2]
type_drivers = flat,vlan,vxlan
mechanism_drivers = openvswitch,{linuxbridge}sriovnicswitch,l2population
tenant_network_types = vxlan,vlan
extension_drivers = port_security

[ml2_type_vlan]
network_vlan_ranges = {vlan_ranges}

[ml2_type_vxlan]
vni_ranges = 1:200

[experimental]
linuxbridge = {has_linuxbridge}
"""

# Imported before gunicorn forks, so that the workers share time and memory.
PRELOAD = f"""\
import neutron.wsgi
import {ML2_PLUGIN}
import {callback_causes.MODULE}
import gc
gc.freeze()

# Neutron asks uWSGI which worker is the first, and leaves the segment ranges
# to that one. OVN's driver names its nodes after the workers, and counts them.
import time, types
started = str(int(time.time())).encode()

def post_fork(server, worker):
    uwsgi = sys.modules['uwsgi'] = types.ModuleType('uwsgi')
    uwsgi.worker_id = lambda: worker.age
    uwsgi.numproc = server.cfg.workers
    uwsgi.opt = {{'start-time': started}}

# Two threads that both load the policy may answer 403.
def post_worker_init(worker):
    from neutron import policy
    policy.init()
"""


def ml2_config(has_linuxbridge: bool, vlan_ranges: str) -> str:
    return ML2_CONFIG.format(
        vlan_ranges=vlan_ranges,
        linuxbridge='linuxbridge,' if has_linuxbridge else '',
        has_linuxbridge=has_linuxbridge)


def start(lab: runtime.Lab) -> None:
    source, topology = lab.source, lab.topology
    nova = NOVA_CONFIG if 'nova' in topology.order else no_placement.CONFIG
    files = [
        lab.write_ini('neutron/messaging.conf', MESSAGING,
                      {'DEFAULT': {'debug': lab.spec.debug}}),
        lab.write_ini('neutron/neutron.conf', CONFIG + nova, {'DEFAULT': {
            'dhcp_agents_per_network': topology.dhcp_agents_per_network}}),
        lab.write_ini('neutron/ml2_conf.ini', ml2_config(
            source.has_linuxbridge, topology.vlan_ranges), topology.neutron)]
    lab.write('neutron/api-paste.ini',
              runtime.GENERATED + source.api_paste.read_text())
    _bring_schema_up_to_date(
        lab, config_options([*files, *user_settings.files()]))

    rpc_servers = [_start_controller(lab, controller, files)
                   for controller in topology.controllers]
    for queue in ('q-plugin', 'q-reports-plugin'):
        rabbitmq.wait_for_consumer(lab, rpc_servers[0], queue)


def _start_controller(lab: runtime.Lab, controller: topologies.Controller,
                      shared: list[pathlib.Path]) -> str:
    """Return the name of its RPC server."""
    name, source = controller.name, lab.source
    files = [*shared, lab.write_ini(f'neutron/{controller.host}.conf', '', {
        'DEFAULT': {'host': controller.host, 'bind_port': controller.api_port,
                    'api_workers': controller.api_workers},
        'database': {
            'connection': mariadb.url(NAME, controller.database_port)}}),
        *user_settings.files()]
    if not source.has_neutron_server:
        gunicorn.serve(
            lab, name, source, 'neutron.wsgi.api:application',
            controller.api_port,
            {'OS_NEUTRON_CONFIG_FILES': ';'.join(map(str, files))},
            controller.api_workers, threads=8, preamble=PRELOAD,
            python=libraries.python(lab))
        lab.neutron_daemons.add(name)
    daemons = programs(lab, controller)
    for daemon, program in daemons.items():
        libraries.spawn(lab, daemon, topologies.SERVER_RUNS_AFTER, program,
                        [ML2_PLUGIN, callback_causes.MODULE],
                        config_options(files))
    return next(iter(daemons))


def programs(lab: runtime.Lab,
             controller: topologies.Controller) -> dict[str, str]:
    """Return a controller's programs by daemon name, the RPC server first."""
    if lab.source.has_neutron_server:
        return {controller.name: 'neutron-server'}
    jobs = ['rpc-server']
    # These act on the whole cloud, so one controller runs them for all.
    if controller == lab.topology.controllers[0]:
        jobs.append('periodic-workers')
        if 'ovn' in lab.spec.extras:
            jobs.append('ovn-maintenance-worker')
    return {f'{controller.name}-{job}': f'neutron-{job}' for job in jobs}


def _bring_schema_up_to_date(lab: runtime.Lab, options: list[str]) -> None:
    def migrate() -> None:
        lab.run('neutron-db-manage', 'neutron-db-manage', *options, 'upgrade',
                'heads')

    key, current = lab.source.schema_key, places.ROOT / 'neutron/schema'
    if not current.exists():
        mariadb.create(lab, NAME, key, migrate)
    elif current.read_text() != key:
        migrate()
    current.write_text(key)


def config_options(files: list[pathlib.Path]) -> list[str]:
    return [f'--config-file={file}' for file in files]


def publish_api(lab: runtime.Lab) -> None:
    published = places.ROOT / 'neutron/published'
    if not published.exists():
        keystone.register('network', URL)
        published.touch()
    for controller in lab.topology.controllers:
        keystone.wait_for_api(lab, controller.name, controller.api_port)


SERVER = runtime.Service(NAME, start, restarts=True)
API = runtime.Service('neutron-api', publish_api, restarts=True)
