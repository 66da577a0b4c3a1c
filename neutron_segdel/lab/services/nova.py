"""Nova, with a compute service on a fake hypervisor for each of the hosts."""

import pathlib

from neutron_segdel.console import errors
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import placement
from neutron_segdel.lab.services import rabbitmq
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources import source as sources

NAME = 'nova'
ENVIRONMENT = placement.ENVIRONMENT
PORT = 8774
URL = f'http://127.0.0.1:{PORT}/v2.1'

CONFIG = f"""\
[DEFAULT]
transport_url = {rabbitmq.URL}
state_path = {places.ROOT}/nova
compute_driver = fake.FakeDriver

[api_database]
connection = {mariadb.url('nova_api')}

[database]
connection = {mariadb.url(NAME)}

[conductor]
workers = 1

[scheduler]
workers = 1
query_placement_for_routed_network_aggregates = true

[quota]
instances = -1
cores = -1
server_groups = -1

[oslo_concurrency]
lock_path = {places.ROOT}/nova

[neutron]
{keystone.LOGIN}
valid_interfaces = public

[placement]
{keystone.LOGIN}
valid_interfaces = public

[service_user]
{keystone.LOGIN}

{keystone.AUTHTOKEN}
"""


def check_release(source: sources.Source) -> None:
    if not source.has_inventory_rule:
        raise errors.SegdelError(
            f'Neutron {source.version} is too old for --with nova, which '
            f'needs 2024.2 Dalmatian or later; choose {releases.NEWEST}')


def _manage(lab: runtime.Lab, *words: str) -> None:
    lab.run(NAME, ENVIRONMENT.program('nova-manage'), '--config-file',
            places.ROOT / 'nova/nova.conf', *words)


def _create_databases(lab: runtime.Lab) -> None:
    def migrate_api() -> None:
        _manage(lab, 'api_db', 'sync')
        _manage(lab, 'cell_v2', 'map_cell0', '--database_connection',
                mariadb.url('nova_cell0'))
        _manage(lab, 'cell_v2', 'create_cell')

    mariadb.create(lab, 'nova_api', f'{ENVIRONMENT.key}-api', migrate_api)
    # Both cells have the same schema, so the second takes the first's dump.
    for database in (NAME, 'nova_cell0'):
        mariadb.create(lab, database, f'{ENVIRONMENT.key}-cell',
                       lambda: _manage(lab, 'db', 'sync', '--local_cell'))


def _spawn(lab: runtime.Lab, name: str, program: str,
           *files: pathlib.Path) -> None:
    lab.spawn(name, ENVIRONMENT.program(program),
              *(f'--config-file={file}' for file in files))


def start(lab: runtime.Lab) -> None:
    config = lab.write_ini('nova/nova.conf', CONFIG)
    _create_databases(lab)
    # Nova's API passes its own login on, as a service's.
    keystone.grant_admin('service')
    for program in ('nova-conductor', 'nova-scheduler'):
        _spawn(lab, program, program, config)
    serve_api(lab)
    keystone.register('compute', URL)
    rabbitmq.wait_for_consumer(lab, 'nova-conductor', 'conductor')
    _start_computes(lab, config)
    rabbitmq.wait_for_consumer(lab, 'nova-scheduler', 'scheduler')
    keystone.wait_for_api(lab, NAME, PORT)
    keystone.session().post(f'{URL}/flavors', json={'flavor': {
        'id': topologies.FLAVOR, 'name': 'tiny', 'vcpus': 1, 'ram': 64,
        'disk': 1}})


def serve_api(lab: runtime.Lab) -> None:
    paste = lab.write('nova/api-paste.ini', (
        ENVIRONMENT.path / 'etc/nova/api-paste.ini').read_text())
    gunicorn.serve(
        lab, NAME, ENVIRONMENT, 'nova.wsgi.osapi_compute:application', PORT,
        {'OS_NOVA_CONFIG_FILES': f'{paste};{paste.with_name("nova.conf")}'})


def _start_computes(lab: runtime.Lab, config: pathlib.Path) -> None:
    for host in lab.topology.nodes:
        _spawn(lab, f'nova-compute-{host}', 'nova-compute', config,
               lab.write_ini(f'nova/{host}/compute.conf', '', {'DEFAULT': {
                   'host': host, 'state_path': lab.folder(f'nova/{host}')}}))
    for host in lab.topology.nodes:
        rabbitmq.wait_for_consumer(lab, f'nova-compute-{host}',
                                   f'compute.{host}')
    _manage(lab, 'cell_v2', 'discover_hosts')


SERVICE = runtime.Service(NAME, start, environment=ENVIRONMENT,
                          check_release=check_release)
