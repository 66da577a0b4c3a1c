"""Wait until Neutron has nothing more to do."""

import collections
import contextlib
import re
import time

import psutil

from tests.lab.inside import base

INTERVAL = 0.5
# Longer than the agents sleep between two parts of one piece of work.
QUIET_SAMPLES = 5
# Of one core. Polling and heartbeats take a tenth on a slow one.
QUIET_SHARE = 0.2
DEADLINE = 600
# With no request in between. A healthy set-up needs up to two.
RESTLESS = 5
RESYNC = re.compile(r' resync \(([0-9a-f-]{36})\)')
# The Open vSwitch agent's own endless loop, after a change of VLAN id.
RETAG = re.compile(r"Port 'tap([0-9a-f-]{11})' has lost its vlan tag")
STALL = re.compile(r'Failed to start DHCP process for network ([0-9a-f-]{36})')


def wait(cloud, logs, on_restless):
    """Return the stalled (host, network id). ``logs`` are open.

    ``on_restless`` must end a network that would never let its agent rest.
    """
    processes = base.processes('(?!dnsmasq|haproxy).*(neutron|gunicorn)')
    used = collections.deque(maxlen=QUIET_SAMPLES + 1)
    resyncs, stalls = collections.Counter(), set()
    deadline = time.monotonic() + DEADLINE
    while (len(used) <= QUIET_SAMPLES or
           used[-1] - used[0] > QUIET_SHARE * QUIET_SAMPLES * INTERVAL):
        assert time.monotonic() < deadline, 'Neutron does not come to rest'
        cloud.lab.check_daemons()
        used.append(_cpu_seconds(processes))
        time.sleep(INTERVAL)
        for host, (dhcp_log, switch_log) in logs.items():
            if said := dhcp_log.read():
                used.clear()
            stalls.update((host, key) for key in STALL.findall(said))
            for key in [*RESYNC.findall(said),
                        *_networks_of(RETAG.findall(switch_log.read()))]:
                resyncs[host, key] += 1
                if resyncs[host, key] == RESTLESS:
                    on_restless(key)
    return stalls


def _networks_of(port_prefixes):
    return [key for prefix in port_prefixes for key, in base.query(
        'SELECT network_id FROM ports WHERE id LIKE %s', f'{prefix}%')]


def _cpu_seconds(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
