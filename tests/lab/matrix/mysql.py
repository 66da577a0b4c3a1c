"""Boot a lab with MySQL in place of MariaDB."""

import dataclasses

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import services
from neutron_segdel.lab.processes import boot
from neutron_segdel.lab.services import mariadb

OPTIONS = ('--no-defaults', '--user=root', f'--datadir={places.ROOT}/mysql',
           f'--socket={mariadb.SOCKET}', '--bind-address=127.0.0.1',
           '--character-set-server=utf8mb3', '--skip-log-bin',
           # The gate must be able to read the statements.
           '--tls-version=')


def run(spec, command, logs):
    """The first word of ``command`` is the path of mysqld."""
    mysqld, *command = command

    def start(lab):
        lab.run(mariadb.NAME, mysqld, *OPTIONS, '--initialize-insecure')
        lab.spawn(mariadb.NAME, mysqld, *OPTIONS, '--mysqlx=OFF')
        lab.wait_for(mariadb.NAME, 'its socket', mariadb.SOCKET.exists)

    lab = runtime.Lab(spec, logs, [
        dataclasses.replace(service, start=start)
        if service.name == mariadb.NAME else service
        for service in services.select(spec)])
    boot.run_lab(lab, lambda: boot.run_command(lab, command))
