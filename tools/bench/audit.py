"""Time "segdel audit" on a large cloud.

Usage: python -m tools.bench.audit NETWORKS

In a lab, one real tunnel network with a DHCP port and nine bound ports
is copied in the database, since the API would take hours. Every tenth copy is
then made a VLAN network.
"""

import os
import pathlib
import subprocess
import sys
import time
from typing import Any

from neutronclient.v2_0 import client
import pymysql

from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.sources import releases

SEGDEL = pathlib.Path(sys.executable).with_name('segdel')
USER_PORTS = 9
TABLES = ('networks', 'networksegments', 'subnets', 'ports', 'ipallocations',
          'ipallocationpools', 'ml2_port_bindings', 'ml2_port_binding_levels',
          'portsecuritybindings')
IDS = ('id', 'network_id', 'subnet_id', 'port_id', 'segment_id')
# More than the first network has rows in standardattributes.
STRIDE = 100


def make_first_network() -> None:
    api = client.Client(session=keystone.session())
    network = api.create_network({'network': {}})['network']['id']
    api.create_subnet({'subnet': {'network_id': network, 'ip_version': 4,
                                  'cidr': '10.0.0.0/24'}})
    for _ in range(USER_PORTS):
        api.create_port({'port': {'network_id': network,
                                  'binding:host_id': 'lab'}})
    deadline = time.monotonic() + 120
    while not api.list_ports(status='ACTIVE')['ports']:
        assert time.monotonic() < deadline, 'no ACTIVE DHCP port'
        time.sleep(0.5)


def copied(table: str, column: str) -> str:
    """The column's value in copy number ``seq``."""
    if column == 'standard_attr_id' or (table, column) == (
            'standardattributes', 'id'):
        return f'{column} + seq * {STRIDE}'
    if column == 'segmentation_id':
        return f'{column} + seq'
    if column in IDS:
        return f"CONCAT(LEFT({column}, 28), LPAD(seq, 8, '0'))"
    return f'`{column}`'


def add_copies(cursor: Any, first: int, last: int) -> None:
    cursor.execute('SET foreign_key_checks = 0')
    for table in ('standardattributes', *TABLES):
        cursor.execute(f'CREATE TABLE IF NOT EXISTS first_{table} '
                       f'SELECT * FROM {table}')
        cursor.execute(f'SHOW COLUMNS FROM {table}')
        values = ', '.join(copied(table, row[0]) for row in cursor.fetchall())
        cursor.execute(f'INSERT INTO {table} SELECT {values} '
                       f'FROM first_{table}, seq_{first}_to_{last}')
        cursor.execute(f'ANALYZE TABLE {table}')


def measure(size: int) -> None:
    make_first_network()
    cursor = pymysql.connect(host='127.0.0.1', user='root', database='neutron',
                             autocommit=True, ssl_disabled=True).cursor()
    cursor.execute('SET GLOBAL innodb_buffer_pool_size = 1 << 29')
    add_copies(cursor, 1, size - 1)
    cursor.execute(
        "UPDATE networksegments SET network_type = 'vlan', physical_network = "
        "'physnet0', segmentation_id = segmentation_id / 10 "
        'WHERE segmentation_id % 10 = 0')
    started = time.monotonic()
    audit = subprocess.Popen([SEGDEL, 'audit', '--timeout=300'])
    usage = os.wait4(audit.pid, 0)[2]
    print(f'{time.monotonic() - started:.0f} s, of which '
          f'{usage.ru_utime + usage.ru_stime:.1f} s of its own CPU time; '
          f'peak RSS {usage.ru_maxrss / 1000:.0f} MB')


if __name__ == '__main__':
    if sys.argv[1] == '--inside':
        measure(int(sys.argv[2]))
    else:
        sys.exit(subprocess.call([
            SEGDEL, 'lab', f'--neutron={releases.NEWEST}', '--',
            sys.executable, __file__, '--inside', sys.argv[1]]))
