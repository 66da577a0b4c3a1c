"""What the patch adds to a segment delete and to a port binding.

Usage: python -m tools.bench.patch_cost [SAMPLES]

Starts a stock and a patched 29.0.0 lab side by side, and times one request
in each by turns, so that both meet the same load on the machine.
"""

from collections.abc import Callable
import contextlib
import os
import pathlib
import statistics
import subprocess
import sys
import time
from typing import Any

from neutronclient.v2_0 import client

from neutron_segdel import output
from neutron_segdel.lab.services import keystone

STATES = ('stock', 'patched')
CASES = ('delete, no DHCP port', 'delete, one DHCP port', 'port binding')
WARM_UP = 5
# Lets the agents finish with the last request, outside the timed one.
SETTLE_SECONDS = 0.15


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
    for line in sys.stdin:
        segment = create('segment', network_type='vlan',
                         physical_network='physnet0')
        if line.strip() == 'port binding':
            port = create('port')
            seconds = timed(api.update_port, port, {'port': bound})
            api.delete_port(port)
            api.delete_segment(segment)
        else:
            if line.strip() == 'delete, one DHCP port':
                create('port', device_owner='network:dhcp', **bound)
            seconds = timed(api.delete_segment, segment)
        print(seconds, flush=True)


def measure(lab: subprocess.Popen[str], case: str) -> float:
    assert lab.stdin and lab.stdout
    print(case, file=lab.stdin, flush=True)
    return float(lab.stdout.readline())


def main(samples: int) -> None:
    rows = [['Request', 'Stock (ms)', 'Patched (ms)', 'Ratio']]
    with contextlib.ExitStack() as stack:
        labs = {state: stack.enter_context(subprocess.Popen(
            [pathlib.Path(sys.executable).with_name('segdel'), 'lab',
             '--neutron=29.0.0', f'--state={state}', '--', sys.executable,
             __file__, '--serve'], text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE)) for state in STATES}
        for case in CASES:
            seconds: dict[str, list[float]] = {state: [] for state in STATES}
            for turn in range(WARM_UP + samples):
                for state in STATES[::-1 if turn % 2 else 1]:
                    seconds[state].append(measure(labs[state], case))
            stock, patched = (1000 * statistics.median(seconds[s][WARM_UP:])
                              for s in STATES)
            rows.append([case, f'{stock:.0f}', f'{patched:.0f}',
                         f'{patched / stock:.2f}'])
    print(output.table(rows))
    print(f'Medians of {samples} samples, on {os.cpu_count()} cores.')


if __name__ == '__main__':
    if sys.argv[1:] == ['--serve']:
        serve()
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100)
