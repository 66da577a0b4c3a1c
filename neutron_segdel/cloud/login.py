"""Log in to a cloud, and find its Neutron."""

import argparse
from collections.abc import Iterator
import contextlib
import dataclasses
import logging
from typing import Any

from keystoneauth1 import adapter
from keystoneauth1 import exceptions
from tempest.lib import exceptions as tempest_exceptions
import urllib3

from neutron_segdel.cloud import limits
from neutron_segdel.cloud import settings
from neutron_segdel.cloud import transport
from neutron_segdel.console import errors

TIMEOUT = 30
READ_AGAIN = urllib3.Retry(
    status=3, connect=0, read=0, other=0, allowed_methods=['GET'],
    status_forcelist=[429, 503], backoff_factor=0.5, raise_on_status=False)

# Their warnings would repeat our one sentence, or announce a deprecation.
for _library in ('keystoneauth', 'openstack', 'tempest'):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


@dataclasses.dataclass(frozen=True)
class Login:
    api: transport.Client
    # keystoneauth's AccessInfo: who, in which project, with which roles.
    # None for a token that is sent as it is.
    access: Any
    region: str
    # These look for their endpoints when first used.
    placement: adapter.Adapter
    compute: adapter.Adapter

    @property
    def project_filter(self) -> dict[str, str]:
        return {'project_id': self.access.project_id} if self.access else {}

    def __str__(self) -> str:
        who = (f'{self.access.username}, in project {self.access.project_name}'
               if self.access else "the token's user")
        return (f'As {who}, at {self.api.url} (region '
                f'{self.region or "not set"})')


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what the client libraries raise into one sentence."""
    try:
        yield
    except (exceptions.Unauthorized, tempest_exceptions.Unauthorized) as error:
        raise errors.SegdelError(
            'Keystone refused the login; check the user and the secret, the '
            'project and their domains') from error
    except (exceptions.ConnectionError, exceptions.DiscoveryFailure,
            ConnectionError) as error:
        # Version discovery hides the cause behind an error of its own.
        for cause in (error, error.__context__):
            if isinstance(cause, exceptions.SSLError):
                raise errors.SegdelError(
                    f'TLS failed ({_line(cause)}); name the CA file in '
                    'cacert or OS_CACERT, and any client certificate in cert '
                    'or OS_CERT') from error
        raise errors.SegdelError(
            f'cannot reach the cloud ({_line(error)}); check auth_url and '
            'the interface') from error
    except exceptions.EndpointNotFound as error:
        raise errors.SegdelError(
            f'{_line(error)}; check the region and the interface') from error
    except (exceptions.ClientException, OSError,
            tempest_exceptions.TempestException) as error:
        raise errors.SegdelError(
            f'a request to the cloud failed: {_line(error)}') from error


def log_in(args: argparse.Namespace, is_audit: bool = False) -> Login:
    """Log in. An audit also needs one region, and retries its reads."""
    cloud = settings.load(args)
    if cloud.config['auth_type'] in ('password', 'v3password'):
        _check_password_login(cloud.get_auth_args())

    session = cloud.get_session()
    session.timeout = args.timeout or session.timeout or TIMEOUT
    for scheme, inner in list(session.session.adapters.items()):
        if is_audit:
            inner.max_retries = READ_AGAIN
        session.mount(scheme, limits.Bounded(inner, session.timeout))
    access = (session.auth.get_access(session)
              if hasattr(session.auth, 'get_access') else None)
    if access and not access.project_id:
        raise errors.SegdelError(
            'this login has no project, which the networks need; set '
            'project_name or OS_PROJECT_NAME')
    region = cloud.get_region_name('network') or ''
    if access and is_audit and not region:
        region = _only_region(access.service_catalog)
    interface = cloud.get_interface('network') or 'public'
    api = transport.Client(
        session, cloud.get_endpoint('network') or session.get_endpoint(
            service_type=cloud.get_service_type('network'),
            service_name=cloud.get_service_name('network'),
            region_name=region or None, interface=interface), is_audit)
    # Regions may share a Placement, but each has its own Nova.
    return Login(api, access, region,
                 _adapter(cloud, 'placement',
                          cloud.get_region_name('placement') or region),
                 _adapter(cloud, 'compute', region))


def _only_region(catalog: Any) -> str:
    regions = {endpoint.region_name or ''
               for service in ('network', 'compute')
               for endpoint in catalog.get_endpoint_data_list(
                   service_type=service, interface=None)}
    if len(regions) > 1:
        raise errors.SegdelError(
            f'this cloud has the regions {", ".join(sorted(regions))}; name '
            'one with --os-region-name')
    return min(regions, default='')


def _adapter(cloud: Any, service: str, region: str) -> adapter.Adapter:
    return adapter.Adapter(
        cloud.get_session(), service_type=cloud.get_service_type(service),
        service_name=cloud.get_service_name(service),
        region_name=region or None,
        interface=cloud.get_interface(service) or 'public',
        endpoint_override=cloud.get_endpoint(service))


def _check_password_login(auth: dict[str, Any]) -> None:
    if not (auth.get('username') or auth.get('user_id')):
        raise errors.SegdelError(
            'this login has no user; set username or OS_USERNAME, or choose '
            'another auth_type')
    if not auth.get('password'):
        raise errors.SegdelError(
            'this login has no password; put it in secure.yaml or '
            'OS_PASSWORD, or run this on a terminal to be asked for it')


def _line(error: Exception) -> str:
    return ' '.join(str(error).split()).rstrip('.')
