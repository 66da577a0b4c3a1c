"""Keystone, with one admin that the services share."""

import base64
import functools
import http.client
import os
from typing import Any

from keystoneauth1 import identity
from keystoneauth1 import session as sessions

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import gunicorn
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.sources import environments

NAME = 'keystone'
ENVIRONMENT = environments.Environment('keystone-30.0.0',
                                       ('3.11', '3.12', '3.13'))
PORT = 5000
URL = f'http://127.0.0.1:{PORT}/v3'
REGION = 'RegionOne'
PASSWORD = 'throwaway-lab-password'

ADMIN: dict[str, Any] = {
    'auth_url': URL, 'username': 'admin', 'password': PASSWORD,
    'project_name': 'admin', 'user_domain_name': 'Default',
    'project_domain_name': 'Default'}
ADMIN_ENVIRON = {'OS_IDENTITY_API_VERSION': '3', 'OS_REGION_NAME': REGION,
                 **{f'OS_{key.upper()}': ADMIN[key] for key in ADMIN}}
# The body of an ini section that logs in.
LOGIN = 'auth_type = password\n' + ''.join(
    f'{key} = {value}\n' for key, value in ADMIN.items())
AUTHTOKEN = f"""\
[keystone_authtoken]
www_authenticate_uri = {URL}
interface = public
{LOGIN}"""

CONFIG = f"""\
[database]
connection = {mariadb.url(NAME)}

[cache]
backend = dogpile.cache.memory

[identity]
password_hash_rounds = 4

[token]
expiration = 86400

[fernet_tokens]
key_repository = {places.ROOT}/keystone/keys

[fernet_receipts]
key_repository = {places.ROOT}/keystone/keys

[credential]
key_repository = {places.ROOT}/keystone/keys
"""


def start(lab: runtime.Lab) -> None:
    config = lab.write_ini('keystone/keystone.conf', CONFIG)
    # What "keystone-manage fernet_setup" writes, without its start-up time.
    lab.folder('keystone/keys').chmod(0o700)
    for index in range(2):
        lab.write(f'keystone/keys/{index}',
                  base64.urlsafe_b64encode(os.urandom(32)).decode())

    def migrate() -> None:
        manage = (ENVIRONMENT.program('keystone-manage'), '--config-file',
                  config)
        lab.run(NAME, *manage, 'db_sync')
        lab.run(NAME, *manage, 'bootstrap', '--bootstrap-password', PASSWORD,
                '--bootstrap-public-url', URL, '--bootstrap-internal-url', URL,
                '--bootstrap-region-id', REGION)

    mariadb.create(lab, NAME, ENVIRONMENT.key, migrate)
    gunicorn.serve(lab, NAME, ENVIRONMENT, 'keystone.wsgi.api:application',
                   PORT, {'OS_KEYSTONE_CONFIG_FILES': str(config)})
    wait_for_api(lab, NAME, PORT)


def wait_for_api(lab: runtime.Lab, name: str, port: int) -> None:
    def answers() -> bool:
        connection = http.client.HTTPConnection('127.0.0.1', port, timeout=2)
        try:
            connection.request('GET', '/')
            return connection.getresponse().status < 500
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    lab.wait_for(name, f'an answer on port {port}', answers)


@functools.cache
def session() -> sessions.Session:
    admin = sessions.Session(identity.V3Password(**ADMIN), timeout=60)
    admin.session.trust_env = False
    return admin


def register(service_type: str, url: str) -> None:
    """Put a service in the catalog."""
    service = session().post(f'{URL}/services', json={
        'service': {'type': service_type, 'name': service_type}}).json()
    session().post(f'{URL}/endpoints', json={'endpoint': {
        'service_id': service['service']['id'], 'interface': 'public',
        'region_id': REGION, 'url': url}})


def grant_admin(role: str) -> None:
    admin = session()
    [found] = admin.get(f'{URL}/roles?name={role}').json()['roles']
    admin.put(f'{URL}/projects/{admin.get_project_id()}/users/'
              f'{admin.get_user_id()}/roles/{found["id"]}')


SERVICE = runtime.Service(NAME, start, environment=ENVIRONMENT)
