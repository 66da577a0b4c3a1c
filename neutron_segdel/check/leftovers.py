"""Recognise the networks of a check by their names, and remove them."""

import re
import secrets
from typing import Any

from neutron_segdel import progress
from neutron_segdel.check import login as logins

ANY_RUN = 'segdel-check-[0-9a-f]{8}'


def new_prefix() -> str:
    return f'segdel-check-{secrets.token_hex(4)}'


def probe_name(prefix: str) -> str:
    """In the form that the scenarios give their own networks."""
    return f'{prefix}-segdel-0'


def find(login: logins.Login, prefix: str = ANY_RUN) -> list[dict[str, Any]]:
    networks = login.neutron.list_networks(
        project_id=login.access.project_id, fields=['id', 'name'])['networks']
    return [network for network in networks
            if re.fullmatch(rf'{prefix}-segdel-\d+', network['name'])]


def remove(login: logins.Login, networks: list[dict[str, Any]]) -> None:
    for network in networks:
        for port in login.neutron.list_ports(
                network_id=network['id'])['ports']:
            # Ours have no owner. One that has was put there by someone else,
            # unless it is a DHCP port, which goes with the network.
            if not port['device_owner']:
                login.neutron.delete_port(port['id'])
        login.neutron.delete_network(network['id'])
        progress.say(f'removed network {network["name"]}')
