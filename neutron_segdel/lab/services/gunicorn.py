"""Serve a WSGI application with gunicorn."""

from collections.abc import Sequence

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab.processes import supervisor
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import source as sources

CONFIG = """\
import sys

wsgi_app = '{application}'
bind = '127.0.0.1:{port}'
workers = {workers}
threads = {threads}
timeout = 0
# Closing an idle connection would race with a client's next request.
keepalive = 0
# OpenStack's applications parse the command line as their own.
del sys.argv[1:]
{preamble}
"""


def serve(lab: runtime.Lab, name: str,
          environment: environments.Environment | sources.Source,
          application: str, port: int, environ: dict[str, str],
          workers: int = 1, threads: int = 1, preamble: str = '',
          python: Sequence[supervisor.Argument] = ()) -> None:
    """Start gunicorn, with one thread, as oslo.policy's load is not safe.

    With more, Keystone may answer one of its first requests with 403.
    """
    text = CONFIG.format(application=application, port=port, workers=workers,
                         threads=threads, preamble=preamble)
    config = lab.write(f'{name}.gunicorn.py', runtime.GENERATED + text)
    lab.spawn(name, *python, environment.program('gunicorn'), '--config',
              config, host=places.MAIN_HOST, **environ)
