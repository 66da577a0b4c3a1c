"""Log in as other OpenStack clients do, within what Tempest can repeat."""

from collections.abc import Iterator
import contextlib
import dataclasses
import logging
import os
from typing import Any

from keystoneauth1 import exceptions
from neutronclient.common import exceptions as neutron_exceptions
from neutronclient.v2_0 import client
from openstack.config import loader
import openstack.exceptions
import yaml

from neutron_segdel import errors

TIMEOUT = 30

# Their warnings would repeat our one sentence, or announce a deprecation.
for _library in ('keystoneauth', 'neutronclient', 'openstack'):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


@dataclasses.dataclass(frozen=True)
class Login:
    neutron: Any
    # keystoneauth's AccessInfo: who, in which project, with which roles.
    access: Any
    password: str = dataclasses.field(repr=False)
    auth_url: str
    region: str
    interface: str
    # True, False, or the path of a CA file.
    verify: bool | str


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what the client libraries raise into one sentence."""
    try:
        yield
    except exceptions.Unauthorized as error:
        raise errors.SegdelError(
            'Keystone refused the login; check the user name, the password, '
            'the project and their domains') from error
    except (exceptions.ConnectionError, exceptions.DiscoveryFailure) as error:
        # Version discovery hides the cause behind an error of its own.
        for cause in (error, error.__context__):
            if isinstance(cause, exceptions.SSLError):
                raise errors.SegdelError(
                    f'TLS failed ({_line(cause)}); name the CA file in '
                    'cacert or OS_CACERT') from error
        raise errors.SegdelError(
            f'cannot reach the cloud ({_line(error)}); check auth_url and '
            'the interface') from error
    except exceptions.EndpointNotFound as error:
        raise errors.SegdelError(
            f'{_line(error)}; check the region and the interface') from error
    except (exceptions.ClientException, OSError,
            neutron_exceptions.NeutronClientException) as error:
        raise errors.SegdelError(
            f'a request to the cloud failed: {_line(error)}') from error


def log_in(cloud_name: str | None) -> Login:
    cloud = _load(cloud_name)
    auth = cloud.get_auth_args()
    verify, client_certificate = cloud.get_requests_verify_args()
    if client_certificate:
        raise _not_by_password('a client certificate')
    if not (auth.get('username') or auth.get('user_id')):
        raise errors.SegdelError(
            'this login has no user; set username or OS_USERNAME')
    if not auth.get('password'):
        raise errors.SegdelError(
            'this login has no password; put it in secure.yaml, or use '
            'OS_* variables with OS_PASSWORD')

    session = cloud.get_session()
    session.timeout = TIMEOUT
    access = session.auth.get_access(session)
    if not access.project_id:
        raise errors.SegdelError(
            'this login has no project, which the networks need; set '
            'project_name or OS_PROJECT_NAME')
    region = cloud.get_region_name('network') or ''
    interface = cloud.get_interface('network') or 'public'
    return Login(
        client.Client(session=session, region_name=region or None,
                      interface=interface),
        access, str(auth['password']),
        auth['auth_url'].rstrip('/').removesuffix('/v3') + '/v3',
        region, interface, verify)


def _load(cloud_name: str | None) -> Any:
    if not (cloud_name or os.environ.get('OS_CLOUD') or
            os.environ.get('OS_AUTH_URL')):
        raise errors.SegdelError(
            'no cloud is named; give --os-cloud NAME, or source an openrc')
    _check_syntax()
    try:
        clouds = loader.OpenStackConfig()
        kind = clouds.get_one(cloud_name, validate=False).config['auth_type']
        if kind not in ('password', 'v3password'):
            raise _not_by_password(kind)
        return clouds.get_one(cloud_name)
    except (openstack.exceptions.SDKException,
            exceptions.AuthPluginException) as error:
        raise errors.SegdelError(
            f'cannot use these credentials ({_line(error)}); check '
            'clouds.yaml or the OS_* variables') from error
    except (AttributeError, TypeError) as error:
        raise errors.SegdelError(
            'cannot use these credentials; in clouds.yaml, the auth section '
            'must be a mapping that fits auth_type') from error


def _check_syntax() -> None:
    """The loader passes over a broken file, as if it had no clouds."""
    for path in (os.environ.get('OS_CLIENT_CONFIG_FILE', ''),
                 *loader.CONFIG_FILES, *loader.SECURE_FILES):
        if path.endswith('.json') or not os.access(path, os.R_OK):
            continue
        try:
            with open(path) as file:
                yaml.compose(file, yaml.SafeLoader)
        except (yaml.YAMLError, UnicodeError) as error:
            # Its message quotes the line, which may hold the password.
            mark = getattr(error, 'problem_mark', None)
            line = f', line {mark.line + 1}' if mark else ''
            raise errors.SegdelError(
                f'{path}{line} is not valid YAML in UTF-8; mend it, and '
                'quote any value with special characters') from None


def _not_by_password(kind: str) -> errors.SegdelError:
    return errors.SegdelError(
        f'this login uses {kind}, but Tempest logs in by password only; '
        "give an admin's user name and password")


def _line(error: Exception) -> str:
    return ' '.join(str(error).split()).rstrip('.')
