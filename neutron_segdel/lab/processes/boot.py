"""Inside the namespaces: start the services, then run the user's command."""

from collections.abc import Callable
from collections.abc import Sequence
import json
import os
import pathlib
import subprocess
import sysconfig

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import services
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.processes import restart
from neutron_segdel.lab.processes import starter
from neutron_segdel.lab.services import callback_causes
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.services import no_placement
from neutron_segdel.lab.services import sandbox
from neutron_segdel.lab.services import tempest

WATCH_INTERVAL = 0.05


def run(spec: specs.Spec, command: Sequence[str], logs: pathlib.Path) -> None:
    lab = runtime.Lab(spec, logs, services.select(spec))
    run_lab(lab, lambda: run_command(lab, command))


def run_lab(lab: runtime.Lab, work: Callable[[], int]) -> None:
    """Start the lab, and leave the status of ``work`` for the launcher."""
    spec = lab.spec
    outcome: dict[str, int | str]
    # dnsmasq reads its files as nobody.
    users_umask = os.umask(0o022)
    try:
        with progress.step(f'Neutron {spec.title} ({spec.state}) is ready'):
            start_services(lab)
        os.umask(users_umask)
        outcome = {'status': work()}
    except Exception as error:
        outcome = {'error': errors.describe(error)}
    (lab.logs / specs.OUTCOME_FILE).write_text(json.dumps(outcome))


def start_services(lab: runtime.Lab) -> None:
    sandbox.isolate(lab)
    callback_causes.install(lab)
    no_placement.install(lab)
    user_settings.link(lab.spec.configs)
    user_settings.take()
    starter.start(lab, lab.services)


def command_environ(logs: pathlib.Path) -> dict[str, str]:
    # A proxy, or the settings of the user's own cloud, would lead elsewhere.
    environ = {name: value for name, value in os.environ.items()
               if not name.startswith(('OS_', 'TEMPEST_'))
               and not name.lower().endswith('_proxy')}
    environ.update(
        keystone.ADMIN_ENVIRON,
        PATH=os.pathsep.join([sysconfig.get_path('scripts'),
                              environ.get('PATH', ''), places.SYSTEM_PATH]),
        PWD=str(tempest.WORKSPACE),
        TEMPEST_CONFIG_DIR=str(tempest.WORKSPACE / 'etc'),
        MYSQL_UNIX_PORT=str(mariadb.SOCKET),
        SEGDEL_LAB_LOGS=str(logs))
    return environ


def run_command(lab: runtime.Lab, command: Sequence[str]) -> int:
    listener = restart.listen()
    try:
        process = subprocess.Popen(command, cwd=tempest.WORKSPACE,
                                   env=command_environ(lab.logs))
    except OSError as error:
        progress.say(f'cannot run {command[0]}: {error.strerror}. Commands '
                     'start in the Tempest workspace; give an absolute path')
        return 127 if isinstance(error, FileNotFoundError) else 126
    while True:
        try:
            status = process.wait(WATCH_INTERVAL)
        except subprocess.TimeoutExpired:
            status = None
        restart.answer(listener, lambda: starter.restart(lab))
        lab.check_daemons()
        if status is not None:
            return status if status >= 0 else 128 - status
