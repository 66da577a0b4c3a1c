"""Import libraries once, and run Python programs in forks that share them.

Usage: python fork_server.py serve SOCKET green|plain [MODULE...]
       python fork_server.py run SOCKET PROGRAM [ARGUMENT...]

"run" stands in for the program: it lends its output and its environment,
exits with the program's status, and takes the program with it if it is killed.
A service's own Python runs this, so it needs only the library of 3.7.
"""

import contextlib
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys
from typing import Any

# Taken before eventlet can replace them.
_read, _write, _waitpid = os.read, os.write, os.waitpid


def run(address: str, *argv: str) -> int:
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.connect(address)
        server.send(json.dumps([os.getpid(), dict(os.environ), argv]).encode())
        return int(server.recv(16) or 1)


def serve(address: str, kind: str, *modules: str) -> None:
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(f'{address}.new')
    listener.listen()
    os.rename(f'{address}.new', address)
    if kind == 'green':
        importlib.import_module('eventlet').monkey_patch()
    for module in modules:
        # Not every release has every library.
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    set_title = _title_setter()
    # Or the collector would write to every shared page.
    gc.freeze()

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        caller = listener._accept()[0]  # type: ignore[attr-defined]
        if not os.fork():
            break
        os.close(caller)
    listener.close()
    pid, environ, argv = json.loads(_read(caller, 1 << 17))
    set_title('fork server: watching')
    _fork_and_watch(caller)
    set_title(' '.join(map(os.path.basename, argv)))

    for output in (1, 2):
        lent = os.open(f'/proc/{pid}/fd/{output}', os.O_WRONLY | os.O_APPEND)
        os.dup2(lent, output)
        os.close(lent)
    if kind == 'green':
        # Forks must not share one epoll.
        importlib.import_module('eventlet.hubs').use_hub()
    os.environ.clear()
    os.environ.update(environ)
    sys.argv[:] = argv
    sys.path.insert(0, os.path.dirname(argv[0]))
    # "segdel restart" has replaced the tree.
    importlib.invalidate_caches()
    runpy.run_path(argv[0], run_name='__main__')


def _title_setter() -> Any:
    try:
        titles = importlib.import_module('setproctitle')
    except ImportError:
        return str  # Neutron 14 does without.
    # It finds its room only before the environment changes.
    titles.getproctitle()
    return titles.setproctitle


def _fork_and_watch(caller: int) -> None:
    """Return only in the program's process."""
    def report(*_: object) -> None:
        status = _waitpid(program, 0)[1]
        _write(caller, b'%d' % (status >> 8 or status and 128 + status % 128))
        os._exit(0)

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    program = os.fork()
    if program:
        signal.signal(signal.SIGCHLD, report)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    if program:
        _read(caller, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(caller)


if __name__ == '__main__':
    # Our own folder has modules whose names would hide libraries.
    del sys.path[0]
    sys.exit((run if sys.argv[1] == 'run' else serve)(*sys.argv[2:]))
