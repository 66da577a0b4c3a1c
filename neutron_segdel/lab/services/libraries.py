"""The process that Neutron's servers and agents are forked from.

Libraries are four fifths of what each of them imports. Neutron and
neutron-lib are not among these, so a restart loads them anew.
"""

from collections.abc import Sequence
import shlex

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab.processes import fork_server
from neutron_segdel.lab.processes import head_start
from neutron_segdel.lab.processes import supervisor
from neutron_segdel.lab.sources import source as sources

NAME = 'libraries'
SOCKET = places.ROOT / 'libraries.sock'
SHIMS = places.ROOT / 'shims'
# None of these chooses oslo.service's backend, which is for Neutron to do.
MODULES = (
    'alembic', 'amqp', 'dns.resolver', 'jinja2', 'keystoneauth1.loading',
    'kombu.connection', 'netaddr', 'openstack.connection',
    'os_ken.base.app_manager', 'os_ken.ofproto.ofproto_v1_3_parser',
    'os_traits', 'oslo_db.sqlalchemy.enginefacade', 'oslo_log.log',
    'oslo_policy.policy', 'oslo_privsep.daemon', 'oslo_utils.netutils',
    'oslo_versionedobjects.fields', 'ovs.db.idl', 'pecan', 'psutil', 'pymysql',
    'pyroute2', 'routes', 'sqlalchemy.dialects.mysql', 'sqlalchemy.orm')


def _kind(source: sources.Source) -> str | None:
    """Return "green" if it uses eventlet, "plain" if not, None if partly."""
    green = source.root / 'neutron/cmd/eventlet'
    if not (green / '__init__.py').exists():
        return 'plain'
    return 'green' if source.has_linuxbridge else None


def start(lab: runtime.Lab) -> None:
    kind = _kind(lab.source)
    lab.spawn(NAME, lab.source.program('python'), fork_server.__file__,
              'serve', SOCKET, kind or 'plain', *(MODULES if kind else ()))
    helper = shlex.join(map(str, [*python(lab),
                                  lab.source.program('privsep-helper')]))
    lab.write('shims/privsep-helper', f'#!/bin/sh\nexec {helper} "$@"\n'
              ).chmod(0o755)
    lab.wait_for(NAME, 'its socket', SOCKET.exists)


def python(lab: runtime.Lab, host: places.Host = places.MAIN_HOST
           ) -> list[supervisor.Argument]:
    """Return the command that stands for Neutron's Python on that host."""
    real = lab.source.program('python')
    if host != places.MAIN_HOST:
        return [real]
    return [real, '-S', fork_server.__file__, 'run', SOCKET]


def spawn(lab: runtime.Lab, name: str, after: str, program: str,
          modules: Sequence[str], options: Sequence[str],
          host: places.Host = places.MAIN_HOST) -> None:
    """Start a program of Neutron's, which runs once ``after`` is up.

    Meanwhile it does its imports, and those of ``modules``.
    """
    path = lab.source.environ['PATH']
    # A privsep helper needs real threads, and its agent's namespaces.
    if host == places.MAIN_HOST and _kind(lab.source) == 'plain':
        path = f'{SHIMS}:{path}'
    lab.neutron_daemons.add(name)
    lab.spawn(name, *python(lab, host), head_start.__file__,
              lab.ready_file(after), ' '.join(modules),
              lab.source.program(program), *options, host=host, PATH=path)


SERVICE = runtime.Service(NAME, start)
