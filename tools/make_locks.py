"""Write the lock files: all of them, or those named.

Usage: python -m tools.make_locks [NAME...]
"""

import pathlib
import sys
import tempfile

from neutron_segdel.lab import services
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import releases

CHECKOUT = pathlib.Path(__file__).parents[1]
TODAY = '2026-12-01'
UNDATED = ('neutron', 'setuptools', 'tempita', 'wheel')

# Dependencies are dated at the series' first release: later ones break it.
RECIPES = {
    **{each.environment.name: (
        each.locked_on, [f'neutron=={each.version}', *each.extra_requirements])
       for each in releases.RELEASES.values()},
    'keystone-30.0.0': ('2026-10-05', ['keystone==30.0.0', 'gunicorn']),
    'heat-27.0.1': (TODAY, ['openstack-heat==27.0.1', 'gunicorn']),
    'nova-34.0.0': ('2026-10-05', ['nova==34.0.0', 'glance==33.0.0',
                                   'openstack-placement==16.0.0', 'gunicorn']),
}
TOOL_RECIPES = {'cli': ['setup.cfg'],
                'quick': ['setup.cfg', 'test-requirements.txt'],
                'test': ['setup.cfg', 'test-requirements.txt',
                         'tests/requirements.txt', 'docs/requirements.txt']}


def write_lock(environment: environments.Environment) -> None:
    date, requirements = RECIPES[environment.name]
    with tempfile.TemporaryDirectory() as scratch:
        wanted = pathlib.Path(scratch, 'wanted.in')
        wanted.write_text('\n'.join([*requirements, 'PyMySQL']))
        environment.lock.unlink(missing_ok=True)
        environments.uv(
            'pip', 'compile', str(wanted), f'--exclude-newer={date}',
            f'--python={environments.find_python(environment.pythons)}',
            *(f'--exclude-newer-package={name}={TODAY}' for name in UNDATED),
            # A newer Python may need more: 3.13 has lost the module cgi.
            *['--universal'] * ('3.13' in environment.pythons),
            *environment.build_options, '--no-header', '--no-annotate',
            f'--output-file={environment.lock}')


def write_tool_lock(name: str, *sources: str) -> None:
    """Keep the pins that still fit. To renew all, delete the file first."""
    lock = CHECKOUT / f'tools/locks/{name}.txt'
    environments.uv(
        'pip', 'compile', *(str(CHECKOUT / source) for source in sources),
        '--extra=cli', '--universal', '--python-version=3.11', '--no-header',
        '--no-annotate', f'--output-file={lock}')


def main(names: list[str]) -> None:
    known = [release.environment for release in releases.RELEASES.values()]
    known += [service.environment for service in services.ALL
              if service.environment]
    for environment in dict.fromkeys(known):
        if not names or environment.name in names:
            write_lock(environment)
    for name, sources in TOOL_RECIPES.items():
        if not names or name in names:
            write_tool_lock(name, *sources)


if __name__ == '__main__':
    main(sys.argv[1:])
