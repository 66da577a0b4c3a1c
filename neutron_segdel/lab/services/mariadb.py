"""MariaDB, and databases that are migrated once and then loaded."""

from collections.abc import Callable
import pathlib
import socket

from neutron_segdel.lab import cache
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies

NAME = 'mariadb'
SOCKET = places.ROOT / 'mariadb.sock'
CLIENT_OPTIONS = ('--no-defaults', f'--socket={SOCKET}')

CONFIG = f"""\
[mysqld]
user = root
datadir = {places.ROOT}/{NAME}
socket = {SOCKET}
bind-address = 127.0.0.1
character-set-server = utf8mb3
# Only the lab can reach it, and this spares making the system tables.
skip-grant-tables
innodb-buffer-pool-size = 32M
innodb-log-file-size = 16M
key-buffer-size = 1M
aria-pagecache-buffer-size = 1M
"""


def url(database: str, port: int = topologies.DATABASE_PORT) -> str:
    return f'mysql+pymysql://root@127.0.0.1:{port}/{database}?charset=utf8'


def _listens() -> bool:
    """Tell whether the socket accepts. Its file exists a moment earlier."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(SOCKET)) == 0


def start(lab: runtime.Lab) -> None:
    lab.folder(NAME)
    lab.spawn(NAME, 'mariadbd',
              f'--defaults-file={lab.write("mariadb.cnf", CONFIG)}')
    lab.wait_for(NAME, 'its socket', _listens)


def create(lab: runtime.Lab, database: str, key: str,
           migrate: Callable[[], None]) -> None:
    """Fill a new database from the dump that ``migrate`` led to once.

    The dump is taken before the service starts, so it has no lab's data.
    """
    def execute(*args: str) -> None:
        lab.run(NAME, 'mariadb', *CLIENT_OPTIONS, *args)

    migrated = False

    def migrate_and_dump(folder: pathlib.Path) -> None:
        nonlocal migrated
        migrate()
        lab.run(NAME, 'mariadb-dump', *CLIENT_OPTIONS, '--skip-add-locks',
                '--skip-disable-keys', '--skip-add-drop-table',
                f'--result-file={folder}/dump.sql', database)
        migrated = True

    execute('-e', f'CREATE DATABASE {database}')
    folder = cache.directory(f'databases/{key}', migrate_and_dump)
    if not migrated:
        # Through a link, as "source" cannot take every path.
        link = places.ROOT / f'{database}.sql'
        link.symlink_to(folder / 'dump.sql')
        execute('--abort-source-on-error', '-e', f'source {link}', database)


SERVICE = runtime.Service(NAME, start, programs={
    'mariadbd': 'mariadb-server-core', 'mariadb-dump': 'mariadb-client'})
