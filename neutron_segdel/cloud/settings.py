"""Find a cloud's settings as the "openstack" client does."""

import argparse
from collections.abc import Iterator
import contextlib
import getpass
import logging
import os
import sys
from typing import Any

from keystoneauth1 import exceptions
from openstack.config import loader
import openstack.exceptions
import yaml

from neutron_segdel.console import errors
from neutron_segdel.console import options


class _Clouds(loader.OpenStackConfig):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for cloud in self.cloud_config['clouds'].values():
            # YAML reads an empty value as null, which the loader trips over.
            if isinstance(cloud, dict) and not cloud.get('region_name'):
                cloud.pop('region_name', None)

    def auth_config_hook(self, config: dict[str, Any]) -> dict[str, Any]:
        given = {**config, **config['auth']}
        if given.get('token') and config['auth_type'] == 'password' and not (
                given.get('username') or given.get('user_id')):
            config['auth_type'] = 'token'
        if config['auth_type'] in ('token', 'v3token'):
            # An openrc sets these, and the plugin would not take them.
            for key in ('user_domain_id', 'user_domain_name'):
                config['auth'].pop(key, None)
        return config


def _refuse_skipped_file(record: logging.LogRecord) -> bool:
    """Raise for a broken clouds.yaml, which the loader would just skip."""
    if isinstance(record.args, tuple) and record.msg.startswith('Skipping'):
        raise _broken_file(*record.args)
    return False


def _broken_file(path: Any, error: Any) -> errors.SegdelError:
    # The parser's own message may quote the password.
    mark = getattr(error, 'problem_mark', None)
    line = f', line {mark.line + 1}' if mark else ''
    return errors.SegdelError(
        f'{path}{line} is not valid YAML in UTF-8; mend it, and quote any '
        'value with special characters')


logging.getLogger('openstack.config').addFilter(_refuse_skipped_file)
logging.getLogger('openstack.config').setLevel(logging.WARNING)


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except yaml.YAMLError as error:
        raise _broken_file('clouds.yaml', error) from None
    except (openstack.exceptions.SDKException,
            exceptions.AuthPluginException) as error:
        raise errors.SegdelError(
            f'cannot use these credentials ({str(error).rstrip(".")}); check '
            'clouds.yaml, the OS_* variables and the --os-* flags') from error
    except (AttributeError, TypeError) as error:
        raise errors.SegdelError(
            'cannot use these credentials; in clouds.yaml, the auth section '
            'must be a mapping that fits auth_type') from error
    except (LookupError, ValueError):
        raise errors.SegdelError(
            'cannot use these credentials; openstacksdk takes braces in a '
            'value for a template, and needs a number for a timeout. Put such '
            'a secret in the auth section of clouds.yaml') from None


def add_arguments(parser: argparse.ArgumentParser, timeout_help: str) -> None:
    with _plain_errors():
        _Clouds().register_argparse_arguments(
            parser, parser.get_default('argv') or [], ['network'])
    # The libraries' defaults for these would overrule clouds.yaml.
    parser.set_defaults(os_interface=os.environ.get('OS_INTERFACE'),
                        insecure=None)
    parser.add_argument_group(conflict_handler='resolve').add_argument(
        '--timeout', metavar='SECONDS', type=options.positive,
        help=timeout_help)


def load(args: argparse.Namespace) -> Any:
    """Return openstacksdk's CloudRegion."""
    flags = argparse.Namespace(**{
        key: value for key, value in vars(args).items()
        if key.startswith(('os_', 'tls_', 'insecure'))})
    with _plain_errors():
        ask: Any = getpass.getpass if sys.stdin.isatty() else None
        clouds = _Clouds(pw_func=ask)
        if not (args.os_cloud or os.environ.get('OS_CLOUD') or any(
                os.environ.get(key.upper()) or getattr(flags, key, None)
                for key in ('os_auth_url', 'os_endpoint'))):
            raise errors.SegdelError(
                'no cloud is named; give --os-cloud NAME, or source an openrc')
        return clouds.get_one(args.os_cloud, argparse=flags)
