"""RabbitMQ."""

import contextlib
import pathlib
import re

import amqp

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime

NAME = 'rabbitmq'
# The wrapper in /usr/sbin would switch to the host's user and data.
SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server'
URL = f'rabbit://guest:guest@{places.MAIN_HOST.address}:5672/'

CONFIG = """\
loopback_users = none
log.console = true
log.file = false
"""


def _shorten_code_path(lab: runtime.Lab) -> dict[str, str]:
    """Link Erlang's modules into one folder, so that it starts sooner."""
    folder = lab.folder(f'{NAME}/modules')
    plugins = pathlib.Path(SERVER).resolve().parents[1] / 'plugins'
    for libraries in (plugins, pathlib.Path('/usr/lib/erlang/lib')):
        for module in libraries.glob('*/ebin/*.beam'):
            with contextlib.suppress(FileExistsError):
                (folder / module.name).symlink_to(module)
        # RabbitMQ compiles every listed module to look for boot steps, which
        # only its own have. Unlisted, the others load when they are called.
        for app in libraries.glob('[!r]*/ebin/*.app'):
            (folder / app.name).write_bytes(re.sub(
                rb'\{modules,\s*\[[^]]*\]', b'{modules, []', app.read_bytes()))
    return {'RABBITMQ_SERVER_CODE_PATH': str(folder),
            'RABBITMQ_PLUGINS_DIR': str(plugins)}


def start(lab: runtime.Lab) -> None:
    home = lab.folder(NAME)
    lab.spawn(
        NAME, SERVER, host=places.MAIN_HOST, **_shorten_code_path(lab),
        HOME=str(home),
        RABBITMQ_NODENAME='rabbit@localhost',
        RABBITMQ_CONF_ENV_FILE=str(home / 'absent'),
        RABBITMQ_ADVANCED_CONFIG_FILE=str(home / 'absent.config'),
        RABBITMQ_CONFIG_FILE=str(lab.write(f'{NAME}/rabbitmq.conf', CONFIG)),
        RABBITMQ_ENABLED_PLUGINS_FILE=str(lab.write(f'{NAME}/plugins', '[].')),
        RABBITMQ_MNESIA_BASE=str(home), RABBITMQ_LOG_BASE=str(home),
        ERL_CRASH_DUMP=str(lab.logs / 'erl_crash.dump'),
        # One scheduler that never spins leaves the cores to Python.
        RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=(
            '+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none +Q 1024'))
    lab.wait_for_port(NAME, 5672)


def wait_for_consumer(lab: runtime.Lab, name: str, queue: str) -> None:
    """Wait for a queue's consumer. An earlier call would be lost for 60 s."""
    def is_consumed() -> bool:
        try:
            with amqp.Connection('127.0.0.1') as connection:
                found = connection.channel().queue_declare(queue, passive=True)
        except (OSError, amqp.AMQPError):
            return False
        return bool(found.consumer_count)

    lab.wait_for(name, f'a consumer on queue {queue}', is_consumed, 0.1)


SERVICE = runtime.Service(NAME, start, programs={SERVER: 'rabbitmq-server'})
