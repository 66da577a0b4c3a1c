"""Turn fresh namespaces into the lab's hosts."""

import pathlib
import socket

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime

LOG = 'sandbox'
BRIDGE = 'br-hosts'

# Run by each service's Python.
SITECUSTOMIZE = """\
import gc, os, sys
# At the default of 700, the collector slows the imports that are most of a
# start.
gc.set_threshold(50000)
# Last, so that an environment's own packages win.
sys.path.extend(filter(None, [os.environ.get('LAB_HELPERS')]))
"""


def isolate(lab: runtime.Lab) -> None:
    host = places.MAIN_HOST
    socket.sethostname(host.name)
    _private_mounts(lab, host, '/run', '/dev/shm')
    hosts = lab.write('hosts', f'127.0.0.1 localhost {host.name}\n')
    lab.run(LOG, 'mount', '--bind', hosts, '/etc/hosts')
    lab.write(f'{places.PYTHON_HOOKS.name}/sitecustomize.py', SITECUSTOMIZE)
    ip(lab, host, 'link set lo up',
       # Without its own address, a bridge changes it as hosts are added.
       f'link add {BRIDGE} address 02:00:00:00:00:01 up type bridge',
       f'address add {host.address}/24 dev {BRIDGE}')


def add_host(lab: runtime.Lab, name: str, address: str) -> places.Host:
    """Create a host with its own network, wired to the main host's bridge."""
    holder = lab.spawn(name, 'unshare', '--net', '--mount', 'sleep', 'inf')
    lab.wait_for(name, 'its namespaces', lambda: pathlib.Path(
        f'/proc/{holder}/comm').read_text() == 'sleep\n')
    host = lab.hosts[name] = places.Host(name, address, (
        'nsenter', f'--target={holder}', '--net', '--mount'))
    _private_mounts(lab, host, '/run/netns', '/run/openvswitch')
    ip(lab, places.MAIN_HOST,
       f'link add to-{name} type veth peer name eth0 netns {holder}',
       f'link set to-{name} master {BRIDGE} up')
    ip(lab, host, 'link set lo up', 'link set eth0 up',
       f'address add {address}/24 dev eth0')
    return host


def ip(lab: runtime.Lab, host: places.Host, *commands: str) -> None:
    for command in commands:
        lab.run(LOG, 'ip', *command.split(), host=host)


def _private_mounts(lab: runtime.Lab, host: places.Host,
                    *folders: str) -> None:
    for folder in folders:
        lab.run(LOG, 'mount', '--mkdir', '-t', 'tmpfs', 'tmpfs', folder,
                host=host)
    # /sys shows the interfaces of the namespace that mounted it.
    lab.run(LOG, 'mount', '-t', 'sysfs', 'sysfs', '/sys', host=host)
