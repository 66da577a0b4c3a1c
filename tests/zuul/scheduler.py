"""Ask a real Zuul which jobs a change gets. The first question starts it."""

import atexit
import functools
import json
import pathlib
import subprocess
import sys
import tempfile

from neutron_segdel.lab.processes import launcher
from tests import base
from tests.zuul import services
from tests.zuul import site


class _Zuul:
    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory(prefix='zuul-')
        folder = pathlib.Path(self.scratch.name)
        (folder / 'zuul.conf').write_text(
            services.ZUUL_CONFIG.format(folder=folder) + site.write(folder))
        self.errors = folder / 'start.log'
        with self.errors.open('w') as errors:
            self.process = subprocess.Popen(
                [*launcher.UNSHARE, sys.executable, '-m', services.__name__,
                 folder], cwd=base.CHECKOUT, text=True, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=errors)
        atexit.register(self.stop)

    def stop(self):
        self.process.communicate()
        self.scratch.cleanup()

    def get(self, path):
        if self.process.poll() is None:
            print(path, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f'Zuul is not running:\n{self.errors.read_text()}'
        status, text = json.loads(line)
        assert status == 200, f'{path}: HTTP {status}\n{text}'
        return json.loads(text)


_zuul = functools.cache(_Zuul)


@functools.cache
def _tenant_path(tenant):
    # Zuul carries on without a stanza that it cannot load.
    problems = _zuul().get(f'/tenant/{tenant}/config-errors?limit=1000')
    assert not problems, '\n'.join(problem['error'] for problem in problems)
    return f'/tenant/{tenant}'


def _freeze(tenant, project, branch, pipeline, what):
    return _zuul().get(
        f'{_tenant_path(tenant)}/pipeline/{pipeline}/project/{project}'
        f'/branch/{branch}/{what}')


def job_names(tenant, project, branch, pipeline='check'):
    return sorted(job['name'] for job in _freeze(
        tenant, project, branch, pipeline, 'freeze-jobs'))


def job(tenant, project, branch, name, pipeline='check'):
    """The job as an executor would get it."""
    return _freeze(tenant, project, branch, pipeline, f'freeze-job/{name}')
