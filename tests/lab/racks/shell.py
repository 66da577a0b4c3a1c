"""Run pasted text in bash, and stop before and after each command in it.

"openstack" and "segdel" are forks of this process, which has imported them,
as starting each anew would take most of the time.
"""

import contextlib
import io
import json
import os
import pathlib
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile

from openstackclient import shell as openstack

from neutron_segdel import cli
from tests import base

PROGRAMS = {'openstack': openstack.main, 'segdel': cli.main}
FRONT = f"""#!{sys.executable} -IS
import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect(os.path.dirname(sys.argv[0]) + '/socket')
socket.send_fds(server, [json.dumps(sys.argv).encode()], [1, 2])
sys.exit(int(server.recv(8) or 1))
"""


def warm_up():
    with contextlib.redirect_stdout(io.StringIO()):
        for words in ('port list', 'router list', 'floating ip list',
                      'subnet list', 'help server show'):
            openstack.main(words.split())
    cli.parse(['audit'])


class Shell(contextlib.ExitStack):
    def __init__(self, checkout):
        """With a ``checkout``, its "segdel" runs in place of ours."""
        super().__init__()
        self.checkout = checkout
        self.folder = pathlib.Path(
            self.enter_context(tempfile.TemporaryDirectory()))
        for name in PROGRAMS:
            (self.folder / name).write_text(FRONT)
            (self.folder / name).chmod(0o755)
        self.listener = self.enter_context(socket.socket(socket.AF_UNIX))
        self.listener.bind(str(self.folder / 'socket'))
        self.listener.listen()

    def read(self, name):
        return (self.folder / name).read_text()

    def run(self, script, may_run=bool, after=bool):
        """Return its status and output. The callbacks get each command."""
        with (self.folder / 'said').open('w') as said, subprocess.Popen(
                ['bash', '-c', script], cwd=self.folder, stdout=said,
                stderr=said, stdin=subprocess.DEVNULL, start_new_session=True,
                env={'PATH': f'{self.folder}:{os.environ["PATH"]}'}) as bash:
            try:
                while bash.poll() is None:
                    if select.select([self.listener], [], [], 0.02)[0]:
                        with self.listener.accept()[0] as caller:
                            self._answer(caller, may_run, after)
            finally:
                if bash.poll() is None:
                    os.killpg(bash.pid, signal.SIGKILL)
        return bash.returncode, self.read('said')

    def _answer(self, caller, may_run, after):
        words, outputs, *_ = socket.recv_fds(caller, 1 << 16, 2)
        path, *argv = json.loads(words)
        name = os.path.basename(path)
        command, status = shlex.join([name, *argv]), 1
        if may_run(command):
            if not (child := os.fork()):
                self._become(name, argv, outputs)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        for output in outputs:
            os.close(output)
        after(command)
        caller.send(b'%d' % status)

    def _become(self, name, argv, outputs):
        status = 1
        try:
            for number, output in enumerate(outputs, 1):
                os.dup2(output, number)
            os.chdir(self.folder)
            if name == 'segdel' and self.checkout:
                os.execve(base.SEGDEL, [name, *argv],
                          {**os.environ, 'PYTHONPATH': self.checkout})
            status = PROGRAMS[name](argv)
            sys.stdout.flush()
        finally:
            os._exit(status)
