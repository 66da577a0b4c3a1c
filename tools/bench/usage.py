"""The CPU time and memory of a lab's processes, by component."""

import collections
from collections.abc import Iterable
import contextlib

import psutil

# The first of these words in a process's command line names its component.
COMPONENTS = {
    'neutron-dhcp-agent': 'DHCP agent',
    'dnsmasq': 'DHCP agent',
    'neutron-openvswitch-agent': 'Open vSwitch agent',
    'keystone': 'Keystone',
    'neutron-server': 'Neutron server',
    'neutron-rpc-server': 'Neutron server',
    'ml2_conf.ini': 'Neutron server',
    'gunicorn': 'Neutron server',
    'mariadbd': 'MariaDB',
    'beam.smp': 'RabbitMQ',
    'fork_server': 'Shared imports and privsep helpers',
    'neutron_segdel.verdicts.runner': 'Tempest',
}


def component(process: psutil.Process) -> str:
    words = ' '.join(process.cmdline())
    return next((name for word, name in COMPONENTS.items() if word in words),
                'other')


def cpu_seconds(processes: Iterable[psutil.Process]) -> dict[str, float]:
    """So far, including that of children that have ended."""
    seconds: dict[str, float] = collections.defaultdict(float)
    for process in processes:
        with contextlib.suppress(psutil.Error):
            seconds[component(process)] += sum(process.cpu_times()[:4])
    return seconds


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """PSS, which counts a shared page once."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6
