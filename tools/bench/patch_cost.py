"""What the patch adds to a segment delete, and to a port's create and binding.

Usage: python -m tools.bench.patch_cost [SAMPLES [CASE...]]

Starts a stock and a patched lab side by side, and times one request
in each by turns, so that both meet the same load on the machine.
"""

from collections.abc import Callable
from collections.abc import Sequence
import contextlib
import functools
import os
import pathlib
import re
import statistics
import subprocess
import sys
import time
from typing import Any

from neutronclient.common import exceptions
from neutronclient.v2_0 import client
import psutil

from neutron_segdel.console import tables
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.sources import releases

STATES = ('stock', 'patched')
CASES = ('delete, no DHCP port', 'delete, one DHCP port', 'port binding',
         'delete, 1 segment of 100', 'refusal, 500 ports')
# It has labs of its own, with Nova, and counts CPU time.
WITH_NOVA = 'port create, 4,000 servers'
WARM_UP = 5
# Lets the agents finish with the last request, outside the timed one.
SETTLE_SECONDS = 0.15
BOUND_PORTS = """
INSERT INTO standardattributes (id, resource_type)
    SELECT 1000000 + seq, 'ports' FROM seq_1_to_500;
INSERT INTO ports (id, network_id, mac_address, admin_state_up, status,
                   device_id, device_owner, standard_attr_id)
    SELECT UUID(), '{network}', seq, 1, 'DOWN', '', 'compute:x', 1000000 + seq
    FROM seq_1_to_500;
INSERT INTO ml2_port_binding_levels (port_id, host, level, segment_id)
    SELECT id, 'lab', 0, '{segment}' FROM ports;
"""
SERVERS = """
INSERT INTO standardattributes (id, resource_type)
    SELECT 1000000 + seq, 'ports' FROM seq_1_to_4000;
INSERT INTO ports (id, network_id, mac_address, admin_state_up, status,
                   device_id, device_owner, standard_attr_id)
    SELECT UUID(), '{network}', seq, 1, 'DOWN', '', 'compute:x', 1000000 + seq
    FROM seq_1_to_4000;
INSERT INTO ipallocations (port_id, ip_address, subnet_id, network_id)
    SELECT id, INET_NTOA(INET_ATON('10.0.128.0') + mac_address), '{subnet}',
           network_id FROM ports;
"""
PORTS_IN_A_SAMPLE = 10
# Neutron's notifier sends a batch every two seconds.
BATCH_SECONDS = 2.5


def sql(statements: str) -> None:
    subprocess.run(['mariadb', '--no-defaults', 'neutron'], check=True,
                   text=True, input=statements)


def cpu_seconds() -> float:
    """Return the CPU time of Neutron and of the database so far."""
    return sum(sum(each.info['cpu_times'][:2])
               for each in psutil.process_iter(['cmdline', 'cpu_times'])
               if re.search('neutron|mariadbd',
                            ' '.join(each.info['cmdline'] or ())) and
               each.pid != os.getpid())


def timed(request: Callable[..., Any], *args: Any) -> float:
    time.sleep(SETTLE_SECONDS)
    started = time.perf_counter()
    request(*args)
    return time.perf_counter() - started


def serve() -> None:
    """In a lab: answer each case on standard input with its seconds."""
    api = client.Client(session=keystone.session())
    network = api.create_network({'network': {
        'provider:network_type': 'vlan',
        'provider:physical_network': 'physnet1'}})['network']['id']

    def create(kind: str, **fields: Any) -> str:
        body = {kind: {'network_id': network, **fields}}
        return str(getattr(api, f'create_{kind}')(body)[kind]['id'])

    bound = {'binding:host_id': 'lab'}
    new_segment = functools.partial(create, 'segment', network_type='vlan',
                                    physical_network='physnet0')

    @functools.cache
    def add_segments() -> None:
        for _ in range(98):
            create('segment', network_type='vlan', physical_network='physnet1')

    @functools.cache
    def segment_with_500_ports() -> str:
        # By SQL, since only their rows count and the API would take minutes.
        segment = new_segment()
        sql(BOUND_PORTS.format(network=network, segment=segment))
        return segment

    @functools.cache
    def subnet_with_4000_servers() -> str:
        subnet = create('subnet', segment_id=new_segment(), ip_version=4,
                        cidr='10.0.0.0/16', enable_dhcp=False)
        sql(SERVERS.format(network=network, subnet=subnet))
        return subnet

    def refused_delete(segment: str) -> None:
        with contextlib.suppress(exceptions.Conflict):
            api.delete_segment(segment)

    for case in map(str.strip, sys.stdin):
        if case == WITH_NOVA:
            fixed_ips = [{'subnet_id': subnet_with_4000_servers()}]
            before = cpu_seconds()
            for _ in range(PORTS_IN_A_SAMPLE):
                create('port', fixed_ips=fixed_ips)
            time.sleep(BATCH_SECONDS)
            seconds = (cpu_seconds() - before) / PORTS_IN_A_SAMPLE
        elif case == 'refusal, 500 ports':
            seconds = timed(refused_delete, segment_with_500_ports())
        elif case == 'port binding':
            segment, port = new_segment(), create('port')
            seconds = timed(api.update_port, port, {'port': bound})
            api.delete_port(port)
            api.delete_segment(segment)
        else:
            if case == 'delete, 1 segment of 100':
                add_segments()
            segment = new_segment()
            if case == 'delete, one DHCP port':
                create('port', device_owner='network:dhcp', **bound)
            seconds = timed(api.delete_segment, segment)
        print(seconds, flush=True)


def measure(lab: subprocess.Popen[str], case: str) -> float:
    assert lab.stdin and lab.stdout
    print(case, file=lab.stdin, flush=True)
    return float(lab.stdout.readline())


def compare(samples: int, cases: Sequence[str],
            *flags: str) -> list[list[str]]:
    rows = []
    with contextlib.ExitStack() as stack:
        labs = {state: stack.enter_context(subprocess.Popen(
            [pathlib.Path(sys.executable).with_name('segdel'), 'lab', *flags,
             f'--neutron={releases.NEWEST}', f'--state={state}', '--',
             sys.executable, __file__, '--serve'], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for state in STATES}
        for case in cases:
            seconds: dict[str, list[float]] = {state: [] for state in STATES}
            for turn in range(WARM_UP + samples):
                for state in STATES[::-1 if turn % 2 else 1]:
                    seconds[state].append(measure(labs[state], case))
            stock, patched = (1000 * statistics.median(seconds[s][WARM_UP:])
                              for s in STATES)
            rows.append([case, f'{stock:.0f}', f'{patched:.0f}',
                         f'{patched / stock:.2f}'])
    return rows


def main(samples: int, cases: Sequence[str]) -> None:
    rows = [['Request', 'Stock (ms)', 'Patched (ms)', 'Ratio']]
    if plain := [case for case in cases if case != WITH_NOVA]:
        rows += compare(samples, plain)
    if WITH_NOVA in cases:
        rows += compare(samples, [WITH_NOVA], '--with=nova')
    print(tables.markdown(rows))
    print(f'Medians of {samples} samples, on {os.cpu_count()} cores.')


if __name__ == '__main__':
    if sys.argv[1:] == ['--serve']:
        serve()
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100,
             sys.argv[2:] or [*CASES, WITH_NOVA])
