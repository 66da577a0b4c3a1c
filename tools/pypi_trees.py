"""Neutron's PyPI releases, unpacked once into the cache."""

import pathlib

from neutron_segdel.lab import cache
from neutron_segdel.lab import environments


def fetch(version: str) -> pathlib.Path:
    """Return a folder that holds the release's ``neutron``. Read-only."""
    def unpack(target: pathlib.Path) -> None:
        environments.uv('pip', 'install', '--no-deps', '--link-mode=copy',
                        '--python-version=3.12', f'--target={target}',
                        f'neutron=={version}')

    return cache.directory(f'trees/{version}', unpack)
