"""Locked virtualenvs for the services, built with uv."""

import dataclasses
import errno
import hashlib
import os
import pathlib
import pwd
import re
import subprocess

import uv as uv_package

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import cache

LOCKS = pathlib.Path(__file__).parent / 'locks'
BUILD_CONSTRAINTS = LOCKS / 'build-constraints.txt'
_OLD_PYROUTE2 = r'(?m)^pyroute2==0\.([0-5]\.|6\.\d\b)'


class MissingPython(errors.SegdelError):
    def __init__(self, versions: tuple[str, ...], needed_by: str) -> None:
        super().__init__(
            f'{needed_by} needs Python {" or ".join(versions)}, which is not '
            'on PATH or in pyenv, and which uv could not download; run "pyenv '
            f'install {versions[0]}", or put python{versions[0]} on PATH')
        self.versions = versions


@dataclasses.dataclass(frozen=True)
class Environment:
    name: str
    pythons: tuple[str, ...]
    # Its packages predate today's setuptools and kernels.
    legacy: bool = False

    @property
    def lock(self) -> pathlib.Path:
        return LOCKS / f'{self.name}.txt'

    @property
    def key(self) -> str:
        digest = hashlib.sha256(self.lock.read_bytes()).hexdigest()
        return f'{self.name}-{digest[:12]}'

    @property
    def path(self) -> pathlib.Path:
        return cache.root() / 'envs' / self.key

    @property
    def site_packages(self) -> pathlib.Path:
        return next(self.path.glob('lib/python*/site-packages'))

    @property
    def build_options(self) -> list[str]:
        if not self.legacy:
            return []
        # As a URI, because uv splits this option's value at spaces.
        return ['--build-constraints', BUILD_CONSTRAINTS.as_uri()]

    def program(self, name: str) -> pathlib.Path:
        return self.path / 'bin' / name

    def require_python(self) -> None:
        if not self.program('python').exists():
            find_python(self.pythons, self.name)

    def ensure(self) -> None:
        if cache.has(f'envs/{self.key}') and not self.program(
                'python').exists():
            # The Python that it was built on has been removed.
            (self.path / '.complete').unlink()
        cache.directory(f'envs/{self.key}', self._build)

    def _build(self, path: pathlib.Path) -> None:
        progress.say(f'installing {self.name}, once')
        with progress.step(f'{self.name} installed'):
            uv('venv', '--python', find_python(self.pythons), str(path))
            uv('pip', 'install', '--python', str(path), '--no-deps',
               '--compile-bytecode', '--requirements', str(self.lock),
               *self.build_options)
            if re.search(_OLD_PYROUTE2, self.lock.read_text()):
                self._mend_pyroute2()

    def _mend_pyroute2(self) -> None:
        # Where 0.6 keeps its modules, or else where the others do.
        package = ('pr2modules' if (self.site_packages / 'pr2modules').exists()
                   else 'pyroute2')
        # Since Linux 5.19, NLM_F_EXCL on a delete means "bulk", and is
        # refused. The DHCP agent then strands a port, on which ovs-vswitchd
        # spins.
        self._rewrite(f'{package}/iproute/linux.py',
                      r'\((RTM_DEL\w+), flags_(create|make)\)',
                      r'(\1, NLM_F_REQUEST | NLM_F_ACK)')
        # This runs ldconfig, some fifty times for each DHCP port.
        self._rewrite(f'{package}/netns/__init__.py',
                      r"ctypes\.util\.find_library\('c'\)", 'None')

    def _rewrite(self, name: str, pattern: str, replacement: str) -> None:
        module = self.site_packages / name
        text, count = re.subn(pattern, replacement, module.read_text())
        if not count:
            raise errors.SegdelError(
                f'cannot mend {module}, which has no {pattern}; pin pyroute2 '
                'to another release')
        module.unlink()  # It is a hard link into uv's cache.
        module.write_text(text)


def uv(*args: str) -> str:
    environ = {'UV_CACHE_DIR': str(cache.folder('uv')),
               'UV_PYTHON_INSTALL_DIR': str(cache.root() / 'pythons'),
               'UV_SYSTEM_CERTS': '1', **os.environ}
    result = subprocess.run(
        [uv_package.find_uv_bin(), *args], cwd='/', env=environ,
        stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode and os.strerror(errno.ENOSPC) in result.stderr:
        # Not a SegdelError, which a caller may take for a missing package.
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC),
                      f'SEGDEL_CACHE_DIR ({cache.root()})')
    if result.returncode:
        raise errors.SegdelError(
            f'"uv {" ".join(args[:2])}" failed. It needs PyPI and the '
            f'packages of bindep.txt. It said:\n{result.stderr.strip()}')
    return result.stdout.strip()


def find_python(versions: tuple[str, ...], needed_by: str = 'this') -> str:
    """Take the system's, or look on PATH, then in pyenv, then ask uv."""
    for version in versions:
        # A distribution's build is optimised, which pyenv's are not. Without
        # its headers it could not build the packages that come as source.
        system = [f'/usr/bin/python{version}'] * os.path.exists(
            f'/usr/include/python{version}/Python.h')
        for request in (*system, version, *pyenv_pythons(version)):
            try:
                return uv('python', 'find', '--system', request)
            except errors.SegdelError:
                continue
    version = versions[0]
    try:
        uv('python', 'install', '--no-bin', version)
        return uv('python', 'find', '--system', version)
    except errors.SegdelError as error:
        raise MissingPython(versions, needed_by) from error


def pyenv_pythons(version: str) -> list[str]:
    roots = [os.environ.get('PYENV_ROOT'), os.path.expanduser('~/.pyenv')]
    if sudo_uid := os.environ.get('SUDO_UID'):
        roots.append(f'{pwd.getpwuid(int(sudo_uid)).pw_dir}/.pyenv')
    return [str(python) for root in roots if root for python in
            pathlib.Path(root).glob(f'versions/{version}.*/bin/python')]
