"""A cloud's agents, which only an admin sees."""

from tempest.lib import exceptions

from neutron_segdel.cloud import login as logins
from neutron_segdel.console import errors
from neutron_segdel_tempest.common import hosts


def read(login: logins.Login) -> list[hosts.Agent]:
    """List the agents. Raise unless this is an admin, with segments."""
    aliases = {extension['alias'] for extension in
               login.api.list_extensions()['extensions']}
    if 'segment' not in aliases:
        raise errors.SegdelError(
            'this Neutron has no segments extension, so nobody can delete a '
            'segment and hit the bug; add "segments" to service_plugins to '
            'test it')
    try:
        agents = login.api.list_agents()['agents']
    except exceptions.Forbidden:
        agents = []
    if not agents and login.access and 'admin' not in login.access.role_names:
        raise errors.SegdelError(
            f'{login.access.username} is not an admin, and segments are '
            'admin-only; log in with the admin role')
    return [_complete(agent) for agent in agents]


def _complete(agent: hosts.Agent) -> hosts.Agent:
    """Drop the nulls from an agent's free-form configurations."""
    settings = agent.get('configurations') or {}
    return {**agent, 'configurations': {
        key: value for key, value in settings.items() if value is not None}}
