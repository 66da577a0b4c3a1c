"""What Neutron's agents have in common."""

from collections.abc import Callable
from collections.abc import Sequence
import logging
import time
from typing import Any

from keystoneauth1 import exceptions as keystone_exceptions
from neutronclient.common import exceptions
from neutronclient.v2_0 import client

from neutron_segdel.console import ini
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import libraries
from neutron_segdel.lab.services import neutron

CONFIG = """\
[DEFAULT]
host = {host}
state_path = {state}

[agent]
# The lab is root already.
root_helper = env

[oslo_concurrency]
lock_path = {state}
"""

# The library announces its deprecation whenever a client is made.
logging.getLogger('neutronclient').setLevel(logging.ERROR)


def spawn(lab: runtime.Lab, host: places.Host, binary: str,
          config: str, modules: Sequence[str] = (),
          values: ini.Sections | None = None) -> None:
    common = CONFIG.format(host=host.name, state=lab.folder(host.name))
    files = [places.ROOT / 'neutron/messaging.conf',
             lab.write_ini(f'{host.name}/{binary}.conf', common),
             lab.write_ini(f'{host.name}/{binary}.ini', config, values or {}),
             *user_settings.files()]
    libraries.spawn(lab, log_name(host, binary), topologies.AGENTS_RUN_AFTER,
                    binary, modules, neutron.config_options(files), host)


def wait_until_alive(lab: runtime.Lab, host: places.Host,
                     binary: str) -> None:
    spawned = time.strftime('%Y-%m-%d %H:%M:%S', time.gmtime(
        (places.ROOT / host.name / f'{binary}.ini').stat().st_mtime))
    # After a restart, the last process's report is still fresh.
    wait_for_report(lab, host, binary,
                    lambda agent: agent['started_at'] >= spawned)


def wait_for_report(lab: runtime.Lab, host: places.Host, binary: str,
                    is_wanted: Callable[[Any], object] = bool) -> None:
    api = client.Client(session=keystone.session(),
                        endpoint_override=neutron.URL)

    def is_alive() -> bool:
        if not lab.ready_file(neutron.API.name).exists():
            return False
        try:
            agents = api.list_agents(host=host.name, binary=binary)['agents']
        except (exceptions.NeutronClientException,
                keystone_exceptions.ClientException):
            return False
        return any(agent['alive'] and is_wanted(agent) for agent in agents)

    lab.wait_for(log_name(host, binary), 'Neutron to report it alive',
                 is_alive, 0.1)


def log_name(host: places.Host, program: str) -> str:
    return program if host == places.MAIN_HOST else f'{host.name}-{program}'
