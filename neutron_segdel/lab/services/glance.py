"""The Glance API, with one image that only a fake hypervisor can boot."""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import placement

NAME = 'glance'
ENVIRONMENT = placement.ENVIRONMENT
PORT = 9292
URL = f'http://127.0.0.1:{PORT}'

CONFIG = f"""\
[DEFAULT]
enabled_backends = file:file

[database]
connection = {mariadb.url(NAME)}

[glance_store]
default_backend = file

[file]
filesystem_store_datadir = {places.ROOT}/glance/images

[os_glance_staging_store]
filesystem_store_datadir = {places.ROOT}/glance/staging

[os_glance_tasks_store]
filesystem_store_datadir = {places.ROOT}/glance/tasks

[oslo_concurrency]
lock_path = {places.ROOT}/glance

[paste_deploy]
flavor = keystone
config_file = {places.ROOT}/glance/glance-api-paste.ini

{keystone.AUTHTOKEN}
"""


def start(lab: runtime.Lab) -> None:
    config = lab.write_ini('glance/glance-api.conf', CONFIG)
    lab.write('glance/glance-api-paste.ini', (
        ENVIRONMENT.path / 'etc/glance/glance-api-paste.ini').read_text())
    mariadb.create(lab, NAME, f'{ENVIRONMENT.key}-{NAME}', lambda: lab.run(
        NAME, ENVIRONMENT.program('glance-manage'), '--config-file', config,
        'db', 'sync'))
    gunicorn.serve(lab, NAME, ENVIRONMENT, 'glance.wsgi.api:application', PORT,
                   {'OS_GLANCE_CONFIG_DIR': str(config.parent)})
    keystone.register('image', URL)
    keystone.wait_for_api(lab, NAME, PORT)

    admin = keystone.session()
    admin.post(f'{URL}/v2/images', json={
        'id': topologies.IMAGE, 'name': 'empty', 'visibility': 'public',
        'disk_format': 'raw', 'container_format': 'bare'})
    admin.put(f'{URL}/v2/images/{topologies.IMAGE}/file', data=bytes(1024),
              headers={'Content-Type': 'application/octet-stream'})


SERVICE = runtime.Service(NAME, start, environment=ENVIRONMENT)
