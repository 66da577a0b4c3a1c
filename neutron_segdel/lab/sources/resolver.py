"""Find the packages that a tree was written for, and lock them."""

import dataclasses
import datetime
import hashlib
import pathlib
import re

from packaging import requirements
from packaging import specifiers

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import cache
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import metadata as metadata_files

# The lab's own helpers run on the tree's Python.
PYTHONS = [f'3.{minor}' for minor in range(7, 20)]
# Neutron 14. A series has come out every half year since.
STEIN = datetime.date(2019, 4, 12)
HALF_YEAR = datetime.timedelta(days=182)
# Old builds need today's tools, and Tempita 0.5 cannot be built with them.
UNDATED = ('setuptools', 'tempita', 'wheel')
# The newest that a lab is known to run.
PYROUTE2 = '0.8.1'
# OpenStack's constraints held it back for over a year after its release.
SQLALCHEMY_2 = datetime.date(2024, 4, 15)


@dataclasses.dataclass(frozen=True)
class Resolved(environments.Environment):
    lock_file: pathlib.Path = pathlib.Path()

    @property
    def lock(self) -> pathlib.Path:
        return self.lock_file


def fitting_pythons(metadata: metadata_files.Metadata) -> tuple[str, ...]:
    """List the Pythons that fit, oldest first: it has the most old wheels."""
    allowed = specifiers.SpecifierSet(metadata.requires_python)
    if metadata.version.startswith('24.'):
        # It declares 3.8, on which it cannot start a metadata proxy.
        allowed &= '>=3.9'
    possible = [version for version in PYTHONS if f'{version}.99' in allowed]
    if not possible:
        raise errors.SegdelError(
            f'this Neutron needs Python {allowed}, and a lab runs 3.7 to '
            f'{PYTHONS[-1]}; check its requires-python')
    declared = [version for version in possible if version in metadata.pythons]
    return tuple(dict.fromkeys([*declared, *possible[:2]]))


def dates(metadata: metadata_files.Metadata) -> list[datetime.date]:
    """Return the dates to resolve at, from the series' first release on."""
    major = re.match(r'\d+', metadata.version)
    if not major:
        return [metadata.date]
    first = STEIN + (int(major[0]) - 14) * HALF_YEAR
    return sorted({min(date, metadata.date)
                   for date in (first, first + HALF_YEAR, metadata.date)})


def environment(metadata: metadata_files.Metadata,
                constraints: str) -> Resolved:
    if constraints and not pathlib.Path(constraints).read_bytes().strip():
        raise errors.SegdelError(
            f'{constraints} is empty, so nothing would be pinned; fetch it '
            'again, or leave --constraints out')
    pythons = fitting_pythons(metadata)
    is_old = int(pythons[0].partition('.')[2]) < 10
    wanted = '\n'.join([*metadata.requirements,
                        *_additions(metadata, bool(constraints))])
    limits = ([[f'--constraints={pathlib.Path(constraints).as_uri()}']]
              if constraints else
              [[f'--exclude-newer={date}', *(
                  f'--exclude-newer-package={name}=false' for name in UNDATED)]
               for date in dates(metadata)])
    inputs = (wanted, pythons, pathlib.Path(constraints).read_bytes()
              if constraints else limits)
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    unlocked = Resolved(f'tree-{pythons[0]}', pythons, is_old)

    def resolve(folder: pathlib.Path) -> None:
        (folder / 'wanted.in').write_text(wanted)
        progress.say("resolving this tree's requirements, once")
        python = environments.find_python(pythons)
        for limit in limits:
            try:
                environments.uv(
                    'pip', 'compile', str(folder / 'wanted.in'), *limit,
                    f'--python={python}', *unlocked.build_options,
                    '--no-header', '--no-annotate',
                    f'--output-file={folder / "lock.txt"}')
                return
            except errors.SegdelError as error:
                cause = str(error).partition('\n')[2]
        raise errors.SegdelError(
            "this tree's requirements do not resolve; mend them, or give "
            f'--constraints FILE or --env VENV. uv said:\n{cause}')

    return dataclasses.replace(unlocked, lock_file=cache.directory(
        f'locks/{key}', resolve) / 'lock.txt')


def _additions(metadata: metadata_files.Metadata,
               is_pinned: bool) -> list[str]:
    """List what a lab needs, and what Neutron imports without requiring."""
    try:
        required = {each.name.lower(): each.specifier for each in map(
            requirements.Requirement, metadata.requirements)}
    except requirements.InvalidRequirement as error:
        raise errors.SegdelError(
            f"cannot read this tree's requirements.txt: {error}") from error
    added = ['PyMySQL', 'eventlet', 'gunicorn', 'pyroute2']
    if is_pinned:
        return added
    if PYROUTE2 in required.get('pyroute2', specifiers.SpecifierSet()):
        added.append(f'pyroute2<={PYROUTE2}')
    # Later ones have no pkg_resources, or cannot read old names.
    added.append('setuptools<76' if metadata.date.year > 2023 else
                 'setuptools<69')
    if dates(metadata)[0] < SQLALCHEMY_2:
        added.append('SQLAlchemy<2')
    if dates(metadata)[0].year < 2023:
        added.append('tempita==0.6.0')
    return added
