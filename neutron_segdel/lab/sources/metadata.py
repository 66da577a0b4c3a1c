"""What a checkout, a source release or an installed Neutron says of itself."""

import configparser
import dataclasses
import datetime
import importlib.metadata
import pathlib
import re
import subprocess

import tomli

from neutron_segdel.console import errors


@dataclasses.dataclass(frozen=True)
class Metadata:
    # Empty on a development branch, which has no series yet.
    version: str
    date: datetime.date
    requirements: list[str]
    requires_python: str
    pythons: list[str]
    # By group, then by name.
    entry_points: dict[str, dict[str, str]]


def read(root: pathlib.Path) -> Metadata:
    try:
        if (root / 'requirements.txt').exists():
            return _of_source(root)
        for info in sorted(root.glob('neutron-*.*-info')):
            return _of_package(info)
    except (configparser.Error, ValueError) as error:
        raise errors.SegdelError(
            f'cannot read the packaging files of {root}: {error}') from error
    raise errors.SegdelError(
        f'{root} has neither a requirements.txt nor the metadata of an '
        'installed Neutron; name a whole checkout or package')


def _of_source(root: pathlib.Path) -> Metadata:
    """Read setup.cfg and pyproject.toml, as Neutron has used both."""
    setup = configparser.ConfigParser(interpolation=None)
    setup.read_string(_text(root / 'setup.cfg'), 'setup.cfg')
    project = tomli.loads(_text(root / 'pyproject.toml')).get('project', {})
    groups = {
        group: dict(re.findall(r'^\s*(\S+?)\s*=\s*(\S+)', lines, re.MULTILINE))
        for group, lines in (setup.items('entry_points')
                             if 'entry_points' in setup else ())}
    groups.update(project.get('entry-points', {}))
    groups.setdefault('console_scripts', {}).update(project.get('scripts', {}))
    about = {key.replace('-', '_'): value for key, value in (
        setup.items('metadata') if 'metadata' in setup else ())}

    requirements = root / 'requirements.txt'
    stamp = _git(root, 'log', '-1', '--format=%ct')
    return Metadata(
        _source_version(root),
        _date(float(stamp or requirements.stat().st_mtime)),
        [line for raw in _text(requirements).splitlines()
         if (line := raw.partition('#')[0].strip())],
        project.get('requires-python', about.get('python_requires', '')),
        _pythons(f'{project.get("classifiers")} {about}'), groups)


def _source_version(root: pathlib.Path) -> str:
    if released := re.search(r'^Version: (\S+)', _text(root / 'PKG-INFO'),
                             re.MULTILINE):
        return released[1]
    if re.search('defaultbranch *= *(stable|unmaintained)/',
                 _text(root / '.gitreview')):
        return _git(root, 'describe', '--tags', '--abbrev=0', '--match=*.*.*',
                    '--exclude=*-*')
    return ''


def _of_package(info: pathlib.Path) -> Metadata:
    package = importlib.metadata.PathDistribution(info)
    groups: dict[str, dict[str, str]] = {'console_scripts': {}}
    for entry in package.entry_points:
        groups.setdefault(entry.group, {})[entry.name] = entry.value
    return Metadata(
        package.version, _date(info.stat().st_mtime),
        [line for line in package.requires or () if 'extra ==' not in line],
        ''.join(package.metadata.get_all('Requires-Python', [])),
        _pythons(' '.join(package.metadata.get_all('Classifier', []))), groups)


def _text(path: pathlib.Path) -> str:
    return path.read_text(encoding='utf-8-sig') if path.exists() else ''


def _pythons(classifiers: str) -> list[str]:
    return re.findall(r'Python :: (3\.\d+)', classifiers)


def _date(stamp: float) -> datetime.date:
    return datetime.datetime.fromtimestamp(stamp, datetime.timezone.utc).date()


def _git(root: pathlib.Path, *args: str) -> str:
    if not (root / '.git').exists():
        return ''
    # Named outright, as git would not trust another user's repository.
    return subprocess.run(
        ['git', f'--git-dir={root / ".git"}', *args],
        capture_output=True, text=True).stdout.strip()
