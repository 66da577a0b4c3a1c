"""The Neutron that a lab runs: a pinned release, or the user's own tree."""

import abc
import functools
import hashlib
import os
import pathlib
import subprocess

from neutron_segdel.console import errors
from neutron_segdel.lab import cache
from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import metadata as metadata_files
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources import resolver
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks

LINUXBRIDGE = 'neutron/plugins/ml2/drivers/linuxbridge/mech_driver'
OVN_AGENTS = 'neutron/plugins/ml2/drivers/ovn/agent/neutron_agent.py'
PASTE_FOLDERS = ('etc', 'etc/neutron', 'usr/share/neutron-common',
                 'usr/share/neutron')
# Pure Python, for an environment of the user's that lacks them.
HELPERS = ('PyMySQL', 'gunicorn')


class Source(abc.ABC):
    version: str
    has_upstream_fix: bool
    has_linuxbridge: bool
    has_ovn: bool
    # The patch has the topic "placement" for it.
    has_inventory_rule: bool
    # Without it the API is a WSGI application beside neutron-rpc-server.
    has_neutron_server: bool

    @property
    @abc.abstractmethod
    def root(self) -> pathlib.Path:
        """The folder that holds the package ``neutron``. Never written to."""

    @property
    def states(self) -> tuple[str, ...]:
        """The states that differ on this Neutron, which "prove" runs."""
        return tuple(state for state in states.MADE
                     if self.has_upstream_fix or state != states.STOCK)

    @property
    @abc.abstractmethod
    def prefix(self) -> pathlib.Path:
        """The environment that it runs in."""

    @abc.abstractmethod
    def require_python(self) -> None:
        """Raise MissingPython if none can be had."""

    @abc.abstractmethod
    def ensure(self) -> None:
        """Install what it needs. Only these two may use the network."""

    def program(self, name: str) -> pathlib.Path:
        return self.prefix / 'bin' / name

    @property
    def environ(self) -> dict[str, str]:
        return {'PATH': f'{self.prefix}/bin:{places.SYSTEM_PATH}',
                'PYTHONPATH': str(places.PYTHON_HOOKS)}

    @property
    def api_paste(self) -> pathlib.Path:
        # An unzipped wheel has it below the root, and a distribution's package
        # above, as its root is usr/lib/python3/dist-packages.
        for top in (self.root, *self.root.glob('neutron-*.data/data'),
                    *list(self.root.parents)[:4], self.prefix):
            for folder in PASTE_FOLDERS:
                if (path := top / folder / 'api-paste.ini').exists():
                    return path
        raise errors.SegdelError(
            f'found no api-paste.ini with {self.root}; unpack the package '
            'that has it, such as neutron-common, into the same folder')

    @property
    def schema_key(self) -> str:
        """The name of the database dump that the lab's copy migrates to."""
        digest = hashlib.sha256()
        migrations = places.TREE / 'neutron/db/migration'
        for path in sorted(migrations.rglob('*.py')):
            digest.update(path.read_bytes())
        return f'neutron-schema-{digest.hexdigest()[:12]}'


class Release(Source):
    def __init__(self, release: releases.Release) -> None:
        self.version = release.version
        self.environment = release.environment
        self.has_upstream_fix = release.upstream_fix
        self.has_linuxbridge = release.has_linuxbridge
        self.has_ovn = not release.legacy
        self.has_inventory_rule = not release.legacy
        self.has_neutron_server = release.has_neutron_server

    @property
    def root(self) -> pathlib.Path:
        return self.environment.site_packages

    @property
    def prefix(self) -> pathlib.Path:
        return self.environment.path

    def require_python(self) -> None:
        self.environment.require_python()

    def ensure(self) -> None:
        self.environment.ensure()


class Tree(Source):
    """A user's checkout or package, whose features are read from its files."""

    def __init__(self, directory: str, constraints: str) -> None:
        self._root = marks.find_root(pathlib.Path(directory))
        self._constraints = constraints
        self.version = directory
        self.metadata = metadata_files.read(self.root)
        self.has_linuxbridge = (
            self.root / LINUXBRIDGE / 'mech_linuxbridge.py').exists()
        self.has_ovn = (self.root / OVN_AGENTS).exists()
        found = inspection.of(self.root)
        self.has_upstream_fix = bool(found.upstream_fix)
        self.has_inventory_rule = topics.PLACEMENT in found.topics
        self.has_neutron_server = 'neutron-server' in (
            self.metadata.entry_points['console_scripts'])

    @property
    def root(self) -> pathlib.Path:
        return self._root

    @functools.cached_property
    def environment(self) -> environments.Environment:
        return resolver.environment(self.metadata, self._constraints)

    @property
    def prefix(self) -> pathlib.Path:
        return self.environment.path

    def require_python(self) -> None:
        environments.find_python(resolver.fitting_pythons(self.metadata),
                                 str(self.root))

    def ensure(self) -> None:
        self.environment.ensure()

    def program(self, name: str) -> pathlib.Path:
        if name == 'python':
            return self.prefix / 'bin/python3'
        return places.TREE / 'bin' / name

    @property
    def environ(self) -> dict[str, str]:
        usual = super().environ
        return {'PATH': f'{places.TREE}/bin:{usual["PATH"]}',
                'PYTHONPATH': f'{usual["PYTHONPATH"]}:{places.TREE}'}


class TreeInVenv(Tree):
    """A user's tree in a user's virtualenv. Neither is written to."""

    def __init__(self, directory: str, venv: str) -> None:
        super().__init__(directory, '')
        self._venv = pathlib.Path(venv)
        if not os.access(self.program('python'), os.X_OK):
            raise errors.SegdelError(
                f'{venv} has no bin/python3; give --env a virtualenv')

    @property
    def prefix(self) -> pathlib.Path:
        return self._venv

    @functools.cached_property
    def _helpers(self) -> str:
        version = subprocess.run([self.program('python'), '--version'],
                                 capture_output=True, text=True).stdout
        return f'helpers/{version.strip().replace(" ", "-")}'

    def require_python(self) -> None:
        """Do nothing, as the virtualenv has a Python."""

    def ensure(self) -> None:
        def install(folder: pathlib.Path) -> None:
            environments.uv('pip', 'install', f'--target={folder}',
                            f'--python={self.program("python")}', *HELPERS)

        cache.directory(self._helpers, install)

    @property
    def environ(self) -> dict[str, str]:
        return {**super().environ, 'PYTHONDONTWRITEBYTECODE': '1',
                'LAB_HELPERS': str(cache.root() / self._helpers)}

    @property
    def schema_key(self) -> str:
        # It may have sub-projects with migrations of their own.
        place = hashlib.sha256(bytes(self.prefix)).hexdigest()[:8]
        return f'{super().schema_key}-{place}'


def of(spec: specs.Spec) -> Source:
    if not spec.tree:
        return Release(spec.release)
    if spec.venv:
        return TreeInVenv(spec.tree, spec.venv)
    return Tree(spec.tree, spec.constraints)
