"""Recognise the networks of a check by their names, and remove them."""

import re
import secrets
from typing import Any

from neutron_segdel.cloud import login as logins
from neutron_segdel.console import errors
from neutron_segdel.console import progress

ANY_RUN = 'segdel-check-[0-9a-f]{8}'


def new_prefix() -> str:
    return f'segdel-check-{secrets.token_hex(4)}'


def probe_name(prefix: str) -> str:
    """Return a network name in the form that the scenarios use."""
    return f'{prefix}-segdel-0'


def find(login: logins.Login, prefix: str = ANY_RUN) -> list[dict[str, Any]]:
    networks = login.api.list_networks(
        **login.project_filter, fields=['id', 'name'])['networks']
    return [network for network in networks
            if re.fullmatch(rf'{prefix}-segdel-\d+',
                            network.get('name') or '')]


def remove(login: logins.Login, networks: list[dict[str, Any]]) -> None:
    for network in networks:
        for port in login.api.list_ports(network_id=network['id'])['ports']:
            # Ours have no owner. One that has was put there by someone else,
            # unless it is a DHCP port, which goes with the network.
            if not port['device_owner']:
                login.api.delete_port(port['id'])
        login.api.delete_network(network['id'])
        progress.say(f'removed network {network["name"]}')


def remove_all(login: logins.Login, prefix: str) -> list[str]:
    """Remove what can be removed of one run. Describe the rest."""
    try:
        with logins.plain_errors():
            networks = find(login, prefix)
    except errors.SegdelError as error:
        return [f'any network named {prefix}-* ({error})']
    left = []
    for network in networks:
        try:
            with logins.plain_errors():
                remove(login, [network])
        except errors.SegdelError as error:
            left.append(
                f'network {network["name"]}, {network["id"]} ({error})')
    return left
