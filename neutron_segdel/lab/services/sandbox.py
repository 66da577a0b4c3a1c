"""Turn fresh namespaces into the lab's hosts."""

import socket

from neutron_segdel.lab import runtime

LOG = 'sandbox'
BRIDGE = 'br-hosts'

# Run by each service's Python. At the default of 700, the cycle collector
# takes a large share of both imports and requests.
SITECUSTOMIZE = 'import gc\ngc.set_threshold(50000)\n'


def isolate(lab: runtime.Lab) -> None:
    host = runtime.MAIN_HOST
    socket.sethostname(host.name)
    _private_mounts(lab, host)
    lab.run(LOG, 'mount', '-t', 'tmpfs', 'tmpfs', '/dev/shm')
    hosts = lab.write('hosts', f'127.0.0.1 localhost {host.name}\n')
    lab.run(LOG, 'mount', '--bind', hosts, '/etc/hosts')
    lab.write(f'{runtime.PYTHON_HOOKS.name}/sitecustomize.py', SITECUSTOMIZE)
    ip(lab, host, 'link set lo up',
       f'link add {BRIDGE} up type bridge',
       f'address add {host.address}/24 dev {BRIDGE}')


def ip(lab: runtime.Lab, host: runtime.Host, *commands: str) -> None:
    for command in commands:
        lab.run(LOG, 'ip', *command.split(), host=host)


def _private_mounts(lab: runtime.Lab, host: runtime.Host) -> None:
    lab.run(LOG, 'mount', '-t', 'tmpfs', '-o', 'mode=755', 'tmpfs', '/run',
            host=host)
    # /sys shows the interfaces of the namespace that mounted it.
    lab.run(LOG, 'mount', '-t', 'sysfs', 'sysfs', '/sys', host=host)
