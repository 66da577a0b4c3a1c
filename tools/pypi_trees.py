"""Neutron's PyPI releases, unpacked once into the cache."""

import pathlib
import shutil
import subprocess
import sys

from neutron_segdel.lab import cache
from neutron_segdel.lab.sources import environments


def fetch(version: str) -> pathlib.Path:
    """Return a folder that holds the release's ``neutron``. Read-only."""
    def unpack(target: pathlib.Path) -> None:
        environments.uv('pip', 'install', '--no-deps', '--link-mode=copy',
                        '--python-version=3.12', f'--target={target}',
                        f'neutron=={version}')

    return cache.directory(f'trees/{version}', unpack)


def fetch_source(version: str) -> pathlib.Path:
    """Return the source release, unpacked. Read-only."""
    def unpack(target: pathlib.Path) -> None:
        subprocess.run(
            [sys.executable, '-m', 'pip', 'download', '--quiet', '--no-deps',
             '--no-binary=neutron', f'--dest={target}', f'neutron=={version}'],
            check=True)
        shutil.unpack_archive(target / f'neutron-{version}.tar.gz', target)

    return cache.directory(f'sources/{version}', unpack) / f'neutron-{version}'
