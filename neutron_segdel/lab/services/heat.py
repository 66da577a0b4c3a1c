"""The Heat API and engine."""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import rabbitmq
from neutron_segdel.lab.sources import environments

NAME = 'heat'
ENVIRONMENT = environments.Environment('heat-27.0.1',
                                       ('3.11', '3.12', '3.13', '3.14'))
PORT = 8004

CONFIG = f"""\
[DEFAULT]
transport_url = {rabbitmq.URL}
num_engine_workers = 1
auth_encryption_key = throwaway-lab-key-of-32-letters.

[database]
connection = {mariadb.url(NAME)}

[paste_deploy]
api_paste_config = {places.ROOT}/heat/api-paste.ini

[trustee]
auth_type = password
auth_url = {keystone.URL}
username = admin
password = {keystone.PASSWORD}
user_domain_id = default

{keystone.AUTHTOKEN}
"""


def start(lab: runtime.Lab) -> None:
    # Heat looks for its configuration in $HOME.
    home = str(lab.write_ini('heat/heat.conf', CONFIG).parent)
    lab.write('heat/api-paste.ini',
              (ENVIRONMENT.path / 'etc/heat/api-paste.ini').read_text())
    mariadb.create(lab, NAME, ENVIRONMENT.key, lambda: lab.run(
        NAME, ENVIRONMENT.program('heat-manage'), 'db_sync', HOME=home))
    lab.spawn('heat-engine', ENVIRONMENT.program('heat-engine'), HOME=home)
    gunicorn.serve(lab, NAME, ENVIRONMENT, 'heat.wsgi.api:application', PORT,
                   {'HOME': home})
    keystone.register('orchestration',
                      f'http://127.0.0.1:{PORT}/v1/$(project_id)s')
    keystone.wait_for_api(lab, NAME, PORT)
    rabbitmq.wait_for_consumer(lab, 'heat-engine', 'engine')


SERVICE = runtime.Service(NAME, start, environment=ENVIRONMENT)
