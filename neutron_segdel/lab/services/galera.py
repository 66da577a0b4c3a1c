"""MariaDB as a Galera cluster, in which every node takes writes."""

import pathlib
import shutil
import subprocess

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import mariadb

NAME = 'galera'
# The daemon that copies a node's files to a new one will not run as root.
USER = 'nobody'
# From a node's SQL port to the three that Galera needs.
GROUP, INCREMENTAL, SNAPSHOT = 1000, 1100, 1200

CONFIG = """\
datadir = {folder}/data
socket = {folder}/sock
pid-file = {folder}/pid
tmpdir = {folder}
port = {port}
binlog-format = ROW
innodb-autoinc-lock-mode = 2
wsrep-on = ON
wsrep-provider = /usr/lib/galera/libgalera_smm.so
# From 11.4, this plugin would forbid changing the provider's options.
loose-plugin-wsrep-provider = OFF
wsrep-cluster-address = gcomm://{members}
wsrep-node-name = {folder.name}
wsrep-node-address = 127.0.0.1:{group}
wsrep-sst-method = rsync
wsrep-sst-receive-address = 127.0.0.1:{snapshot}
wsrep-provider-options = "{options}"
# As oslo.db advises: a client reads what it has written through another node.
wsrep-sync-wait = 1
"""
# A node that gets SIGKILL is started again, and rejoins the other two.
SUPERVISOR = """\
while mariadbd "$@"; status=$?; [ $status = 137 ]; do set -- "$1"; done
exit $status
"""


def folder(index: int) -> pathlib.Path:
    return places.ROOT / f'{NAME}-{index + 1}'


def start(lab: runtime.Lab) -> None:
    ports = [topologies.DATABASE_PORT + index
             for index in range(topologies.GALERA_NODES)]
    members = ','.join(f'127.0.0.1:{port + GROUP}' for port in ports)
    for index, port in enumerate(ports):
        _start_node(lab, folder(index), port, members, is_first=not index)
    mariadb.SOCKET.symlink_to(folder(0) / 'sock')


def _start_node(lab: runtime.Lab, home: pathlib.Path, port: int, members: str,
                is_first: bool) -> None:
    # Galera keeps its own tables in the database "mysql".
    (home / 'data/mysql').mkdir(parents=True)
    for path in (home, *home.rglob('*')):
        shutil.chown(path, USER)
    options = (f'gmcast.listen_addr=tcp://127.0.0.1:{port + GROUP};'
               f'ist.recv_addr=127.0.0.1:{port + INCREMENTAL};gcache.size=8M')
    # Of two values the last wins, except for the user.
    common = mariadb.CONFIG.replace('user = root', f'user = {USER}')
    config = lab.write(f'{home.name}/my.cnf', common + CONFIG.format(
        folder=home, port=port, members=members, options=options,
        group=port + GROUP, snapshot=port + SNAPSHOT))
    lab.spawn(home.name, 'sh', '-c', SUPERVISOR, 'sh',
              f'--defaults-file={config}',
              *['--wsrep-new-cluster'] * is_first, host=places.MAIN_HOST,
              TMPDIR=str(home))

    def is_synced() -> bool:
        return b'Synced' in subprocess.run(
            ['mariadb', '--no-defaults', f'--socket={home}/sock', '-e',
             "SHOW STATUS LIKE 'wsrep_local_state_comment'"],
            capture_output=True).stdout

    lab.wait_for(home.name, 'it to be in sync', is_synced, 0.2)


SERVICE = runtime.Service(NAME, start, programs={
    **mariadb.SERVICE.programs, 'wsrep_sst_rsync': 'mariadb-server'})
