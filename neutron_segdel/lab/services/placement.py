"""The Placement API."""

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.sources import environments

NAME = 'placement'
# Placement, Nova and Glance of one series, which share most of their packages.
ENVIRONMENT = environments.Environment('nova-34.0.0', ('3.11', '3.12', '3.13'))
PORT = 8778

CONFIG = f"""\
[placement_database]
connection = {mariadb.url(NAME)}

{keystone.AUTHTOKEN}
"""


def start(lab: runtime.Lab) -> None:
    config = lab.write_ini('placement/placement.conf', CONFIG)
    mariadb.create(lab, NAME, f'{ENVIRONMENT.key}-{NAME}', lambda: lab.run(
        NAME, ENVIRONMENT.program('placement-manage'), '--config-file', config,
        'db', 'sync'))
    serve_api(lab)
    keystone.register(NAME, f'http://127.0.0.1:{PORT}')
    keystone.wait_for_api(lab, NAME, PORT)


def serve_api(lab: runtime.Lab) -> None:
    gunicorn.serve(lab, NAME, ENVIRONMENT, 'placement.wsgi.api:application',
                   PORT, {'OS_PLACEMENT_CONFIG_DIR': str(lab.folder(NAME))})


SERVICE = runtime.Service(NAME, start, environment=ENVIRONMENT)
