"""What a service's module works with: its topology, files and processes."""

from collections.abc import Callable
from collections.abc import Mapping
from collections.abc import Sequence
import dataclasses
import pathlib
from typing import Any

from neutron_segdel.console import ini as inis
from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.processes import supervisor
from neutron_segdel.lab.sources import environments

GENERATED = ('# Generated; do not edit. Settings for Neutron go in '
             f'{user_settings.FOLDER}/*.conf\n')


@dataclasses.dataclass(frozen=True)
class Service:
    name: str
    start: Callable[['Lab'], None]
    # services.select() fills this in from the topology.
    after: Sequence[str] = ()
    environment: environments.Environment | None = None
    # Each program that it runs, and the Debian package that has it.
    programs: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Raises SegdelError for a Neutron that it cannot run on.
    check_release: Callable[[Any], None] = lambda release: None
    # It runs Neutron's code, so "segdel restart" starts it again.
    restarts: bool = False


class Lab(supervisor.Processes):
    def __init__(self, spec: specs.Spec, logs: pathlib.Path,
                 services: Sequence[Service]) -> None:
        self.spec = spec
        self.topology = topologies.describe(spec)
        self.source = self.topology.source
        self.services = services
        self.hosts = {places.MAIN_HOST.name: places.MAIN_HOST}
        # The daemons that run Neutron's code.
        self.neutron_daemons: set[str] = set()
        # Ini text to lay over the generated files, by file name.
        self.overrides: dict[str, str] = {}
        super().__init__(logs, {
            'HOME': str(places.ROOT), 'TMPDIR': str(places.ROOT),
            'LANG': 'C.UTF-8', 'PYTHONUNBUFFERED': '1',
            # Or each thread keeps a heap of its own.
            'MALLOC_ARENA_MAX': '1', **self.source.environ,
        }, max(supervisor.DEADLINE, spec.timeout or 0))

    def folder(self, name: str) -> pathlib.Path:
        path = places.ROOT / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, text: str) -> pathlib.Path:
        path = places.ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_ini(self, name: str, text: str, *values: inis.Sections,
                  header: str = GENERATED) -> pathlib.Path:
        return inis.write(places.ROOT / name, text, *values,
                          self.overrides.get(name, ''), header=header)

    def ready_file(self, service_name: str) -> pathlib.Path:
        """Return the path of a file that exists once that service is up."""
        return self.folder('ready') / service_name
