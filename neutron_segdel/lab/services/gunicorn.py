"""Serve a WSGI application with gunicorn."""

from neutron_segdel.lab import environments
from neutron_segdel.lab import runtime

CONFIG = """\
import sys

bind = '127.0.0.1:{port}'
workers = {workers}
threads = 8
timeout = 0
# Closing an idle connection would race with a client's next request.
keepalive = 0
# OpenStack's applications parse the command line as their own.
del sys.argv[1:]
{preamble}
"""


def serve(lab: runtime.Lab, name: str, environment: environments.Environment,
          application: str, port: int, environ: dict[str, str],
          workers: int = 1, preamble: str = '') -> None:
    config = lab.write(f'{name}.gunicorn.py', f'wsgi_app = {application!r}\n' +
                       CONFIG.format(port=port, workers=workers,
                                     preamble=preamble))
    lab.spawn(name, environment.program('gunicorn'), '--config', config,
              host=runtime.MAIN_HOST, **environ)
