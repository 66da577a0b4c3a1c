"""One more Neutron API on a lab's database, with changes of its own."""

import os
import pathlib
import shutil
import signal
import subprocess
import time
import urllib.request

import fixtures

from neutron_segdel.lab import places
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources.releases import NEWEST
from tools import patch_texts

RELEASE = os.environ.get('LAB_RELEASE', NEWEST)
FILES = [places.ROOT / 'neutron' / name
         for name in ('messaging.conf', 'neutron.conf', 'ml2_conf.ini')]
# Neutron 25 runs under eventlet, and its lab has no gunicorn.
EVENTLET_SERVER = """\
import eventlet
eventlet.monkey_patch()
import eventlet.wsgi, {module}
eventlet.wsgi.server(eventlet.listen(('127.0.0.1', {port})),
                     {module}.application, keepalive=False)
"""


class Server(fixtures.Fixture):
    """Has ``url``, and in ``folder`` its files and its log."""

    def __init__(self, config='', mutant=None, port=9700, application=None,
                 version=RELEASE, text=None, venv=None):
        self.application, self.release = application, releases.get(version)
        self.config, self.mutant, self.port = config, mutant, port
        self.text = text
        self.programs = pathlib.Path(venv or self.release.environment.path,
                                     'bin')
        if not venv and (places.TREE / 'bin').exists():  # As with --tree.
            self.programs = places.TREE / 'bin'
        self.url = f'http://127.0.0.1:{port}'

    def _setUp(self):
        self.folder = pathlib.Path(
            self.useFixture(fixtures.TempDir(places.ROOT)).path)
        (self.folder / 'side.conf').write_text(
            f'[DEFAULT]\nhost = side{self.port}\n{self.config}')
        tree = self.folder / 'tree'
        subprocess.run(['cp', '-al', places.TREE, tree], check=True)
        if self.text:
            patch_texts.write(tree, self.text)
        if self.mutant:
            subprocess.run(['patch', '-sp1', '-i', self.mutant], cwd=tree,
                           check=True)
        module = 'neutron.wsgi.api'
        if self.application:
            shutil.copy(self.application, tree)
            module = self.application.stem
        self.environ = {
            'HOME': str(self.folder), 'TMPDIR': str(self.folder),
            'PYTHONPATH': f'{tree}:{places.PYTHON_HOOKS}',
            'OS_NEUTRON_CONFIG_FILES': ';'.join(
                map(str, [*FILES, self.folder / 'side.conf']))}
        with (self.folder / 'log').open('wb') as log:
            self.process = subprocess.Popen(
                self.command(module), env=self.environ, cwd='/', stdout=log,
                stderr=log)
        self.addCleanup(self.process.wait)
        # Gunicorn must stop its worker. The other, if it was started from a
        # background job, ignores SIGQUIT.
        self.addCleanup(self.process.send_signal, signal.SIGKILL
                        if self.release.has_neutron_server else signal.SIGQUIT)
        self.wait_until_up()

    def command(self, module):
        if self.release.has_neutron_server:
            return [self.programs / 'python', '-c',
                    EVENTLET_SERVER.format(module=module, port=self.port)]
        (self.folder / 'gunicorn.py').write_text(
            min(places.ROOT.glob('neutron*.gunicorn.py')).read_text() +
            f'workers = 1\nbind = "127.0.0.1:{self.port}"\n'
            f'wsgi_app = "{module}:application"\n')
        return [self.programs / 'gunicorn', '--config',
                self.folder / 'gunicorn.py']

    def wait_until_up(self):
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return urllib.request.urlopen(self.url, timeout=120).close()
            except OSError:
                time.sleep(0.2)
        raise RuntimeError((self.folder / 'log').read_text()[-3000:])
