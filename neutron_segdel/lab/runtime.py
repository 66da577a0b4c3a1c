"""What a service's module works with: hosts, files, processes and waits."""

from collections.abc import Callable
from collections.abc import Mapping
from collections.abc import Sequence
import configparser
import dataclasses
import pathlib
import socket
import subprocess
import time

from neutron_segdel import errors
from neutron_segdel.lab import environments
from neutron_segdel.lab import head_start
from neutron_segdel.lab import releases
from neutron_segdel.lab import spec as specs

# On the lab's private tmpfs, so it vanishes with the lab.
ROOT = pathlib.Path('/run/segdel')
SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'
PYTHON_HOOKS = ROOT / 'python'
DEADLINE = 180
LOG_TAIL = 15

Argument = str | pathlib.Path


@dataclasses.dataclass(frozen=True)
class Host:
    name: str
    address: str
    # The words that run a command in this host's namespaces.
    enter: Sequence[str] = ()


MAIN_HOST = Host('lab', '192.0.2.1')


@dataclasses.dataclass(frozen=True)
class Service:
    name: str
    start: Callable[['Lab'], None]
    after: Sequence[str] = ()
    # Started only on "--with NAME".
    optional: bool = False
    environment: environments.Environment | None = None
    # Each program that it runs, and the Debian package that has it.
    programs: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Ini text to lay over other services' files, by their name.
    settings: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Raises SegdelError for a release that it cannot run on.
    check_release: Callable[[releases.Release], None] = lambda release: None


class Lab:
    def __init__(self, spec: specs.Spec, logs: pathlib.Path,
                 services: Sequence[Service]) -> None:
        self.spec = spec
        self.release = spec.release
        self.logs = logs
        self.services = services
        self.deadline = max(DEADLINE, spec.timeout or 0)
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}

    def folder(self, name: str) -> pathlib.Path:
        path = ROOT / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, text: str) -> pathlib.Path:
        path = ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def ini(self, name: str, text: str) -> configparser.ConfigParser:
        """``text``, with the other services' settings laid over it."""
        ini = new_ini()
        ini.read_string(text)
        for service in self.services:
            ini.read_string(service.settings.get(name, ''))
        return ini

    def write_ini(self, name: str, text: str) -> pathlib.Path:
        path = self.write(name, '')
        with path.open('w') as file:
            self.ini(name, text).write(file)
        return path

    def ready_file(self, service_name: str) -> pathlib.Path:
        """It exists once that service is up."""
        return self.folder('ready') / service_name

    def spawn(self, name: str, *argv: Argument, host: Host = MAIN_HOST,
              **environ: str) -> int:
        """Start a daemon, whose exit ends the run. Return its process id."""
        self._daemons[name] = self._popen(name, argv, host, environ)
        return self._daemons[name].pid

    def once_up(self, service_name: str, program: str,
                modules: Sequence[str] = ()) -> list[Argument]:
        """The words that run a Neutron program once that service is up.

        Meanwhile it does its imports, and those of ``modules``.
        """
        environment = self.release.environment
        return [environment.program('python'), head_start.__file__,
                self.ready_file(service_name), ' '.join(modules),
                environment.program(program)]

    def run(self, name: str, *argv: Argument, host: Host = MAIN_HOST,
            **environ: str) -> None:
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
            time.sleep(interval)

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

    def _popen(self, name: str, argv: Sequence[Argument], host: Host,
               environ: Mapping[str, str]) -> subprocess.Popen[bytes]:
        # Nothing of the user's environment reaches a service.
        environ = {
            'PATH': f'{self.release.environment.path}/bin:{SYSTEM_PATH}',
            'HOME': str(ROOT), 'TMPDIR': str(ROOT), 'LANG': 'C.UTF-8',
            'PYTHONPATH': str(PYTHON_HOOKS), 'PYTHONUNBUFFERED': '1',
            **environ}
        with self.log(name).open('ab') as log:
            return subprocess.Popen(
                [*host.enter, *argv], env=environ, cwd='/',
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True)


def new_ini() -> configparser.ConfigParser:
    # To oslo.config, [DEFAULT] is a section like any other.
    return configparser.ConfigParser(interpolation=None, default_section='')
