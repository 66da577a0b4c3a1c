"""A lab's processes: their logs, waits for them, and their ends."""

from collections.abc import Callable
from collections.abc import Iterable
from collections.abc import Mapping
from collections.abc import Sequence
import contextlib
import os
import pathlib
import socket
import subprocess
import threading
import time

import psutil

from neutron_segdel.console import errors
from neutron_segdel.lab import places

DEADLINE = 180
LOG_TAIL = 15

Argument = str | pathlib.Path


class Processes:
    def __init__(self, logs: pathlib.Path, environ: Mapping[str, str],
                 deadline: int) -> None:
        self.logs = logs
        self.deadline = deadline
        # Nothing of the user's environment reaches a service.
        self._environ = environ
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}
        # Once set, every wait gives up.
        self.failed = threading.Event()

    def spawn(self, name: str, *argv: Argument,
              host: places.Host = places.MAIN_HOST, **environ: str) -> int:
        """Start a daemon, whose exit ends the run. Return its process id."""
        self._daemons[name] = self._popen(name, argv, host, environ)
        return self._daemons[name].pid

    def kill(self, name: str) -> None:
        """End one daemon and its workers at once, as a crash would."""
        self._daemons.pop(name)
        # What the fork server runs for it is not its child, but has its log.
        doomed = []
        for process in psutil.process_iter():
            with contextlib.suppress(OSError, psutil.NoSuchProcess):
                if os.path.samefile(f'/proc/{process.pid}/fd/1',
                                    self.log(name)):
                    doomed.append(process)
                    process.kill()
        psutil.wait_procs(doomed, self.deadline)

    def kill_all(self, names: Iterable[str], forker: str) -> None:
        """End those daemons, their workers, and what ``forker`` has forked."""
        ended = [self._daemons.pop(name) for name in names
                 if name in self._daemons]
        # Not by group, since oslo.service's workers start their own.
        doomed = psutil.Process(self._daemons[forker].pid).children(True)
        for daemon in ended:
            with contextlib.suppress(psutil.NoSuchProcess):
                parent = psutil.Process(daemon.pid)
                doomed += [parent, *parent.children(True)]
        for process in doomed:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(doomed, self.deadline)

    def run(self, name: str, *argv: Argument,
            host: places.Host = places.MAIN_HOST, **environ: str) -> None:
        """Run a set-up command to its end, with its output in a log."""
        process = self._popen(name, argv, host, environ)
        program = pathlib.Path(argv[0]).name
        try:
            status = process.wait(self.deadline)
        except subprocess.TimeoutExpired:
            raise self.failure(
                name, f'{program} ran for over {self.deadline} s') from None
        if status:
            raise self.failure(name, f'{program} exited with status {status}')

    def wait_for(self, name: str, condition: str, holds: Callable[[], object],
                 interval: float = 0.05) -> None:
        deadline = time.monotonic() + self.deadline
        while not holds():
            self.check_daemons()
            if time.monotonic() > deadline:
                raise self.failure(
                    name, f'waited {self.deadline} s for {condition}')
            if self.failed.wait(interval):
                raise errors.SegdelError(f'{name}: another service failed')

    def wait_for_port(self, name: str, port: int) -> None:
        def listens() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(('127.0.0.1', port)) == 0

        self.wait_for(name, f'port {port} to open', listens)

    def check_daemons(self) -> None:
        for name, process in list(self._daemons.items()):
            if (status := process.poll()) is not None:
                raise self.failure(name, f'died with status {status}')

    def log(self, name: str) -> pathlib.Path:
        return self.logs / f'{name}.log'

    def failure(self, name: str, what: str) -> errors.SegdelError:
        lines = self.log(name).read_text(errors='replace').splitlines()
        tail = ''.join(f'\n  {line}' for line in lines[-LOG_TAIL:])
        return errors.SegdelError(f'{name}: {what}. Its last log lines:{tail}')

    def _popen(self, name: str, argv: Sequence[Argument], host: places.Host,
               environ: Mapping[str, str]) -> subprocess.Popen[bytes]:
        with self.log(name).open('ab') as log:
            return subprocess.Popen(
                [*host.enter, *argv], env={**self._environ, **environ},
                cwd='/', stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True)
